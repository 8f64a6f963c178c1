import { isQuantityName } from '../../labels/fields.js';
import type { Value } from './values.js';

const TOKEN = /[$:?@]\w+|\d[\w.]*|[\p{L}_][\p{L}\w$.]*|->>?|<>|[<>!]=|[(),=<>;+*/-]/gu;
const CHANGES_ROWS = /\b(?:insert|update|delete|merge|replace|call|exec)\b/i;
/** A condition or an assignment starts after one of these. */
const STARTS = /^(?:where|set|and|or|on|when|having|select|update|returning|;)$/;
const COMPARES = /^(?:[=<>]|<>|[<>!]=|in|not|between|is)$/;
/** With one of these, a number picks other rows than its own. */
const WIDENS = /^(?:[<>]|<>|[<>!]=|not|between)$/;
/** A number after one of these is a size. */
const SIZING = /^(?:limit|offset|top|first|interval|varchar|char|decimal|numeric)$/;

/** The columns that `INSERT INTO t (a, b) VALUES` lists, where `end` is the position of `VALUES`. */
function columnsBefore(tokens: readonly string[], end: number): string[] {
  if (tokens[end - 1] !== ')') return [];
  let start = end - 2;
  while (start > 0 && tokens[start] !== '(' && tokens[start] !== ')') start--;
  return tokens.slice(start + 1, end - 1).filter((token) => token !== ',');
}

/**
 * The numbers in a statement that changes rows. Each is an `id` unless its column names a quantity, so a number that
 * is written in an odd way is still one. An id that bounds a range is given with its comparison: a user who named 12
 * did not name `id > 12`.
 */
export function numbersInStatement(statement: Value): Value[] {
  const literals = new Set(statement.reading?.literals);
  // Only what the parser took for a string is left out: dialects differ on where one ends.
  const text = statement.text.replace(/'((?:[^']|'')*)'/g, (whole, inner: string) =>
    literals.has(inner.replaceAll("''", "'")) ? ' ' : whole,
  );
  if (!CHANGES_ROWS.test(text)) return [];
  const tokens = text.match(TOKEN) ?? [];
  const numbers: Value[] = [];
  let name = '';
  let widening: string | undefined;
  let row: { columns: string[]; depth: number; position: number } | undefined;
  for (const [index, token] of tokens.entries()) {
    const word = token.toLowerCase();
    if (word === 'values') row = { columns: columnsBefore(tokens, index), depth: 0, position: 0 };
    else if (row && token === '(') row.position = row.depth++ === 0 ? 0 : row.position;
    else if (row && token === ')') row.depth--;
    else if (row && token === ',') row.position += Number(row.depth === 1);
    else if (/^\d/.test(token)) {
      const column = row && row.depth > 0 ? (row.columns[row.position] ?? '') : name;
      const role = isQuantityName(column) || SIZING.test(name.toLowerCase()) ? 'number' : 'id';
      const [next = '', other = ''] = tokens.slice(index + 1, index + 3);
      const range = widening ? `${name} ${widening} ${token}`.trim() : WIDENS.test(next) && `${token} ${next} ${other}`;
      numbers.push({
        argument: statement.argument,
        text: (role === 'id' && range) || token,
        role,
        trusted: statement.trusted,
      });
    } else {
      if (row?.depth === 0) row = undefined;
      // `age` in `id = age + 1` is not what the number is for.
      const [before = '', after = ''] = [tokens[index - 1], tokens[index + 1]].map((one) => one?.toLowerCase());
      const isColumn = (STARTS.test(before) || before === ',' || before === '(') && COMPARES.test(after);
      const joinsRange = word === 'and' && tokens[index - 2]?.toLowerCase() === 'between';
      if (WIDENS.test(word)) widening = token;
      else if ((STARTS.test(word) && !joinsRange) || word === 'then') widening = undefined;
      if (isColumn || SIZING.test(word)) name = token;
      else if ((STARTS.test(word) && !joinsRange) || (token === ')' && COMPARES.test(after))) name = '';
    }
  }
  return numbers;
}
