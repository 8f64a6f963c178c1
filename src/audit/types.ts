import type { AuditEntry, AuditQuery } from '../store/types.js';

export { type AuditEntry, type AuditQuery, CATEGORIES } from '../store/types.js';

/** A signed statement of where a tenant's log ended. */
export interface Checkpoint {
  /** The store's location. */
  readonly store: string;
  readonly tenant: string;
  readonly seq: number;
  readonly hash: string;
  readonly at: number;
  /** Ed25519, in base64. */
  readonly signature: string;
}

export interface Verification {
  readonly ok: boolean;
  /** How many entries were found sound. */
  readonly entries: number;
  /** How many checkpoints they agree with. With none, a cut-off or rewritten log cannot show. */
  readonly checkpoints: number;
  /** How many of the entries are erased, and how many more were pruned. Absent for none. */
  readonly erased?: number;
  readonly pruned?: number;
  /** The `seq` of the first entry that cannot be trusted. */
  readonly brokenAt?: number;
  readonly tenant?: string;
  readonly problem?: string;
}

export interface VerifyOptions {
  /** Default: every tenant. */
  readonly tenant?: string;
  /** Copies that were kept elsewhere, to check besides this host's own. */
  readonly checkpoints?: readonly Checkpoint[];
  /** The keys, in PEM form, that signed `checkpoints`, erasures and prunings. Default: this host's. */
  readonly publicKey?: string;
  /** Called every 10,000 entries with the number so far. */
  readonly onProgress?: (entries: number) => void;
}

export interface Search extends AuditQuery {
  /** Entries that have this `subject`, and those that this person approved, rejected, corrected, settled or extended. */
  readonly person?: string;
}

export interface Count {
  readonly entries: number;
  /** Counting stopped at 10,000. */
  readonly more: boolean;
}

export type ExportFilters = Omit<Search, 'before' | 'limit'>;

export interface ExportOptions extends ExportFilters {
  readonly format: 'jsonl' | 'csv';
}

export interface CheckpointRound {
  readonly signed: readonly Checkpoint[];
  /** Why a tenant's log was not signed, or a checkpoint not delivered. */
  readonly problems: readonly { readonly tenant: string; readonly problem: string }[];
}

export interface FeedOptions extends ExportFilters {
  /** The `cursor` of the page before, or `now` to start at the end. Default: the start of the log. */
  readonly after?: string | undefined;
  /** The most entries to read, also those that the filters leave out. Default: 100. */
  readonly limit?: number | undefined;
}

export interface FeedPage {
  /** In order within each tenant. */
  readonly entries: AuditEntry[];
  readonly cursor: string;
  /** The next page is ready now. */
  readonly more: boolean;
}

interface UpkeepOptions {
  /** Who does it, for the log. */
  readonly by: string;
  /** Default: every tenant. */
  readonly tenant?: string | undefined;
  /** Only finds and counts. */
  readonly dryRun?: boolean | undefined;
}

export interface EraseOptions extends UpkeepOptions {
  /** Either what this principal's calls and sessions hold, */
  readonly subject?: string | undefined;
  /** or whatever holds this text, in any case. */
  readonly matching?: string | undefined;
  readonly onProgress?: (rowsRead: number, entriesFound: number) => void;
}

interface Compacted {
  /** False for a store too large to rebuild while it is in use: see `gatelatch store compact`. */
  readonly rebuilt?: boolean;
}

export interface Erasure extends Compacted {
  readonly entries: number;
  /** Counts by kind, such as `approval` or `call`. */
  readonly records: Readonly<Record<string, number>>;
  /** The first of the entries. */
  readonly sample: readonly Pick<AuditEntry, 'tenant' | 'seq' | 'at' | 'event' | 'subject' | 'tool'>[];
  /** Entries that have the text in a field that stays, such as `subject` or `session`. */
  readonly named: number;
  /** Not erased: the records of calls that are still running or uncertain. */
  readonly inUse: number;
  /** Not erased: entries that do not match their hashes. */
  readonly damaged: number;
}

export interface PruneOptions extends UpkeepOptions {
  /** Entries older than this time go. */
  readonly before: number;
  /** A folder that gets them first, as signed JSONL. Default: `audit.exportTo`. */
  readonly exportTo?: string | undefined;
  readonly onProgress?: (stage: 'checking' | 'dropping', entries: number) => void;
}

export interface Pruning extends Compacted {
  readonly entries: number;
  /** The exports. */
  readonly files: readonly string[];
  /** Why a tenant's log was left as it is. */
  readonly problems: CheckpointRound['problems'];
}

export interface AuditLog {
  /** Newest first; 100 entries unless `limit` says otherwise. */
  query(query?: Search): Promise<AuditEntry[]>;
  count(filters: ExportFilters & { readonly tenant: string }): Promise<Count>;
  /** Oldest first. Following its cursors gives every entry, across nodes and restarts. */
  feed(options?: FeedOptions): Promise<FeedPage>;
  /** Checks each chain against its hashes and checkpoints, in constant memory, and stops at the first fault. */
  verify(options?: VerifyOptions): Promise<Verification>;
  /**
   * Whole lines, line ends included, oldest first within each tenant. The log is verified on the way: if it is broken,
   * every entry is still given, no seal follows, and the iteration ends by throwing `audit_broken`.
   */
  export(options: ExportOptions): AsyncIterable<string>;
  /** Signs each tenant's head now, unless its log contradicts an earlier checkpoint. */
  checkpoint(): Promise<CheckpointRound>;
  /**
   * For a store that was deliberately emptied or restored: sets its checkpoints aside, records who did so and signs
   * the log as it stands. Only an operator may be given this.
   */
  reset(options: { readonly by: string }): Promise<{ readonly movedTo: string | undefined }>;
  /** Removes a person's data from the log and from every record. Only an operator may be given this. */
  erase(options: EraseOptions): Promise<Erasure>;
  /** Drops old entries behind a signed base. Only an operator may be given this. */
  prune(options: PruneOptions): Promise<Pruning>;
  /** The digest that a tenant's log holds for this text, to compare with an entry's. */
  digest(text: string, options?: { readonly tenant?: string }): Promise<string>;
  /** The store's size in bytes. */
  size(): Promise<number>;
  /** In PEM form. After a rotation it is several keys, the current one first. */
  publicKey(): string;
}
