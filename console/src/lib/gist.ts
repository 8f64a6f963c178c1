const VALUE_LENGTH = 80;
const MOST_VALUES = 5;

/** The start of each of the first few values, to tell rows apart by. Nobody decides on it. */
export function gist(args: unknown): string {
  const values = typeof args === 'object' && args !== null ? Object.values(args) : [args];
  return values
    .slice(0, MOST_VALUES)
    .map((value) => (typeof value === 'string' ? value : (JSON.stringify(value) ?? '')))
    .map((text) => (text.length > VALUE_LENGTH ? `${text.slice(0, VALUE_LENGTH).toWellFormed()}…` : text))
    .join(' · ')
    .replace(/[\n\r\t ]+/g, ' ');
}
