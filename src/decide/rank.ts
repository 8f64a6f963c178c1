/** Turns texts into vectors, in order. */
export type Embedder = (texts: string[]) => Promise<ArrayLike<number>[]> | ArrayLike<number>[];

const UNSPACED = '\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}\\p{Script=Thai}';
const RUNS = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{N}])+`, 'gu');
const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;

/** Stemmed words, and for scripts without spaces each character and each pair of neighbours. */
function termsOf(text: string): string[] {
  const spaced = text.normalize('NFKC').replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2');
  return [...spaced.toLowerCase().matchAll(RUNS)].flatMap(([run, unspaced]) => {
    if (!unspaced) return run.length > 3 ? run.replace(/(?:ies|ing|ed|es|[sey])$/, '') : run;
    return [...run].flatMap((character, index, all) => (index ? [character, all[index - 1] + character] : character));
  });
}

/** How relevant each document is to the query, by BM25. */
export function lexicalScores(query: string, documents: readonly string[]): number[] {
  const wanted = new Set(termsOf(query));
  const spread = new Map<string, number>();
  const counted = documents.map((document) => {
    const terms = termsOf(document);
    const counts = new Map<string, number>();
    for (const term of terms) if (wanted.has(term)) counts.set(term, (counts.get(term) ?? 0) + 1);
    for (const term of counts.keys()) spread.set(term, (spread.get(term) ?? 0) + 1);
    return { counts, length: terms.length };
  });
  const meanLength = counted.reduce((sum, { length }) => sum + length, 1) / documents.length;
  return counted.map(({ counts, length }) => {
    const damping = SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * length) / meanLength);
    let score = 0;
    for (const [term, count] of counts) {
      const holders = spread.get(term) ?? 0;
      score += (Math.log(1 + (documents.length - holders + 0.5) / (holders + 0.5)) * count) / (count + damping);
    }
    return score;
  });
}

/** Scores by cosine similarity. Each document is embedded once. */
export function embeddingScorer(embed: Embedder): (query: string, documents: readonly string[]) => Promise<number[]> {
  const vectors = new Map<string, ArrayLike<number>>();
  return async (query, documents) => {
    const fresh = documents.filter((document) => !vectors.has(document));
    const [asked = [], ...embedded] = await embed([query, ...fresh]);
    for (const [index, document] of fresh.entries()) vectors.set(document, embedded[index] ?? []);
    return documents.map((document) => cosine(asked, vectors.get(document) ?? []));
  };
}

function cosine(a: ArrayLike<number>, b: ArrayLike<number>): number {
  const dot = (x: ArrayLike<number>, y: ArrayLike<number>): number =>
    Array.from(x).reduce((sum, value, index) => sum + value * (y[index] ?? 0), 0);
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)) || 0;
}

/** The `count` items with the highest scores, best first. Ties keep their order. */
export function best<T>(items: readonly T[], scores: readonly number[], count: number): T[] {
  const scored = items.map((item, index) => ({ item, score: scores[index] ?? 0 }));
  return scored
    .sort((a, b) => b.score - a.score)
    .slice(0, count)
    .map(({ item }) => item);
}
