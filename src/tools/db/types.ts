export type Parameter = string | number | boolean | null;

export interface Caps {
  readonly maxRows: number;
  readonly maxBytes: number;
  readonly timeoutMs: number;
}

/** Where one tenant's statements run. */
export interface Target {
  /** An absolute file, or a URL. */
  readonly database: string;
  /** PostgreSQL's settings for the statement. The role is the one named `role`. */
  readonly settings?: Readonly<Record<string, string>>;
}

export const isRestricted = ({ settings = {} }: Target): boolean => Object.keys(settings).length > 0;

export interface Statement extends Target {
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
