export type Effect = 'read' | 'write' | 'destructive';
export type Risk = 'low' | 'medium' | 'high' | 'critical';
export type Verdict = 'allow' | 'ask' | 'deny';

/** A tool call's arguments: plain JSON. */
export type Args = Readonly<Record<string, unknown>>;
export type JsonSchema = Readonly<Record<string, unknown>>;

/** Who a session acts for, or who decides an approval. */
export interface Principal {
  readonly subject: string;
  readonly tenant?: string;
  readonly roles?: readonly string[];
}

export interface Reason {
  /** Stable, in snake_case. */
  readonly code: string;
  readonly message: string;
}

/** A reason to hold (`high`) or refuse (`critical`) a call. Objections only ever raise a risk. */
export interface Objection extends Reason {
  readonly risk: 'high' | 'critical';
}

/** Something that screening noticed in a result. It never quotes a secret. */
export interface Finding {
  readonly code: string;
  readonly message?: string;
}

export const DEFAULT_TENANT = 'default';
