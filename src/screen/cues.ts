/** A check that is worth making only where one of its cues stands. */
export interface Cued {
  /** Literal texts of two characters or more, in lower case. ASCII letters match in either case. */
  readonly cues: readonly string[];
}

/** Told of a cue that spans `start` to `end`. */
export type CueVisitor<Rule> = (rule: Rule, start: number, end: number) => void;

interface Entry<Rule> {
  readonly cue: string;
  readonly rule: Rule;
}

// The hash is the low five bits of three characters in a row, which are the same for `a` and `A`.
const BITS = 5;
const LOW = (1 << BITS) - 1;
const SLOTS = 1 << (3 * BITS);

const roll = (hash: number, code: number): number => ((hash << BITS) | (code & LOW)) & (SLOTS - 1);

function standsAt(text: string, start: number, cue: string): boolean {
  if (start < 0 || start + cue.length > text.length) return false;
  for (let offset = 0; offset < cue.length; offset++) {
    const code = text.charCodeAt(start + offset);
    if ((code >= 65 && code <= 90 ? code + 32 : code) !== cue.charCodeAt(offset)) return false;
  }
  return true;
}

/**
 * Finds the cues of many rules in one pass. Rules then try their patterns at those places alone, which keeps the time
 * linear, and a pattern whose cue never occurs is never compiled.
 */
export class CueIndex<Rule extends Cued> {
  readonly #slots = new Uint16Array(SLOTS);
  readonly #buckets: Entry<Rule>[][] = [[]];

  constructor(rules: readonly Rule[]) {
    for (const rule of rules) {
      for (const cue of rule.cues) {
        const pair = roll(cue.charCodeAt(0) & LOW, cue.charCodeAt(1));
        const entry = { cue, rule };
        if (cue.length > 2) this.#add(roll(pair, cue.charCodeAt(2)), entry);
        else this.#addPair(roll(pair, 0), entry);
      }
    }
  }

  #add(slot: number, entry: Entry<Rule>): void {
    const others = this.#buckets[this.#slots[slot] ?? 0] ?? [];
    this.#slots[slot] = this.#buckets.push(others.concat(entry)) - 1;
  }

  /** A cue of two characters takes the slots of every third character. */
  #addPair(first: number, entry: Entry<Rule>): void {
    const alone = this.#buckets.push([entry]) - 1;
    for (let slot = first; slot <= first + LOW; slot++) {
      if (this.#slots[slot] === 0) this.#slots[slot] = alone;
      else this.#add(slot, entry);
    }
  }

  /** Visits each cue in the text, from left to right. */
  search(text: string, visit: CueVisitor<Rule>): void {
    const slots = this.#slots;
    const length = text.length;
    let hash = 0;
    for (let last = 0; last <= length; last++) {
      hash = roll(hash, last < length ? text.charCodeAt(last) : 0);
      const bucket = slots[hash] ?? 0;
      if (bucket === 0) continue;
      for (const { cue, rule } of this.#buckets[bucket] ?? []) {
        if (standsAt(text, last - 2, cue)) visit(rule, last - 2, last - 2 + cue.length);
      }
    }
  }
}

/** Matches a sticky pattern at one position. */
export function matchAt(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position;
  return pattern.exec(text);
}
