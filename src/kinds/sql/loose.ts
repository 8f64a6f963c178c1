import { Dialect, init, parse } from '@polyglot-sql/sdk';
import { messageOf } from '../../base/errors.js';
import { explained, headOf, readCommand } from './commands.js';
import { Facts, type Walker } from './facts.js';
import { type LooseDialect, render, splitStatements, type Token, tokenize } from './tokens.js';
import {
  type Condition,
  type CteScope,
  columnTest,
  contains,
  enterWith,
  hasOnly,
  isNode,
  NO_SCOPE,
  type Node,
  qualified,
  restricts,
  typeOf,
  wordSet,
} from './tree.js';

const DIALECTS = { sqlite: Dialect.SQLite, mysql: Dialect.MySQL };
const QUERIES = wordSet('select union intersect except subquery paren values');
const CHANGES = wordSet('insert update delete merge next_value_for');
const SET_OPERATORS = wordSet('UNION INTERSECT EXCEPT');
const OPERATORS: Readonly<Record<string, string>> = { gt: '>', gte: '>=', lt: '<', lte: '<=', neq: '<>' };
const MAX_EXPRESSION_TOKENS = 8000;
const MAX_SET_OPERATORS = 500;

function describeCondition(node: Node, table: string): Condition {
  const type = typeOf(node);
  const body = node[type] ?? {};
  if (type === 'and') return { all: [body.left, body.right] };
  if (type === 'or' || type === 'xor') return { any: [body.left ?? body.this, body.right ?? body.expression] };
  if (type === 'not' && body.this.in)
    return describeCondition({ in: { ...body.this.in, not: !body.this.in.not } }, table);
  if (/^(paren|not|is_true|is_false)$/.test(type)) return { all: [body.this] };
  if (type === 'in' && selectsItself(body, table)) return { all: [body.query.select.where_clause?.this] };
  const namesColumn = contains(node, 'column');
  const column = type === 'is_null' && body.not && operandOf(body.this).column;
  if (column) return { namesColumn, tests: [{ column, operator: 'IS NOT NULL' }] };
  const against = (operator: string, value: Node) => columnTest(operator, operandOf(body.this), operandOf(value));
  if (type === 'between' && !body.not)
    return { namesColumn, tests: [against('>=', body.low), against('<=', body.high)] };
  if (type === 'in' && body.not && body.expressions.length > 0)
    return { namesColumn, tests: body.expressions.map((value: Node) => against('<>', value)) };
  if (!body.left) return { namesColumn };
  const likePattern = type === 'like' ? body.right?.literal?.value : undefined;
  const sides = [body.left, body.right] as const;
  return { namesColumn, sides, likePattern, tests: [columnTest(OPERATORS[type] ?? type, ...sides.map(operandOf))] };
}

/** `id IN (SELECT id FROM t)`, where `t` is the table that is changed. */
function selectsItself({ this: left, query }: Node, table: string): boolean {
  const select = query?.select;
  const { column } = operandOf(left);
  const [source, ...others] = select?.from?.expressions ?? [];
  return (
    column !== undefined &&
    source?.table?.name.name.toLowerCase() === table &&
    others.length === 0 &&
    hasOnly(select, 'expressions from where_clause order_by') &&
    operandOf(select.expressions[0]).column === column
  );
}

const operandOf = ({ column, literal, neg }: Node = {}) => ({
  column: column?.name.name,
  value: neg?.this.literal ? -neg.this.literal.value : literal?.value,
});

/** A table reference is the one node that has both a `schema` field and an identifier for a name. */
const isTable = (node: Node): boolean => 'schema' in node && typeof node.name?.name === 'string';

function walkTree(statement: Node, facts: Facts): void {
  function noteTable(name: string, scope: CteScope): void {
    if (name !== 'dual' && !scope.has(name)) facts.tables.add(name);
  }

  function visit(key: string, node: Node, scope: CteScope): void {
    if (key === 'function' || key === 'aggregate_function') {
      if (typeof node.name === 'string') facts.functions.add(node.name.toLowerCase());
    } else if (key === 'method_call')
      facts.functions.add(qualified([node.this?.column?.name.name ?? '?', node.method?.name]));
    else if (key === 'raw' || key === 'command') facts.note('unparsed', 'a part of it is not understood');
    else if (key === 'in' && node.is_field) {
      const column = node.expressions[0]?.column;
      if (column) noteTable(qualified([column.table?.name, column.name.name]), scope);
    } else if (CHANGES.has(key) && (key === 'next_value_for' || node.table)) {
      facts.raise('write');
      if (node.table && isTable(node.table)) noteTable(tableName(node.table), NO_SCOPE);
      const describe = (part: Node): Condition => describeCondition(part, node.table.name?.name?.toLowerCase() ?? '');
      if (/update|delete/.test(key) && !restricts(node.where_clause?.this, describe)) {
        facts.note('unconditional', key.toUpperCase());
      }
    }
  }

  function walk(node: Node, outer: CteScope): void {
    const scope = node.with?.ctes ? enter(node.with, outer) : outer;
    if (isTable(node)) noteTable(tableName(node), scope);
    for (const key in node) {
      const child = node[key];
      if (!isNode(child) || key === 'span' || (key === 'with' && child.ctes)) continue;
      visit(key, child, scope);
      walk(child, scope);
    }
  }

  function enter(clause: Node, outer: CteScope): CteScope {
    const members = clause.ctes.map((member: Node) => [member.alias.name.toLowerCase(), member.this]);
    return enterWith(members, clause.recursive === true, outer, walk);
  }

  if (!QUERIES.has(typeOf(statement))) facts.raise('write');
  walk(statement, NO_SCOPE);
}

const tableName = (table: Node): string => qualified([table.schema?.name, table.name.name]);

/** The parser's stack must never overflow: that would leave its memory in an unknown state for later calls. */
function checkDepth(statement: readonly Token[]): void {
  const outerRuns: number[] = [];
  let run = 0;
  let setOperators = 0;
  for (const { key } of statement) {
    if (key === ',') run = outerRuns.at(-1) ?? 0;
    else if (key === '(') outerRuns.push(++run);
    else if (key === ')') run = outerRuns.pop() ?? 0;
    else run++;
    if (SET_OPERATORS.has(key)) setOperators++;
    if (run > MAX_EXPRESSION_TOKENS || setOperators > MAX_SET_OPERATORS) throw new Error('it is nested too deeply');
  }
}

const KEEPS_DATA = /^(INDEX|KEY|PRIMARY|FOREIGN|CONSTRAINT|CHECK|DEFAULT|NOT)$/;

/** Clauses that are recognised by a reserved word, so that they count even where the parser does not know their form. */
function noteClauses(statement: readonly Token[], facts: Facts): void {
  const alters = statement[0]?.key === 'ALTER';
  statement.forEach(({ key }, at) => {
    const next = statement[at + 1]?.key ?? '';
    if (key === 'INTO' && /^(OUTFILE|DUMPFILE)$/.test(next)) facts.note('server_files', `INTO ${next}`);
    else if (key === 'INTO' || key === ':=' || (key === 'LOCK' && next === 'IN')) facts.raise('write');
    else if (key === 'FOR' && (next === 'UPDATE' || next === 'SHARE')) facts.raise('write');
    else if (alters && (key === 'DROP' || key === 'TRUNCATE') && !KEEPS_DATA.test(next)) {
      facts.note('data_loss', `ALTER with ${key}`);
    }
  });
}

function walkStatement(statement: readonly Token[], dialect: LooseDialect, facts: Facts): void {
  if (readCommand(statement, facts)) return;
  noteClauses(statement, facts);
  try {
    checkDepth(statement);
    const { ast: first, error } = parse(render(statement, false), DIALECTS[dialect]);
    const ast = first ?? parse(render(statement, true), DIALECTS[dialect]).ast;
    if (!ast) throw new Error(error?.replace(/^Parse error at .*?: /, ''));
    for (const tree of ast) walkTree(tree, facts);
  } catch (error) {
    facts.note('unparsed', messageOf(error));
    if (/^(DELETE|UPDATE)\b/.test(headOf(statement))) facts.raise('destructive');
  }
}

/** Where a value is expected, SQLite takes a double-quoted name that matches no column for a string. */
function noteLiterals(statement: readonly Token[], facts: Facts): void {
  let inValues = false;
  statement.forEach(({ type, text, key }, at) => {
    inValues = key === 'VALUES' || key === 'IN' || (inValues && type !== 'word') || (inValues && key === 'NULL');
    const asValue = (inValues || statement[at - 1]?.key === '=') && statement[at + 1]?.key !== '.';
    if (text !== '' && (type === 'string' || (type === 'name' && asValue))) facts.literals.add(text);
  });
}

/** SQLite and MySQL share a parser. */
export async function looseWalker(dialect: LooseDialect): Promise<Walker> {
  // The parser's CommonJS build, which the hook loads, does not start by itself.
  await init();
  return (text, facts) => {
    const { tokens, conditional } = tokenize(text, dialect);
    if (conditional) facts.note('opaque', '/*! */');
    for (const statement of splitStatements(tokens)) {
      const plan = explained(statement);
      if (plan && !plan.runs) notePlanned(plan.inner, dialect, facts);
      else walkStatement(plan?.inner ?? statement, dialect, facts);
      noteLiterals(statement, facts);
    }
  };
}

/** A statement that is only planned changes nothing, but the planner may call its functions. */
function notePlanned(statement: readonly Token[], dialect: LooseDialect, facts: Facts): void {
  const planned = new Facts();
  walkStatement(statement, dialect, planned);
  for (const table of planned.tables) facts.tables.add(table);
  for (const name of planned.functions) facts.functions.add(name);
  const problem = planned.concerns.get('unparsed');
  if (problem !== undefined) facts.note('unparsed', problem);
}
