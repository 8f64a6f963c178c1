// Bounds what the parser for SQLite and MySQL is given. It takes hundreds of bytes for each token, and never frees them.
import { render, type Token } from './tokens.js';
import { wordSet } from './tree.js';

const MAX_TOKENS = 50_000;
const MAX_BRACKETS = 50;
const MAX_OPERATORS = 500;
/** A join may nest too, and takes more of the stack. */
const OPERATORS_PER_JOIN = 5;
const MAX_SET_OPERATORS = 500;

/** The first items of a list are always parsed, since their values may decide whether a condition picks rows. */
const LEADING_ITEMS = 16;
const CONSTANTS = wordSet('NULL TRUE FALSE');
/** After these a name, and in SQLite even a string, may be a table. */
const BEFORE_TABLES = wordSet('SELECT WITH FROM JOIN TABLE IN VALUES');

const isConstant = (token?: Token): boolean =>
  token?.type === 'value' || token?.type === 'string' || CONSTANTS.has(token?.key ?? '');

/** The tokens with their constants left blank. */
function shapeOf(tokens: readonly Token[]): string {
  let shape = '';
  tokens.forEach((token, at) => {
    const isSign = token.key === '-' && /^[(,]$/.test(tokens[at - 1]?.key ?? ',') && isConstant(tokens[at + 1]);
    if (isConstant(token)) shape += '? ';
    else if (!isSign) shape += `${token.key || JSON.stringify(token.text)} `;
  });
  return shape;
}

/** The item of a list that begins at `start`, with its comma, unless it is the last or may name a table. */
function itemAt(statement: readonly Token[], start: number): Token[] | undefined {
  let depth = 0;
  for (let at = start; at < statement.length; at++) {
    const { key } = statement[at] as Token;
    if (key === ',' && depth === 0) return statement.slice(start, at + 1);
    if (key === '(') depth++;
    if ((key === ')' && --depth < 0) || BEFORE_TABLES.has(key)) return undefined;
  }
  return undefined;
}

/** Leaves out each row of a `VALUES`, and each item of an `IN`, that differs from an earlier one only in its constants. */
export function withoutRepeats(statement: readonly Token[]): Token[] {
  const kept: Token[] = [];
  for (let at = 0; at < statement.length; ) {
    const token = statement[at++] as Token;
    kept.push(token);
    if (token.key !== 'VALUES' && !(token.key === '(' && statement[at - 2]?.key === 'IN')) continue;
    const shapes = new Set<string>();
    for (let count = 1, item = itemAt(statement, at); item; count++, item = itemAt(statement, at)) {
      const shape = shapeOf(item);
      if (!shapes.has(shape)) for (const part of item) kept.push(part);
      if (count > LEADING_ITEMS) shapes.add(shape);
      at += item.length;
    }
  }
  return kept;
}

/** Gives a test for an `INSERT … VALUES` that differs from an earlier one only in the constants of its rows. */
export function repeatedInserts(): (statement: readonly Token[]) => boolean {
  const seen = new Set<string>();
  return (statement) => {
    const at = statement.findLastIndex(({ key }) => BEFORE_TABLES.has(key));
    if (statement[0]?.key !== 'INSERT' || statement[at]?.key !== 'VALUES') return false;
    if (statement.findIndex(({ key }) => BEFORE_TABLES.has(key)) !== at) return false;
    const shape = render(statement.slice(0, at), false) + shapeOf(statement.slice(at));
    const isRepeat = seen.has(shape);
    seen.add(shape);
    return isRepeat;
  };
}

/** Each of these puts what stands before it one level deeper in the tree, as any symbol but a dot does. */
const OPERATORS = wordSet(`
  AND OR XOR NOT IS IN BETWEEN LIKE ILIKE RLIKE REGEXP GLOB MATCH SIMILAR NOTNULL DIV MOD COLLATE AT MEMBER OVERLAPS
  OPERATOR`);
/** These do the same to a query, across its commas. */
const SET_OPERATORS = wordSet('UNION INTERSECT EXCEPT MINUS PIVOT UNPIVOT');

/** The parser's stack must never overflow: every later statement would then fail to parse. */
export function checkSize(statement: readonly Token[]): void {
  if (statement.length > MAX_TOKENS) throw new Error(`it has more than ${MAX_TOKENS} tokens, repeated rows aside`);
  // Of the innermost brackets: the operators since the last comma, the deepest brackets among them, and the deepest item.
  let group = { operators: 0, inner: 0, deepest: 0 };
  const outer: (typeof group)[] = [];
  let setOperators = 0;
  for (const { type, key } of statement) {
    if (key === '(') {
      outer.push(group);
      group = { operators: 0, inner: 0, deepest: 0 };
    } else if (key === ')') {
      const depth = group.deepest + 1;
      group = outer.pop() ?? group;
      group.inner = Math.max(group.inner, depth);
    } else if (key === ',') group.operators = group.inner = 0;
    else if (SET_OPERATORS.has(key)) setOperators++;
    else if (key === 'JOIN') group.operators += OPERATORS_PER_JOIN;
    else if (OPERATORS.has(key) || (type === 'symbol' && key !== '.')) group.operators++;
    group.deepest = Math.max(group.deepest, group.operators + group.inner);
    if (group.deepest > MAX_OPERATORS || setOperators > MAX_SET_OPERATORS || outer.length > MAX_BRACKETS) {
      throw new Error('it is nested too deeply');
    }
  }
}
