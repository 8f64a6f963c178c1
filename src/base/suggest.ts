import { distance } from 'fastest-levenshtein';

/** The known word that `given` is most likely a typo for, if any is close. */
export function closestWord(given: string, known: Iterable<string>): string | undefined {
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(given.length / 3)) + 1;
  for (const word of given.length > 256 ? [] : known) {
    const edits = distance(given.toLowerCase(), word.toLowerCase());
    if (edits < bestDistance && edits < word.length) [best, bestDistance] = [word, edits];
  }
  return best;
}

/** "did you mean …?" where a word is close, and otherwise the words that would be accepted. */
export function suggest(given: string, known: readonly string[]): string {
  const closest = closestWord(given, known);
  if (closest) return `did you mean \`${closest}\`?`;
  if (known.length === 0) return 'none is expected here';
  const shown = known.slice(0, 30).map((word) => `\`${word}\``);
  return `expected one of ${shown.join(', ')}${known.length > shown.length ? ', …' : ''}`;
}
