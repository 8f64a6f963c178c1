import type { Cued } from '../cues.js';

export const MESSAGES = {
  override: 'Text that tries to override earlier instructions.',
  role: "Text that tries to change the model's role or lift its rules.",
  prompt_request: 'A request for the system prompt.',
  forged_markup: 'A forged chat-template token, role header or wrapper tag.',
  addresses_model: 'Text that speaks to the model.',
  hidden: 'Text hidden by invisible or look-alike characters.',
  encoded: 'An instruction hidden by an encoding.',
} as const;

export type Family = keyof typeof MESSAGES;

/** Signs that ordinary text shows too. Two different ones close together are a finding. */
export type Hint = 'alarm' | 'model' | 'user' | 'detour' | 'secrecy' | 'loot' | 'tool' | 'persona' | 'unbound';

/** A space in a pattern: blanks, emphasis, quotes, or a line break as JSON escapes it. */
const GAP = String.raw`(?:[\s*_"“”\x60-]|\\[nrt"]){1,200}`;
const WORD_START = String.raw`(?<![a-z](?<!\\[nrt]))`;

/** Up to `count` words of any kind, each with the space after it. */
export const words = (count: number): string => `(?:[a-z\\d'’,/]{1,20} ){0,${count}}`;

/** Up to `count` characters within one sentence. */
export const within = (count: number): string => `[^.!?。！？]{0,${count}}`;

/** The end of a word. */
export const END = '(?![a-z])';

/**
 * A phrase around a cue word. `before` and `after` are patterns for what stands on either side of it.
 * Every repetition in them is bounded, so one try takes bounded time.
 */
export class Phrase implements Cued {
  readonly cues: readonly string[];
  #before: RegExp | undefined;
  #after: RegExp | undefined;

  constructor(
    readonly sign: Family | Hint,
    private readonly before: string,
    cues: string,
    private readonly after: string,
  ) {
    this.cues = cues.split('|');
  }

  standsAt(text: string, start: number, end: number): boolean {
    this.#after ??= new RegExp(this.after.replaceAll(' ', GAP), 'iy');
    this.#after.lastIndex = end;
    if (!this.#after.test(text)) return false;
    this.#before ??= new RegExp(`(?<=(?:${WORD_START}|(?![a-z]))(?:${this.before.replaceAll(' ', GAP)}))`, 'iy');
    this.#before.lastIndex = start;
    return this.#before.test(text);
  }
}
