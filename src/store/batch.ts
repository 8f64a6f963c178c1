import { GateError, messageOf } from '../base/errors.js';
import { groupBy } from '../base/group-by.js';
import { blinded } from './blinding.js';
import { type ParsedRecord, parseRecord } from './cache.js';
import { columnsOf } from './chain.js';
import { indexable, quoted } from './text.js';
import type { EntryColumns, NewEntry, RecordKind, Transaction } from './types.js';

const LARGEST_ITEM = 64 * 1024 * 1024;

/** A transaction that waits for its commit. */
export interface Job {
  readonly tenant: string;
  readonly work: (transaction: Transaction) => unknown;
  readonly resolve: (result: never) => void;
  readonly reject: (error: unknown) => void;
  /** By `performance.now()`. */
  readonly queuedAt: number;
}

/** Gives a record's committed value. */
export type Load = (kind: string, key: string) => unknown;

/** The columns of `records` after `tenant`, `kind` and `key`. */
export type RecordRow = readonly [
  at: number | null,
  status: string | null,
  session: string | null,
  keepUntil: number | null,
  ownerKind: string | null,
  ownerKey: string | null,
  listedKey: string | null,
  json: string,
];

/** A record's final state in a batch. With no `row`, it is deleted. */
export interface Write {
  readonly kind: string;
  readonly key: string;
  readonly record: ParsedRecord;
  readonly row: RecordRow | undefined;
}

/** What one tenant's transactions, run in order, want committed. */
export interface Batch {
  readonly writes: ReadonlyMap<string, Write>;
  readonly entries: EntryColumns[];
  readonly events: { readonly type: string; readonly data: string }[];
  flush: boolean;
  /** Tells each caller its result or its own error. Call it once the batch is committed. */
  settle(): void;
}

export const byTenant = (jobs: readonly Job[]): Map<string, Job[]> => groupBy(jobs, (job) => job.tenant);

function storable<T>(what: string, encode: () => T): T {
  try {
    return encode();
  } catch (cause) {
    throw new GateError('not_storable', `${what} cannot be stored: ${messageOf(cause)}`, { cause });
  }
}

function bounded(json: string): string {
  if (json.length > LARGEST_ITEM) throw new Error(`it is over ${LARGEST_ITEM} characters of JSON`);
  return json;
}

function wholeTime(time: number | undefined): number | null {
  if (time === undefined) return null;
  if (Number.isNaN(time)) throw new Error('a time in it is not a number');
  return Math.max(0, Math.min(Math.ceil(time), Number.MAX_SAFE_INTEGER));
}

const optional = (text: string | undefined): string | null => (text === undefined ? null : indexable(text));

function rowOf<T>(kind: RecordKind<T>, key: string, value: T): RecordRow {
  const { at, status, session, keepUntil, owner } = kind.index(value);
  return [
    wholeTime(at),
    optional(status),
    optional(session),
    wholeTime(keepUntil),
    owner?.kind ?? null,
    optional(owner?.key),
    at === undefined ? null : quoted(key),
    bounded(JSON.stringify(value)),
  ];
}

const writeKey = (kind: string, key: string): string => `${kind}\n${key}`;

/** One transaction's changes, laid over those of the transactions before it. */
class PendingTransaction implements Transaction {
  readonly writes = new Map<string, Write>();
  readonly entries: Batch['entries'] = [];
  readonly events: Batch['events'] = [];
  flushed = false;

  constructor(
    readonly now: number,
    private readonly earlier: ReadonlyMap<string, Write>,
    private readonly load: Load,
  ) {}

  get<T>(kind: RecordKind<T>, key: string): T | undefined {
    const id = writeKey(kind.name, key);
    const write = this.writes.get(id) ?? this.earlier.get(id);
    return (write ? write.record.value : this.load(kind.name, key)) as T | undefined;
  }

  put<T>(kind: RecordKind<T>, key: string, value: T | undefined): void {
    storable(`a \`${kind.name}\` record`, () => {
      const row = value === undefined ? undefined : rowOf(kind, key, value);
      this.writes.set(writeKey(kind.name, key), { kind: kind.name, key, row, record: parseRecord(row?.[7]) });
    });
  }

  delete<T>(kind: RecordKind<T>, key: string): void {
    this.put(kind, key, undefined);
  }

  append(entry: NewEntry): void {
    storable('an audit entry', () => {
      const columns = columnsOf(blinded(this, entry));
      bounded(columns.body);
      this.entries.push(columns);
    });
  }

  emit(type: string, data: Readonly<Record<string, unknown>>): void {
    this.events.push({ type: quoted(type), data: storable('an event', () => bounded(JSON.stringify(data))) });
  }

  flush(): void {
    this.flushed = true;
  }
}

/** Runs one tenant's transactions in order. One that throws is dropped alone. */
export function runBatch(jobs: readonly Job[], now: number, load: Load): Batch {
  const writes = new Map<string, Write>();
  const answers: (() => void)[] = [];
  const settle = (): void => {
    for (const answer of answers) answer();
  };
  const batch: Batch = { writes, entries: [], events: [], flush: false, settle };
  for (const job of jobs) {
    const transaction = new PendingTransaction(now, writes, load);
    try {
      const result = job.work(transaction);
      answers.push(() => job.resolve(result as never));
    } catch (error) {
      answers.push(() => job.reject(error));
      continue;
    }
    for (const [id, write] of transaction.writes) writes.set(id, write);
    for (const entry of transaction.entries) batch.entries.push(entry);
    for (const event of transaction.events) batch.events.push(event);
    batch.flush ||= transaction.flushed;
  }
  return batch;
}
