import type { KeywordRule } from '../keywords.js';

export const KINDS = [
  'api-key',
  'token',
  'secret',
  'password',
  'private-key',
  'card',
  'iban',
  'national-id',
  'phone',
] as const;

/** What a marker says was in its place. */
export type Kind = (typeof KINDS)[number];

/** A stretch of text to redact. */
export interface Span {
  readonly start: number;
  readonly end: number;
  readonly kind: Kind;
}

/** What a text is known to be, going by the name of its file. */
export type Source = 'configuration' | 'code' | 'unknown';

export interface SecretRule extends KeywordRule {
  /** Tried even inside another secret, which it may reach beyond. */
  readonly overlaps?: boolean;
  /** The secret that the keyword from `start` to `end` belongs to, if any. */
  find(text: string, start: number, end: number, source: Source): Span | undefined;
}

/** A rule for a layout that spans lines. It runs once on a text, given where its keywords stand. */
export interface LayoutRule extends KeywordRule {
  findAll(text: string, hits: readonly number[]): Span[];
}
