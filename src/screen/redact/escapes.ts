// Colour and cursor codes can stand between a name and its value, or within either. The search runs on the text without them.
import type { Span } from './span.js';

/** As they are, and as JSON, Python, shells and `cat -v` spell them. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with the escape character
const COLOUR_CODE = /(?:\u001b|\\(?:(?:u00|x)1[bB]|033|e)|\^\[)(?:\[[\d;:?]{0,40}[A-Za-z]|\(B)/g;

export const hasColours = (text: string): boolean =>
  text.includes('\u001b') || text.includes('^[[') || /\\(?:(?:u00|x)1[bB]|(?:033|e)\[)/.test(text);

/** Runs `find` on the plain text, and gives its spans' places in `text`. */
export function findWithoutColours(text: string, find: (plain: string) => Span[]): Span[] {
  /** For each code: where it stood in the plain text, and how much has been taken out up to its end. */
  const codes: { at: number; removed: number }[] = [];
  let removed = 0;
  const plain = text.replace(COLOUR_CODE, (code, offset: number) => {
    codes.push({ at: offset - removed, removed: removed + code.length });
    removed += code.length;
    return '';
  });
  const placeOf = (position: number): number => {
    let [low, high] = [0, codes.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((codes[middle]?.at ?? 0) <= position) low = middle + 1;
      else high = middle;
    }
    return position + (codes[low - 1]?.removed ?? 0);
  };
  return find(plain).map(({ start, end, kind }) => ({ start: placeOf(start), end: placeOf(end - 1) + 1, kind }));
}

const STRING_EDGE_OR_ESCAPE = /\\.|"/g;
const UNFOLDED: Record<string, string> = { '"': '\n', '\\n': ' \n', '\\r': '  ', '\\t': ' \t' };

/** A JSON text with the lines within its strings on lines of their own. Every other character keeps its place. */
export const unfolded = (text: string): string | undefined =>
  /^\s{0,8}[{[]/.test(text) && text.includes('\\n')
    ? text.replace(STRING_EDGE_OR_ESCAPE, (found) => UNFOLDED[found] ?? found)
    : undefined;
