import type { Database } from 'better-sqlite3';
import { GateError } from '../../base/errors.js';
import { tooNew } from '../errors.js';
import { firstTables, LOG_COLUMNS } from '../schema.js';

/** "GATE" in ASCII. */
const APPLICATION_ID = 0x47415445;

/**
 * A commit costs a page for each index that it touches. So entries join the search indexes this many at a time, when
 * `in_indexes` is set, and a search reads the newest ones directly.
 */
export const INDEX_STEP = 128;

const REFUSE = "BEGIN SELECT RAISE(ABORT, 'audit_log is append-only'); END";
const UNLESS_REWRITING = 'WHEN NOT EXISTS (SELECT 1 FROM log_rewrite)';

const MIGRATIONS = [
  `${firstTables({ text: 'TEXT', logExtras: 'in_indexes INTEGER NOT NULL DEFAULT 1,', searchable: 'in_indexes' })}
  CREATE TRIGGER audit_log_no_update BEFORE UPDATE OF ${LOG_COLUMNS} ON audit_log ${REFUSE};
  CREATE TRIGGER audit_log_no_hiding BEFORE UPDATE OF in_indexes ON audit_log WHEN NEW.in_indexes IS NOT 1 ${REFUSE};
  CREATE TRIGGER audit_log_no_delete BEFORE DELETE ON audit_log ${REFUSE};
  -- REPLACE removes the old row without firing a delete trigger.
  CREATE TRIGGER audit_log_no_replace BEFORE INSERT ON audit_log
    WHEN EXISTS (SELECT 1 FROM audit_log WHERE tenant = NEW.tenant AND seq = NEW.seq) ${REFUSE};
  PRAGMA application_id = ${APPLICATION_ID};`,
  `ALTER TABLE audit_log ADD COLUMN replaced_by BIGINT;
  -- Holds a row only inside a transaction that erases or prunes.
  CREATE TABLE log_rewrite (under_way INTEGER);
  DROP TRIGGER IF EXISTS audit_log_no_update;
  DROP TRIGGER IF EXISTS audit_log_no_delete;
  CREATE TRIGGER audit_log_no_update BEFORE UPDATE OF ${LOG_COLUMNS}, replaced_by ON audit_log ${UNLESS_REWRITING} ${REFUSE};
  CREATE TRIGGER audit_log_no_delete BEFORE DELETE ON audit_log ${UNLESS_REWRITING} ${REFUSE};`,
];

export const notAStore = (location: string): GateError =>
  new GateError(
    'store_invalid',
    `\`${location}\` is not a gatelatch store: name a new file, or one that gatelatch made`,
  );

function schemaVersion(db: Database): number {
  const number = (sql: string): number => db.prepare(sql).pluck().get() as number;
  if (number('PRAGMA application_id') !== APPLICATION_ID) {
    if (number('SELECT count(*) FROM sqlite_schema') > 0) throw notAStore(db.name);
    return 0;
  }
  const version = number('PRAGMA user_version');
  if (version > MIGRATIONS.length) throw tooNew(db.name, version, MIGRATIONS.length);
  return version;
}

/** Changes nothing in a file that belongs to another program. */
export function migrate(db: Database): void {
  db.exec('BEGIN');
  const found = schemaVersion(db);
  db.exec('COMMIT');
  if (found === 0) db.exec('PRAGMA page_size = 2048; PRAGMA auto_vacuum = INCREMENTAL');
  // Every time, since a copy made by VACUUM INTO comes back in another mode.
  db.exec('PRAGMA journal_mode = WAL');
  if (found === MIGRATIONS.length) return;
  db.exec('BEGIN IMMEDIATE');
  for (const migration of MIGRATIONS.slice(schemaVersion(db))) db.exec(migration);
  db.exec(`PRAGMA user_version = ${MIGRATIONS.length}; COMMIT`);
}
