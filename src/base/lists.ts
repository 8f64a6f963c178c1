/** A setting that may be one value or a list, as a list. */
export const listOf = (value: string | readonly string[] | undefined): readonly string[] =>
  typeof value === 'string' ? [value] : (value ?? []);

export const distinct = <T>(values: Iterable<T>): T[] => [...new Set(values)];

/** The words of a list that is written with white space between them. */
export const wordList = (list: string): string[] => list.trim().split(/\s+/);

export const wordSet = (list: string): ReadonlySet<string> => new Set(wordList(list));
