import type { Cued } from '../cues.js';

/** A stretch of text to redact. */
export interface Span {
  readonly start: number;
  readonly end: number;
  /** Named in the marker. */
  readonly kind: string;
}

/** What a text is known to be, going by the name of its file. */
export type Source = 'configuration' | 'code' | 'unknown';

export interface SecretRule extends Cued {
  /** The secret that the cue from `start` to `end` belongs to, if any. */
  find(text: string, start: number, end: number, source: Source): Span | undefined;
}
