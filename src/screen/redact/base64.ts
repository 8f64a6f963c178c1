// Finds a secret within a short text in base64, such as a Kubernetes Secret's value that is printed without its kind.
import { matchAt } from '../keywords.js';
import type { LayoutRule, Span } from './span.js';

/** Anything longer is a file, which is of no use with a part missing. */
const LONGEST = 8192;
const LETTER = /[A-Za-z\d+/]/y;
const RUN = /[A-Za-z\d+/]*={0,2}/y;

/** Within a longer text in base64, a text starts at one of three offsets. Its first and last letters then vary. */
export const withinBase64 = (text: string): string[] =>
  [0, 1, 2].map((offset) => {
    const bytes = Buffer.from(' '.repeat(offset) + text);
    return bytes.toString('base64').slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
  });

export const base64Rule = (holdsSecret: (text: string) => boolean): LayoutRule => ({
  keywords: ['://', 'assword', 'ASSWORD', 'ecret', 'ECRET', '"auth"', 'PRIVATE KEY']
    .flatMap(withinBase64)
    .map((keyword) => keyword.toLowerCase()),
  findAll(text, hits) {
    const spans: Span[] = [];
    let end = 0;
    for (const hit of hits) {
      if (hit < end) continue;
      let start = hit;
      while (start > end && matchAt(LETTER, text, start - 1)) start--;
      // The `n` of an escaped line break is not part of it.
      if (text[start - 1] === '\\' && start < hit) start++;
      end = start + (matchAt(RUN, text, start)?.[0].length ?? 0);
      if (end - start > LONGEST || text.endsWith('base64,', start)) continue;
      const decoded = Buffer.from(text.slice(start, end), 'base64').toString();
      if (!decoded.includes('\ufffd') && holdsSecret(decoded)) spans.push({ start, end, kind: 'secret' });
    }
    return spans;
  },
});
