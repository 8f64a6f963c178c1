// Colour codes can stand between a name and its value, or within either. The search runs on the text without them.
import type { Span } from './span.js';

/** As they are, and as JSON spells them. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with the escape character
const COLOUR_CODE = /(?:\u001b|\\u001[bB])(?:\[[\d;:]{0,40}[mK]|\(B)/g;

export const hasColours = (text: string): boolean => text.includes('\u001b') || /\\u001[bB]/.test(text);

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
