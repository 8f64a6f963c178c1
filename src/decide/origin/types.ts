import type { Args, Effect, JsonSchema, Objection } from '../../base/types.js';
import type { ArgumentReading, Kind } from '../../kinds/types.js';
import type { HashKey } from './hash.js';
import type { Phrases } from './phrases.js';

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

/** What the model had supplied by the time of a trusted result. None of it vouches when it comes back. */
export interface ResultLabel {
  /** The pieces of that call's own arguments. */
  readonly supplied: ReadonlySet<number>;
  /** How many writes had been noted. */
  readonly writesBefore: number;
}

/** The user's own words. */
export interface Heard {
  readonly phrases: Phrases<undefined>;
  readonly stems: Set<number>;
}

/** What a session has seen, as hashes. Each function loads its part when first called, so a check reads only what it needs. */
export interface OriginState {
  /** An untrusted result has reached the model. */
  readonly exposed: boolean;
  /** The scanner found an injection in one. */
  readonly suspicious: boolean;
  /** Something could not be noted. */
  readonly full: boolean;
  readonly key: HashKey;
  heard(): Heard;
  /** Trusted results and trusted fields. */
  results(): Phrases<ResultLabel>;
  /** Whether one of the first `writes` writes held this piece. */
  wasWritten(piece: number, writes: number): boolean;
  sensitive(): ReadonlyMap<number, Source>;
  /** The oldest untrusted result on record that holds all the tokens of one of these phrases. */
  firstSighting(phrases: readonly (readonly number[])[]): Source | undefined;
}
