/** `filePath`, `file-path` and `FILE_PATH` all give `file` and `path`. */
export const wordsOf = (name: string): string[] =>
  name
    .replace(/(?<=[a-z\d])(?=[A-Z])/g, '_')
    .toLowerCase()
    .match(/[\p{L}\d]+/gu) ?? [];

const HAN = /\p{Script=Han}/u;

/** A list of words in English and Chinese. */
export interface Vocabulary {
  /** Whether one word is in the list. An English plural counts, and so does a Chinese word that ends in a listed one. */
  is(word: string | undefined): boolean;
  /** Whether any word of a name or a sentence is. Chinese has no spaces, so there a part of a word counts. */
  isIn(text: string): boolean;
}

export function vocabulary(list: string): Vocabulary {
  const all = list.trim().split(/\s+/);
  const words = new Set(all);
  const chinese = all.filter((word) => HAN.test(word));
  const isListed = (word: string): boolean =>
    words.has(word) ||
    (word.endsWith('s') &&
      [word.slice(0, -1), word.replace(/ies$/, 'y').replace(/es$/, '')].some((one) => words.has(one)));
  return {
    is: (word = '') => isListed(word) || (HAN.test(word) && chinese.some((term) => word.endsWith(term))),
    isIn: (text) => wordsOf(text).some(isListed) || (HAN.test(text) && chinese.some((term) => text.includes(term))),
  };
}
