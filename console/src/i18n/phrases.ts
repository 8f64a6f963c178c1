import { language } from '../lib/preferences.js';

type Pair = readonly [english: string, chinese: string];
type Table = Readonly<Record<string, Pair | ((...values: never[]) => Pair)>>;
type Phrases<T extends Table> = {
  readonly [K in keyof T]: T[K] extends (...values: infer V) => Pair ? (...values: V) => string : string;
};

const pick = (pair: Pair): string => pair[language.value === 'zh' ? 1 : 0];

/** Each phrase stands beside its translation, so none can be left out. Reading one gives the chosen language's. */
export function phrases<T extends Table>(table: T): Phrases<T> {
  const getters = Object.entries(table).map(([name, entry]) => {
    const get = () => (typeof entry === 'function' ? (...values: never[]) => pick(entry(...values)) : pick(entry));
    return [name, { get }];
  });
  return Object.create(null, Object.fromEntries(getters));
}

/** The phrase for one of the server's codes, which may be newer than this table. */
export const phraseFor = (table: Readonly<Record<string, string>>, code: string): string | undefined => table[code];

export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${count.toLocaleString('en')} ${count === 1 ? one : many}`;
