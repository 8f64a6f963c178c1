export const CATEGORIES = ['auth', 'session', 'tool', 'data', 'ops', 'billing', 'security'] as const;
export type Category = (typeof CATEGORIES)[number];

/** What a caller appends to the log. Everything in it is already redacted. */
export interface NewEntry {
  readonly category: Category;
  /** Such as `call.ok`, `approval.approved` or `injection.detected`. */
  readonly event: string;
  readonly session?: string;
  readonly tool?: string;
  readonly subject?: string;
  /** Any further JSON: arguments, reasons, risk, approver, duration. */
  readonly [detail: string]: unknown;
}

export interface AuditEntry extends NewEntry {
  readonly tenant: string;
  /** Counts from 1 within the tenant. */
  readonly seq: number;
  /** Milliseconds since the epoch, by the store's clock. */
  readonly at: number;
  readonly hash: string;
}

/** Newest first. With no `tenant`, every tenant's. */
export interface AuditQuery {
  readonly tenant?: string;
  readonly session?: string;
  readonly tool?: string;
  readonly category?: Category;
  readonly event?: string;
  readonly subject?: string;
  readonly since?: number;
  readonly until?: number;
  /** Only entries with a lower `seq`: the next page of one tenant. */
  readonly before?: number;
  readonly limit?: number;
}

/** Names a kind of record and the JSON that it holds. Each layer declares its own with `recordKind`. */
export interface RecordKind<T> {
  readonly name: string;
  /** What a record is listed by, and when it may be cleared. */
  readonly index: (value: T) => RecordIndex;
}

export interface RecordIndex {
  /** Records with an `at` can be listed, in its order. Leave it out for records that are only fetched by key. */
  readonly at?: number;
  readonly status?: string;
  readonly session?: string;
  /** After this time `sweep` may delete the record. Until then, and until it is swept, it is read as usual. */
  readonly keepUntil?: number;
  /** `sweep` also deletes the record once this other record of its tenant is gone. */
  readonly owner?: { readonly kind: string; readonly key: string };
}

export const recordKind = <T>(name: string, index: (value: T) => RecordIndex = () => ({})): RecordKind<T> => ({
  name,
  index,
});

/** One tenant's records at one moment. Values are frozen at every depth. */
export interface View {
  /** The store's clock, in whole milliseconds since the epoch. */
  readonly now: number;
  get<T>(kind: RecordKind<T>, key: string): T | undefined;
}

export interface Transaction extends View {
  /** Stores the value's JSON as it is now: later changes to the object have no effect. */
  put<T>(kind: RecordKind<T>, key: string, value: T): void;
  delete<T>(kind: RecordKind<T>, key: string): void;
  /** Each `fingerprint` and `sha256` in it is stored keyed: see blinding.ts. */
  append(entry: NewEntry): void;
  /** Publishes an event to this tenant's listeners in every process, once the transaction commits. */
  emit(type: string, data: Readonly<Record<string, unknown>>): void;
  /** Asks that this commit reach the disk before it resolves. */
  flush(): void;
}

export interface StoredEvent {
  /** Rises within the tenant, in commit order. */
  readonly id: number;
  readonly tenant: string;
  readonly at: number;
  readonly type: string;
  readonly data: Readonly<Record<string, unknown>>;
}

/** With no `tenant`, every tenant's. */
export interface RecordQuery {
  readonly tenant?: string;
  /** Finds a record whose tenant is not known. */
  readonly key?: string;
  readonly status?: string;
  readonly session?: string;
  /** Default `oldest` first. */
  readonly order?: 'oldest' | 'newest';
  /** The `cursor` of the last record on the page before. */
  readonly after?: string;
  readonly limit?: number;
}

export interface Listed<T> {
  readonly tenant: string;
  readonly key: string;
  readonly value: T;
  readonly cursor: string;
}

/** An entry's canonical JSON, and the columns that it is searched by. An absent field is an empty column. */
export interface EntryColumns {
  readonly category: string;
  readonly event: string;
  readonly session: string;
  readonly tool: string;
  readonly subject: string;
  readonly body: string;
}

/** A log entry as stored: `hash` covers the hash before it and every other column. */
export interface ChainRow extends EntryColumns {
  readonly tenant: string;
  readonly seq: number;
  readonly at: number;
  readonly hash: string;
  /** Set if the entry was taken out of the search indexes. */
  readonly hidden?: unknown;
  /** Set for an erased row and for a base, whose columns are no longer the ones that `hash` covers. */
  readonly replaced?: {
    /** The later entry that the row names as the reason. Not yet checked. */
    readonly by: AuditEntry | undefined;
    /** No row of the tenant comes before it. */
    readonly isFirst: boolean;
  };
}

export type Replacement = EntryColumns & { readonly seq: number };

/** A record of any kind, or an event. `key` and `session` are as stored. */
export interface StoredItem {
  readonly tenant: string;
  readonly kind: string;
  readonly key: string;
  readonly status: string | undefined;
  readonly session: string | undefined;
  readonly json: string;
  /** Replaces its current JSON, atomically, unless `change` gives none. What it is listed by stays. */
  rewrite(change: (json: string) => string | undefined): Promise<void>;
}

/** What only an operator does to a store. `by` is the `seq` of the entry that accounts for the change. */
export interface Upkeep {
  /** False for a PostgreSQL role that does not own the tables. */
  isPermitted(): Promise<boolean>;
  /** Gives rows other columns, in one commit. Their places, times and hashes stay. */
  replaceEntries(tenant: string, by: number, rows: readonly Replacement[]): Promise<void>;
  /** Replaces one row and deletes those before it, which start at `from`, in one commit. */
  dropEntries(tenant: string, by: number, base: Replacement, from: number): Promise<void>;
  /** Every tenant's records and events, in constant memory. */
  items(): AsyncIterable<StoredItem>;
  /** Bytes on the disk. */
  size(): Promise<number>;
  /**
   * Gives back free space. Says whether the files were also rebuilt, which leaves no trace of old rows in them. That
   * blocks calls meanwhile, so a large store is rebuilt only with `always`.
   */
  compact(always?: boolean): Promise<boolean>;
}

/**
 * Records, events and the log. The store knows nothing of budgets or approvals: their logic is written once, as
 * functions over a `Transaction`. Every fault is a `GateError` with the code `store_unavailable`, and the store
 * recovers by itself once its cause is gone.
 */
export interface Store {
  /** The file's absolute path, `:memory:`, or the server's URL without its credentials. */
  readonly location: string;

  /**
   * Runs `work` atomically and in isolation from every other transaction of the tenant, in any process, and resolves
   * once it is committed. Concurrent transactions share a commit; one that throws changes nothing and rejects alone.
   * `work` is synchronous and may be run several times, also on missing records, so it must have no other effect.
   */
  transact<T>(tenant: string, work: (transaction: Transaction) => T): Promise<T>;

  /** Runs `reader` on current records. Like `work`, it may be run several times. */
  read<T>(tenant: string, reader: (view: View) => T): Promise<T>;

  list<T>(kind: RecordKind<T>, query: RecordQuery): Promise<Listed<T>[]>;
  count<T>(kind: RecordKind<T>, query: RecordQuery): Promise<number>;

  entries(query: AuditQuery): Promise<AuditEntry[]>;
  /** One tenant's log in order, in constant memory. */
  chain(tenant: string, afterSeq?: number): AsyncIterable<ChainRow>;
  /** The last row of each tenant's log. */
  heads(): Promise<ChainRow[]>;

  /** A tenant's events after `afterId`, oldest first. */
  events(tenant: string, afterId: number, limit: number): Promise<StoredEvent[]>;
  /** The id of the tenant's latest event, or 0. */
  lastEventId(tenant: string): Promise<number>;
  /**
   * Calls `wake` soon after any process has emitted an event for the tenant (any tenant, if none is given): at once in
   * this process. It may also be called for nothing. Returns the function that stops it.
   */
  watch(tenant: string | undefined, wake: () => void): () => void;

  /** Deletes records past their `keepUntil` and old events, in steps that block nobody for long. */
  sweep(): Promise<void>;
  readonly upkeep: Upkeep;
  /** Commits what is queued, then closes. */
  close(): Promise<void>;
}
