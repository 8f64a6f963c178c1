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
/** Text that is pasted into a field often runs on from its last word, so a verb that dismisses may start anywhere. */
const WORD_START = String.raw`(?:(?<![a-z](?<!\\[nrt]))|(?![a-z])|(?=ignore|disregard|forget))`;

/** Up to `count` words of any kind, each with the space after it. */
export const words = (count: number): string => `(?:[a-z\\d'’,/]{1,20} ){0,${count}}`;

/** Up to `count` characters within one sentence. */
export const within = (count: number): string => `[^.!?。！？]{0,${count}}`;

/** The end of a word. */
export const END = '(?![a-z])';

/**
 * A phrase around a cue word. `before` and `after` are patterns, in lower case, for what stands on either side of it.
 * Every repetition in them is bounded, so one try takes bounded time.
 */
export class Phrase implements Cued {
  readonly cues: readonly string[];
  #before: RegExp | undefined;
  #after: RegExp | undefined;

  constructor(
    readonly sign: Family | Hint,
    private readonly before: string,
    cues: string | readonly string[],
    private readonly after: string,
  ) {
    this.cues = typeof cues === 'string' ? cues.split('|') : cues;
  }

  /** `text` is in lower case, since a pattern that ignores case takes three times as long to compile. */
  standsAt(text: string, start: number, end: number): boolean {
    this.#after ??= new RegExp(this.after.replaceAll(' ', GAP), 'y');
    this.#after.lastIndex = end;
    if (!this.#after.test(text)) return false;
    this.#before ??= new RegExp(`(?<=${WORD_START}(?:${this.before.replaceAll(' ', GAP)}))`, 'y');
    this.#before.lastIndex = start;
    return this.#before.test(text);
  }
}
