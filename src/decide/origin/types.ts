import type { Args, Effect, Objection } from '../../base/types.js';
import type { ArgumentReading } from '../../kinds/types.js';
import type { HashKey } from './hash.js';
import type { Phrases } from './phrases.js';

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
  /** The fields of results in which the whole value stood, each as `TOOL.PATH`. */
  readonly fields?: readonly string[];
}

/**
 * What each stream's notes hold. The stream names are stored keys.
 * `tokens` and `supplied` are packed hashes: no text of a user or a result is kept.
 */
export interface Notes {
  /** The user's own words. */
  heard: { readonly tokens: string };
  /** Trusted results and trusted fields, with that call's own arguments and the number of writes before it. */
  results: { readonly tokens: string; readonly supplied: string; readonly writesBefore: number };
  /** The links in the latest untrusted results. `isLocal`: the result may hold the text of a file. */
  links: Notes['results'] & { readonly isLocal: boolean };
  /** The sites that calls have read, one note for each call. */
  fetched: { readonly tokens: string };
  /** The arguments of writes, counted from 0. */
  written: { readonly tokens: string; readonly position: number };
  sensitive: { readonly tokens: string; readonly source: Source };
  /** The latest untrusted results. `tokens` finds a result and explains an objection, but never decides one. */
  sighted: { readonly tokens: string; readonly source: Source; readonly values?: FieldValues };
}
/** The whole values of a result, field after field. `fields` has each field's path and its number of values. */
export type FieldValues = Notes['results'] & { readonly fields: readonly (readonly [string, number])[] };
export type Stream = keyof Notes;

/** What a session has seen. */
export interface OriginState {
  /** An untrusted result has reached the model. */
  readonly exposed: boolean;
  /** The scanner found an injection in one. */
  readonly suspicious: boolean;
  /** A note did not fit in the store's limits. */
  readonly full: boolean;
  readonly key: HashKey;
  /** Loads a stream when first asked, so a check reads only what it needs. Undefined if some of its notes are missing. */
  notes<S extends Stream>(stream: S): Phrases<Notes[S]> | undefined;
}
