import { groupBy } from '../base/group-by.js';
/** A rule that is tried only where one of its keywords occurs. */
export interface KeywordRule {
  /** Literal texts of two characters or more, in lower case. ASCII letters match in either case. */
  readonly keywords: readonly string[];
}

const SLOTS = 0x2000;
const ANY_THIRD = -1;

/** Bit 32 tells `a` from `A`. The numbers are spelt out because a bundled constant is looked up on each use. */
const slotOf = (first: number, second: number): number => ((first | 32) * 67 + (second | 32)) & 0x1fff;
const slotAt = (text: string, at: number): number => slotOf(text.charCodeAt(at), text.charCodeAt(at + 1));

// A long text is copied here piece by piece, since a typed array reads several times faster than a string.
const PIECE = 8192;
const units = new Uint16Array(PIECE + 2);
const unitBytes = Buffer.from(units.buffer);

/** The places among the first `count` loaded units where a keyword may start. */
function candidates(thirds: Int32Array, loaded: Uint16Array, count: number): number[] {
  const places: number[] = [];
  let first = loaded[0] as number;
  let second = loaded[1] as number;
  for (let place = 0; place < count; place++) {
    const third = loaded[place + 2] as number;
    // A shift takes the low five bits of its count.
    if ((thirds[slotOf(first, second)] as number) & (1 << third)) places.push(place);
    first = second;
    second = third;
  }
  return places;
}

function matchesAt(text: string, start: number, keyword: string): boolean {
  if (start + keyword.length > text.length) return false;
  for (let offset = keyword.length - 1; offset >= 0; offset--) {
    const code = text.charCodeAt(start + offset);
    if ((code >= 65 && code <= 90 ? code + 32 : code) !== keyword.charCodeAt(offset)) return false;
  }
  return true;
}

/**
 * Finds the keywords of many rules in one pass. Rules then try their patterns at those places alone, which keeps the time
 * linear, and a pattern whose keyword never occurs is never compiled.
 */
export class KeywordIndex<Rule extends KeywordRule> {
  /** For the hash of two characters, a bit for each third character that may follow them in a keyword. */
  readonly #thirds = new Int32Array(SLOTS);
  readonly #entries: Map<number, { keyword: string; rule: Rule }[]>;

  constructor(rules: readonly Rule[]) {
    const entries = rules.flatMap((rule) => rule.keywords.map((keyword) => ({ keyword, rule })));
    this.#entries = groupBy(entries, ({ keyword }) => slotAt(keyword, 0));
    for (const { keyword } of entries) {
      const slot = slotAt(keyword, 0);
      this.#thirds[slot] = (this.#thirds[slot] ?? 0) | (keyword.length > 2 ? 1 << keyword.charCodeAt(2) : ANY_THIRD);
    }
  }

  /** Visits each keyword in the text, from left to right. A visitor may start another search. */
  search(text: string, visit: (rule: Rule, start: number, end: number) => void): void {
    const starts = text.length - 1;
    for (let from = 0; from < starts; from += PIECE) {
      unitBytes.write(text.slice(from, from + units.length), 'utf16le');
      for (const place of candidates(this.#thirds, units, Math.min(PIECE, starts - from))) {
        const start = from + place;
        for (const { keyword, rule } of this.#entries.get(slotAt(text, start)) ?? []) {
          if (matchesAt(text, start, keyword)) visit(rule, start, start + keyword.length);
        }
      }
    }
  }
}

/** Matches a sticky pattern at one position. */
export function matchAt(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position;
  return pattern.exec(text);
}
