import type { Args, Effect, JsonSchema, Objection } from '../../base/types.js';
import type { ArgumentReading, Kind } from '../../kinds/types.js';

/** What the origin check needs to know of a tool. Compiled once per tool. */
export interface OriginLabels {
  readonly input?: JsonSchema;
  /** Keyed by argument name or dot path. A label on a list or an object covers what is in it. */
  readonly args: Readonly<Record<string, { kind?: Kind; trusted?: readonly string[]; from?: string }>>;
  readonly external: boolean;
  readonly output: 'trusted' | 'untrusted';
  readonly trustedFields: readonly string[];
  readonly sensitiveFields: readonly string[];
}

export interface OriginCall {
  /** Normalised, with the server-owned arguments filled in. */
  readonly args: Args;
  readonly effect: Effect;
  readonly readings: readonly ArgumentReading[];
}

/** The earlier call, or other source, that a value came from. */
export interface Source {
  readonly callId: string;
  readonly tool: string;
}

export interface OriginObjection extends Objection {
  readonly argument?: string;
  /** The whole value that is not vouched for. An objection without one cannot be answered by remembering or by a grant. */
  readonly value?: string;
  readonly firstSeen?: Source;
}
