const VALUE_LENGTH = 80;
const PATH_LENGTH = 24;
const MOST_VALUES = 5;

const isLong = (text: string): boolean => text.length > VALUE_LENGTH || text.includes('\n');

/** Paths in one workspace all begin alike, so a long one is told by its end. */
const endOfPath = (text: string): string =>
  text.length > PATH_LENGTH && /^\/\S+$/.test(text) && text.split('/', 5).length > 4
    ? `…/${text.split('/').slice(-2).join('/')}`
    : text;

const ORIGIN = /^(source|src|from|old)/i;

/** The log sorts arguments by name, which would put a move's destination before its source. */
const inReadingOrder = (args: object): unknown[] =>
  Object.entries(args)
    .sort(([a], [b]) => Number(ORIGIN.test(b)) - Number(ORIGIN.test(a)))
    .map(([, value]) => value);

/** The start of the first few values, short ones first, to tell rows apart by. Nobody decides on it. */
export function argumentSummary(args: unknown, { wholePaths = false } = {}): string {
  const values = typeof args === 'object' && args !== null ? inReadingOrder(args) : [args];
  return values
    .slice(0, MOST_VALUES)
    .map((value) => (typeof value === 'string' ? value : (JSON.stringify(value) ?? '')))
    .map((text) => (wholePaths ? text : endOfPath(text)))
    .sort((a, b) => Number(isLong(a)) - Number(isLong(b)))
    .map((text) => (text.length > VALUE_LENGTH ? `${text.slice(0, VALUE_LENGTH).toWellFormed()}…` : text))
    .join(' · ')
    .replace(/[\n\r\t ]+/g, ' ');
}
