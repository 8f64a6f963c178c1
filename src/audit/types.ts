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
  /** The key, in PEM form, that signed `checkpoints`. Default: this host's. */
  readonly publicKey?: string;
  /** Called every 10,000 entries with the number so far. */
  readonly onProgress?: (entries: number) => void;
}

export type ExportFilters = Omit<AuditQuery, 'before' | 'limit'>;

export interface ExportOptions extends ExportFilters {
  readonly format: 'jsonl' | 'csv';
}

export interface CheckpointRound {
  readonly signed: readonly Checkpoint[];
  /** Why a tenant's log was not signed, or a checkpoint not delivered. */
  readonly problems: readonly { readonly tenant: string; readonly problem: string }[];
}

export interface AuditLog {
  /** Newest first; 100 entries unless `limit` says otherwise. */
  query(query?: AuditQuery): Promise<AuditEntry[]>;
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
  /** In PEM form. */
  publicKey(): string;
}
