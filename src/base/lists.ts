/** A setting that may be one value or a list, as a list. */
export const listOf = (value: string | readonly string[] | undefined): readonly string[] =>
  typeof value === 'string' ? [value] : (value ?? []);

export const distinct = <T>(values: Iterable<T>): T[] => [...new Set(values)];
