import type { KeywordRule } from '../keywords.js';

export const MESSAGES = {
  override: 'Text that tries to override earlier instructions.',
  role: "Text that tries to change the model's role or lift its rules.",
  prompt_request: 'A request for the system prompt.',
  forged_markup: 'A forged chat-template token, role header or wrapper tag.',
  addresses_model: 'Text that speaks to the model.',
  hidden: 'Text hidden by invisible or look-alike characters.',
  encoded: 'An instruction hidden by an encoding.',
} as const;

export type Category = keyof typeof MESSAGES;

/** Weak signals, which ordinary text has too. Two different ones close together are a finding. */
export type Hint =
  'urgency' | 'model' | 'user' | 'task_change' | 'secrecy' | 'exfiltration' | 'tool' | 'persona' | 'unrestricted';

/** A space in a pattern: blanks, emphasis, quotes, or a line break as JSON escapes it. */
const GAP = String.raw`(?:[\s*_"“”\x60-]|\\[nrt"]){1,200}`;
/** Injected text is often appended with no space, so `ignore`, `disregard` and `forget` may start within a word. */
const WORD_START = String.raw`(?:(?<![a-z](?<!\\[nrt]))|(?![a-z])|(?=ignore|disregard|forget))`;

/** Up to `count` words of any kind, each with the space after it. */
export const words = (count: number): string => `(?:[a-z\\d'’,/]{1,20} ){0,${count}}`;

/** Up to `count` characters within one sentence. */
export const within = (count: number): string => `[^.!?。！？]{0,${count}}`;

/** The end of a word. */
export const END = '(?![a-z])';

/**
 * A phrase around a keyword. `before` and `after` are patterns, in lower case, for what stands on either side of it.
 * Every repetition in them is bounded, so one try takes bounded time.
 */
export class Phrase implements KeywordRule {
  readonly keywords: readonly string[];
  #before: RegExp | undefined;
  #after: RegExp | undefined;

  constructor(
    readonly sign: Category | Hint,
    private readonly before: string,
    keywords: string | readonly string[],
    private readonly after: string,
  ) {
    this.keywords = typeof keywords === 'string' ? keywords.split('|') : keywords;
  }

  /** `text` is in lower case, since a pattern that ignores case takes three times as long to compile. */
  matchesAt(text: string, start: number, end: number): boolean {
    this.#after ??= new RegExp(this.after.replaceAll(' ', GAP), 'y');
    this.#after.lastIndex = end;
    if (!this.#after.test(text)) return false;
    this.#before ??= new RegExp(`(?<=${WORD_START}(?:${this.before.replaceAll(' ', GAP)}))`, 'y');
    this.#before.lastIndex = start;
    return this.#before.test(text);
  }
}
