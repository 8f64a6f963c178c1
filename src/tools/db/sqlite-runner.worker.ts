// A process of its own: a running SQLite statement cannot be interrupted from a thread, but a process can be killed.
import { Worker } from 'node:worker_threads';
import Sqlite from 'better-sqlite3';
import { messageOf } from '../../base/errors.js';
import { OWN_STORE, RowCollector, STORE_MARK } from './rows.js';
import type { Caps, Parameter, Result, Statement } from './types.js';

export interface Job extends Statement {
  readonly caps: Caps;
}
export type Reply = { readonly result: Result } | { readonly error: string };

/** The driver has no booleans, and would bind every number as a real. */
function bindable(value: Parameter): unknown {
  return typeof value === 'boolean' || Number.isSafeInteger(value) ? BigInt(value ?? 0) : value;
}

function bind(prepared: Sqlite.Statement, params: Statement['params']): void {
  const values = params.map(bindable);
  try {
    prepared.bind(values);
  } catch (error) {
    // To the driver, `?1` and `$1` are names.
    if (!/[?$]1/.test(prepared.source)) throw error;
    prepared.bind(Object.fromEntries(values.map((value, index) => [index + 1, value])));
  }
}

function execute(database: Sqlite.Database, { sql, params, readOnly, caps }: Job): Result {
  const mark = database.prepare('SELECT 1 FROM sqlite_master WHERE tbl_name = ? AND name = ?');
  if (mark.get(STORE_MARK.table, STORE_MARK.index)) throw new Error(OWN_STORE);
  const prepared = database.prepare(sql).safeIntegers();
  if (readOnly && !prepared.readonly) throw new Error('The statement is not read-only.');
  bind(prepared, params);
  if (!prepared.reader) return { changed: prepared.run().changes };
  const rows = new RowCollector(caps);
  const columns = prepared.columns();
  for (const values of prepared.raw().iterate()) {
    // A write runs to its end, so that a failure to commit is seen.
    if (!rows.add(values as unknown[], columns) && prepared.readonly) break;
  }
  if (prepared.readonly) return rows.result();
  return { ...rows.result(), changed: database.prepare('SELECT changes()').pluck().get() as number };
}

/** Each job gets a new connection, so that no pragma, attachment or open transaction outlives it. */
function answer(job: Job): Reply {
  let database: Sqlite.Database | undefined;
  try {
    const timeout = Math.ceil(job.caps.timeoutMs / 2);
    database = new Sqlite(job.database, { readonly: job.readOnly, fileMustExist: true, timeout });
    return { result: execute(database, job) };
  } catch (error) {
    return { error: messageOf(error) };
  } finally {
    database?.close();
  }
}

// If the gate dies during a runaway statement, nobody else would end this process.
const WATCH_PARENT = `setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, 'SIGKILL'), 1000)`;
new Worker(WATCH_PARENT, { eval: true }).unref();

process.on('message', (job: Job) => process.send?.(answer(job)));
