// What the syntax tree of a SQLite or MySQL statement says.
import type { Facts } from './facts.js';
import type { LooseDialect } from './tokens.js';
import {
  type Condition,
  type CteScope,
  columnTest,
  enterWith,
  hasOnly,
  isNode,
  NO_SCOPE,
  type Node,
  qualified,
  restricts,
  spoken,
  typeOf,
  wordSet,
} from './tree.js';

const ORDINARY = wordSet(`
  Query Insert Update Delete CreateTable CreateView CreateIndex CreateDatabase CreateSchema CreateSequence AlterTable
  AlterView`);
const OPERATORS: Readonly<Record<string, string>> = { Gt: '>', GtEq: '>=', Lt: '<', LtEq: '<=', NotEq: '<>' };

const nameOf = (parts: readonly Node[] = []): string => qualified(parts.map((part) => part.Identifier.value));

/** Fields in which an `Identifier` is not a column, but a function, a table, a type or a collation. */
const OTHER_NAMES = wordSet('name data_type collation');
const hasColumn = (node: Node): boolean =>
  Boolean(node.Identifier ?? node.CompoundIdentifier ?? node.Wildcard) ||
  Object.entries(node).some(([key, child]) => !OTHER_NAMES.has(key) && isNode(child) && hasColumn(child));

function operandOf({ Identifier: name, CompoundIdentifier: path, Value: constant, UnaryOp: signed }: Node = {}) {
  const negated = signed?.op === 'Minus' ? signed.expr.Value?.value.Number : undefined;
  return {
    column: (name ?? path?.at(-1))?.value,
    value: negated ? -negated[0] : (constant?.value.Number?.[0] ?? constant?.value.SingleQuotedString),
  };
}

/** The condition of `id IN (SELECT id FROM t WHERE …)`, where `t` is the table that is changed. */
function ownSelection({ expr, target: { Subquery: query } }: Node, table: string): Condition | undefined {
  const select = query?.body.Select;
  const { column } = operandOf(expr);
  if (!select || column === undefined || select.from.length !== 1) return undefined;
  const [{ relation, joins }] = select.from;
  const [first] = select.projection;
  const selectsItself =
    nameOf(relation.Table?.name.slice(-1)) === table &&
    joins.length === 0 &&
    hasOnly(query, 'body order_by') &&
    hasOnly(select, 'select_token distinct projection from selection group_by') &&
    !select.group_by.Expressions?.[0].length &&
    operandOf(first?.UnnamedExpr ?? first?.ExprWithAlias?.expr).column === column;
  return selectsItself ? { all: [select.selection] } : undefined;
}

function describeCondition(node: Node, table: string): Condition {
  const { BinaryOp: binary, UnaryOp: unary, In: member, Between: range, Like: like, IsNotNull: present } = node;
  if (binary?.op === 'And') return { all: [binary.left, binary.right] };
  if (binary?.op === 'Or' || binary?.op === 'Xor') return { any: [binary.left, binary.right] };
  if (unary?.op === 'Not') return { all: [unary.expr] };
  if (/^(Nested|Is(Not)?(True|False))$/.test(typeOf(node))) return { all: Object.values(node) };
  const selection = member && ownSelection(member, table);
  if (selection) return selection;
  const namesColumn = hasColumn(node);
  const { column } = operandOf(present);
  if (column) return { namesColumn, tests: [{ column, operator: 'IS NOT NULL' }] };
  const against = (operator: string, value: Node) =>
    columnTest(operator, operandOf((range ?? member).expr), operandOf(value));
  if (range && !range.negated) return { namesColumn, tests: [against('>=', range.low), against('<=', range.high)] };
  if (member?.negated && member.target.List?.length > 0)
    return { namesColumn, tests: member.target.List.map((value: Node) => against('<>', value)) };
  if (like) return { namesColumn, sides: [like.expr, like.pattern], likePattern: operandOf(like.pattern).value };
  if (node.IsNotDistinctFrom) return { namesColumn, sides: node.IsNotDistinctFrom };
  if (!binary) return { namesColumn };
  const sides = [binary.left, binary.right] as const;
  return { namesColumn, sides, tests: [columnTest(OPERATORS[binary.op] ?? '', ...sides.map(operandOf))] };
}

/** In MySQL's `KEY (title(20))`, the number is how much of the column is indexed. */
function isColumnPrefix({ expr }: Node): boolean {
  const args = expr?.Function?.args.List?.args;
  return args?.length === 1 && args[0].Unnamed?.Expr?.Value?.value.Number !== undefined;
}

export function walkTree(statement: Node, dialect: LooseDialect, facts: Facts): void {
  function noteTable(name: string, scope = NO_SCOPE): void {
    if (name !== '' && name !== 'dual' && !scope.has(name)) facts.tables.add(name);
  }

  /** The table that a statement changes is never a common table expression. */
  function noteChange(verb: string, { selection }: Node, { relation }: Node): void {
    const name = relation.Table?.name;
    noteTable(nameOf(name));
    if (!restricts(selection, (part) => describeCondition(part, nameOf(name?.slice(-1))))) {
      facts.note('unconditional', verb);
    }
  }

  function visit(key: string, node: Node, scope: CteScope): void {
    if (key === 'Insert' || key === 'Update' || key === 'Delete') facts.raise('write');
    if (key === 'Merge') facts.note('opaque', 'MERGE');
    else if (key === 'Update' && node.table) noteChange('UPDATE', node, node.table);
    else if (key === 'Delete' && node.from) noteChange('DELETE', node, node.from[typeOf(node.from)][0]);
    // `CURRENT_DATE` and its like have no brackets, and are built in.
    else if (key === 'Function' && node.args !== 'None') facts.functions.add(nameOf(node.name));
    else if (key === 'Table' && node.args) facts.functions.add(nameOf(node.name));
    else if (key === 'Table' && node.name) noteTable(nameOf(node.name), scope);
    else if (key === 'Table') noteTable(qualified([node.schema_name?.value, node.table_name?.value]), scope);
    else if (key === 'TableName' || key === 'foreign_table') noteTable(nameOf(node as Node[]));
    else if (key === 'CreateIndex') noteTable(nameOf(node.table_name));
    else if (/^(Create|Alter)(Table|View)$/.test(key)) noteTable(nameOf(node.name));
    else if (key === 'RenameTable') noteTable(nameOf(node.table_name[typeOf(node.table_name)]));
    else if (key === 'like') noteTable(nameOf(node[typeOf(node)].name));
  }

  function walk(node: Node, outer: CteScope): void {
    const scope = node.with?.cte_tables ? enter(node.with, outer) : outer;
    for (const key in node) {
      const child = node[key];
      if (!isNode(child) || key === 'span' || child.cte_tables) continue;
      if (key === 'column' && dialect === 'mysql' && isColumnPrefix(child)) continue;
      visit(key, child, scope);
      walk(child, scope);
    }
  }

  function enter(clause: Node, outer: CteScope): CteScope {
    const members = clause.cte_tables.map(({ alias, query }: Node) => [alias.name.value.toLowerCase(), query]);
    return enterWith(members, clause.recursive, outer, walk);
  }

  const type = typeOf(statement);
  if (!ORDINARY.has(type)) facts.note('opaque', spoken(type));
  else if (type !== 'Query') facts.raise('write');
  walk(statement, NO_SCOPE);
}
