import { closeSync, fdatasyncSync, openSync, realpathSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import Sqlite from 'better-sqlite3';
import { privateFolder } from '../../base/state-folder.js';
import { noStore, unavailable } from '../errors.js';
import { whenUnlocked } from './busy-retry.js';
import { migrate, notAStore } from './migrations.js';

const MEMORY = ':memory:';
/** The next process to open the file reads all that a short-lived one leaves in the write-ahead log. */
const LARGEST_LOG_LEFT = 256 * 1024;

/** SQLite gives its side files the mode of this one. An existing file is not opened: closing it would drop our locks. */
function createPrivately(file: string): void {
  if (statSync(file, { throwIfNoEntry: false })) return;
  privateFolder(dirname(file));
  closeSync(openSync(file, 'a', 0o600));
}

function connect(location: string): Sqlite.Database {
  const db = new Sqlite(location, { timeout: 0 });
  try {
    migrate(db);
    // A checkpoint stops the event loop. Rarer ones save work, and make the slowest calls slower.
    db.exec('PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 33554432');
    // A closed request's unredacted arguments must not linger in free space.
    db.exec('PRAGMA secure_delete = ON');
    return db;
  } catch (error) {
    db.close();
    throw (error as { code?: unknown }).code === 'SQLITE_NOTADB' ? notAStore(location) : error;
  }
}

/** An open, migrated database file. */
export class Connection {
  private readonly statements = new Map<string, Sqlite.Statement>();
  private logDescriptor: number | undefined;

  private constructor(
    readonly location: string,
    private readonly db: Sqlite.Database,
  ) {}

  static async open(given: string, mustExist: boolean): Promise<Connection> {
    try {
      if (mustExist && given !== MEMORY && !statSync(given, { throwIfNoEntry: false })?.size) throw noStore(given);
      if (given !== MEMORY) createPrivately(resolve(given));
      const location = given === MEMORY ? given : realpathSync.native(given);
      return new Connection(location, await whenUnlocked(() => connect(location)));
    } catch (error) {
      throw unavailable(given, error);
    }
  }

  /** Prepared at first use. */
  statement(sql: string): Sqlite.Statement {
    let statement = this.statements.get(sql);
    if (!statement) {
      statement = this.db.prepare(sql);
      this.statements.set(sql, statement);
    }
    return statement;
  }

  exec(statements: string): void {
    this.db.exec(statements);
  }

  /** The first column of the first row. */
  value(sql: string, ...parameters: unknown[]): unknown {
    return (this.statements.get(sql) ?? this.statement(sql).pluck()).get(...parameters);
  }

  transaction<T>(begin: 'BEGIN' | 'BEGIN IMMEDIATE', body: () => T): T {
    this.statement(begin).run();
    try {
      const result = body();
      this.statement('COMMIT').run();
      return result;
    } catch (error) {
      if (this.db.inTransaction) this.statement('ROLLBACK').run();
      throw error;
    }
  }

  /** Puts every commit so far on the disk. `PRAGMA synchronous` would have to be set before knowing that one needs it. */
  flush(): void {
    if (this.db.memory) return;
    this.logDescriptor ??= openSync(`${this.location}-wal`, 'r+');
    fdatasyncSync(this.logDescriptor);
  }

  /**
   * The last connection to close copies the write-ahead log into the file and flushes both, unless it is read-only.
   * So with `leaveLog`, a read-only one closes last while the log is short.
   */
  close(leaveLog: boolean): void {
    if (this.logDescriptor !== undefined) closeSync(this.logDescriptor);
    let reader: Sqlite.Database | undefined;
    try {
      if (leaveLog && !this.db.memory && statSync(`${this.location}-wal`).size < LARGEST_LOG_LEFT) {
        reader = new Sqlite(this.location, { readonly: true, timeout: 0 });
        reader.exec('PRAGMA user_version');
      }
    } catch {
      // The ordinary way of closing is only slower.
    }
    this.db.close();
    reader?.close();
  }
}
