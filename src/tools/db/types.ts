export type Parameter = string | number | boolean | null;

export interface Caps {
  readonly maxRows: number;
  readonly maxBytes: number;
  readonly timeoutMs: number;
}

export interface Statement {
  readonly sql: string;
  readonly params: readonly Parameter[];
  readonly readOnly: boolean;
}

export interface Result {
  readonly rows?: readonly Record<string, unknown>[];
  /** Rows were left out, at the cap on rows or on bytes. */
  readonly truncated?: true;
  /** For a write: how many rows it changed. */
  readonly changed?: number;
}

export interface Database {
  /** Throws `UncertainError` when a write was sent and no answer came. */
  run(statement: Statement, signal: AbortSignal): Promise<Result>;
  close(): Promise<void>;
}
