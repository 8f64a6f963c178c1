// Copies a SQLite store into PostgreSQL. At no moment can both take calls.
import { createHash, randomInt, randomUUID } from 'node:crypto';
import { GateError } from '../base/errors.js';
import { unavailable } from './errors.js';
import { filledIn } from './postgres/driver.js';
import { type Connection, Server } from './postgres/server.js';
import type { Database, Parameter } from './sql.js';
import { whenUnlocked } from './sqlite/busy-retry.js';
import { Connection as SqliteFile } from './sqlite/connection.js';
import { pagesOf, TABLES, type Table } from './table-walk.js';

const NAMES = Object.keys(TABLES) as Table[];
const TRIGGERS = NAMES.flatMap((table) => ['INSERT', 'UPDATE', 'DELETE'].map((action) => ({ table, action })));
const OPEN_AGAIN = `DROP TABLE IF EXISTS moved;
  ${TRIGGERS.map(({ table, action }) => `DROP TRIGGER IF EXISTS moved_${table}_${action};`).join('')}`;

type Reader = Pick<Database, 'select'>;

export interface MoveOptions {
  /** The target's URL, with the role that owns its tables, and its location. */
  readonly url: string;
  readonly location: string;
  readonly onProgress: (stage: 'copying' | 'comparing', rows: number) => void;
}

/** The mark that closes a SQLite store. Triggers enforce it, so it also stops the processes that have the file open. */
class Closure {
  private readonly attempt = randomUUID();

  constructor(private readonly file: SqliteFile) {}

  /** Where the store was moved, if it is closed. */
  target(): Promise<string | undefined> {
    return this.atomically(() => this.mark('target'));
  }

  close(target: string): Promise<void> {
    return this.atomically(() => {
      const earlier = this.mark('target');
      if (earlier !== undefined && earlier !== target) {
        throw new GateError(
          'store_moved',
          `the store was already moved to \`${earlier}\`, and one copy may take calls`,
        );
      }
      const message = `it was moved to ${target}; set $GATELATCH_STORE or --store to that store's URL`;
      const refuse = `BEGIN SELECT RAISE(ABORT, '${message.replaceAll("'", "''")}'); END;`;
      const triggers = TRIGGERS.map(
        ({ table, action }) => `CREATE TRIGGER moved_${table}_${action} BEFORE ${action} ON ${table} ${refuse}`,
      );
      this.file.exec(`${OPEN_AGAIN} CREATE TABLE moved (target TEXT, attempt TEXT); ${triggers.join('')}`);
      this.file.statement('INSERT INTO moved VALUES (?, ?)').run(target, this.attempt);
    }).then(() => this.file.flush());
  }

  /** Does nothing once another attempt has taken over. */
  undo(): Promise<void> {
    return this.atomically(() => {
      if (this.mark('attempt') === this.attempt) this.file.exec(OPEN_AGAIN);
    });
  }

  private mark(column: 'target' | 'attempt'): string | undefined {
    const isClosed = this.file.value("SELECT 1 FROM sqlite_schema WHERE name = 'moved'");
    return isClosed ? String(this.file.value(`SELECT ${column} FROM moved`)) : undefined;
  }

  private atomically<T>(work: () => T): Promise<T> {
    return whenUnlocked(() => this.file.transaction('BEGIN IMMEDIATE', work));
  }
}

/** Passes on each page of each table, and gives a digest of all of them. */
async function digestOf(reader: Reader, each: (table: Table, rows: object[]) => unknown): Promise<string> {
  const digest = createHash('sha256');
  for (const table of NAMES) {
    for await (const rows of pagesOf(reader, table)) {
      for (const row of rows) digest.update(JSON.stringify(Object.values(row)));
      await each(table, rows);
    }
  }
  return digest.digest('hex');
}

async function copy(source: Reader, target: Connection, { onProgress }: MoveOptions): Promise<void> {
  // The trigger would give each entry a new time and hash. A gate that was only started there may have left records.
  await target.query('ALTER TABLE audit_log DISABLE TRIGGER audit_log_chain; DELETE FROM records; DELETE FROM events');
  let copied = 0;
  const sent = await digestOf(source, async (table, rows) => {
    const { columns } = TABLES[table];
    const [version, value] = table === 'records' ? [', version', `, ${randomInt(1, 2 ** 48)}`] : ['', ''];
    const from = `SELECT ${columns}${value} FROM json_populate_recordset(NULL::${table}, $1)`;
    await target.query(`INSERT INTO ${table} (${columns}${version}) ${from}`, [JSON.stringify(rows)]);
    copied += rows.length;
    onProgress('copying', copied);
  });
  await target.query('ALTER TABLE audit_log ENABLE TRIGGER audit_log_chain; ANALYZE audit_log, records, events');

  let compared = 0;
  const select: Reader['select'] = async (_, sql, parameters) => (await target.query(filledIn(sql, parameters))).rows;
  const held = await digestOf({ select }, (_, rows) => {
    compared += rows.length;
    onProgress('comparing', compared);
  });
  if (held !== sent) throw new GateError('store_invalid', 'the copy differs from the source, so it was discarded');
}

/** The copy is one transaction, so a target that has one of the source's last entries has all of it. */
async function holdsCopy(source: SqliteFile, target: Connection): Promise<boolean> {
  const last = source.statement('SELECT tenant, seq FROM audit_log ORDER BY tenant DESC, seq DESC LIMIT 1').raw().get();
  const sql = filledIn('SELECT hash FROM audit_log WHERE tenant = ? AND seq = ?', last as Parameter[]);
  const [row] = (await target.query(sql)).rows;
  const own = source.value('SELECT hash FROM audit_log ORDER BY tenant DESC, seq DESC LIMIT 1');
  return row?.hash === own;
}

/**
 * Closes the source, whose log must not be empty, then copies and compares it in one transaction of the target. After a
 * failure the source is open again. After a kill it may be closed, and a second run finishes the move.
 */
export async function moveRows(path: string, options: MoveOptions): Promise<void> {
  const { url, location } = options;
  const file = await SqliteFile.open(path, true);
  const closure = new Closure(file);
  const server = new Server(url, { query_timeout: undefined });
  const select: Reader['select'] = (_, sql, parameters) =>
    whenUnlocked(() => file.statement(sql).all(parameters) as never[]);
  try {
    await server.use(async (target) => {
      await target.query(`BEGIN; SET LOCAL synchronous_commit = on; SET LOCAL statement_timeout = 0; LOCK ${NAMES}`);
      if ((await target.query('SELECT FROM audit_log LIMIT 1')).rowCount) {
        const isDone = (await closure.target()) === location && (await holdsCopy(file, target));
        if (!isDone) throw new GateError('store_invalid', `\`${location}\` already has a log: name an empty database`);
      } else {
        await closure.close(location);
        await copy({ select }, target, options).catch(async (error) => {
          await closure.undo();
          throw error;
        });
      }
      await target.query('COMMIT');
    });
  } catch (error) {
    throw unavailable(location, error);
  } finally {
    file.close(false);
    await server.close();
  }
}
