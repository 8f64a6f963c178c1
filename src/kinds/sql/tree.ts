// biome-ignore lint/suspicious/noExplicitAny: a parser's JSON, of hundreds of shapes, of which a few fields are read
export type Node = Record<string, any>;

/** The common table expressions that a name may stand for at some place in a statement. */
export interface CteScope {
  has(name: string): boolean;
}

export const NO_SCOPE: CteScope = { has: () => false };

export const isNode = (value: unknown): value is Node => typeof value === 'object' && value !== null;
export const typeOf = (node: Node): string => Object.keys(node)[0] ?? '';

/** A node's type as SQL spells it: `AlterRoleStmt` is `ALTER ROLE`. */
export const spoken = (type: string): string =>
  type
    .replace(/Stmt$|^OBJECT_/, '')
    .replace(/(?<=[a-z])(?=[A-Z])|_/g, ' ')
    .toUpperCase();

export const qualified = (parts: readonly (string | null | undefined)[]): string =>
  parts.filter(Boolean).join('.').toLowerCase();

/**
 * Walks the members of a WITH clause, and gives the scope of the statement that it belongs to. Unless the clause is
 * recursive a member sees only earlier ones: in `WITH t AS (SELECT * FROM t)` the inner `t` is a real table.
 */
export function enterWith(
  members: readonly (readonly [name: string, body: Node])[],
  recursive: boolean,
  outer: CteScope,
  walk: (body: Node, scope: CteScope) => void,
): CteScope {
  const names = new Set(recursive ? members.map(([name]) => name) : []);
  const scope: CteScope = { has: (name) => names.has(name) || outer.has(name) };
  for (const [name, body] of members) {
    walk(body, scope);
    names.add(name);
  }
  return scope;
}

const LAYOUT = /location$|^span$|list_(start|end)$|^quote_style$/;
const shapeOf = (node: unknown): string =>
  JSON.stringify(node ?? null, (key, value) => (LAYOUT.test(key) ? undefined : value)).toLowerCase();

/** One parser's expression, as far as `restricts` needs to know it. */
export type Condition =
  | { readonly all: readonly Node[] }
  | { readonly any: readonly Node[] }
  | {
      readonly namesColumn: boolean;
      readonly sides?: readonly [unknown, unknown];
      readonly likePattern?: unknown;
      /** A row must pass each, as it must both ends of a `BETWEEN`. */
      readonly tests?: readonly (ColumnTest | undefined)[];
    };

/** A column that is compared with a constant. `IS NOT NULL` has no value. */
export interface ColumnTest {
  readonly column: string;
  readonly operator: string;
  readonly value?: number | string;
}

/** Columns that every row has a value in: `id`, `nid` and `userId`, but not `paid` or `valid`. */
const ALWAYS_SET = /^(pk|key|created(_?at|_on)?)$|(?<!pa|val|vo|gr)id$/i;
const MIRRORED: Readonly<Record<string, string>> = { '<': '>', '<=': '>=', '>': '<', '>=': '<=' };

/** The test in `left operator right`, where each side is a column's name, a constant or neither. */
export function columnTest(operator: string, ...[left, right]: { column?: string; value?: number | string }[]) {
  if (left?.column && right?.value !== undefined) return { column: left.column, operator, value: right.value };
  if (!right?.column || left?.value === undefined) return undefined;
  return { column: right.column, operator: MIRRORED[operator] ?? operator, value: left.value };
}

/** `id IS NOT NULL`, `id > 0` and `id <> ''` are how people get past a client that demands a condition. */
function holdsForEveryRow({ column, operator, value }: ColumnTest): boolean {
  if (!ALWAYS_SET.test(column)) return false;
  if (operator === 'IS NOT NULL') return true;
  const number = /^[0-]*$/.test(String(value)) ? 0 : Number(value);
  if (operator === '<' || operator === '<=') return number >= 99_999;
  return operator === '>=' ? number <= 1 : /^(>|<>|!=)$/.test(operator) && number <= 0;
}

/** Whether a subquery has no other clauses than these, so that its condition alone decides which rows it gives. */
export const hasOnly = (select: Node, clauses: string): boolean =>
  Object.entries(select).every(([key, value]) => !isNode(value) || value.length === 0 || wordSet(clauses).has(key));

/** Whether a condition picks rows by their content. `1 = 1`, `id = id`, `name LIKE '%'`, `id > 0` and `id = 1 OR true` do not. */
export function restricts(node: Node | null | undefined, describe: (node: Node) => Condition): boolean {
  if (!node) return false;
  const condition = describe(node);
  if ('all' in condition) return condition.all.some((part) => restricts(part, describe));
  if ('any' in condition) return condition.any.every((part) => restricts(part, describe));
  const { namesColumn, sides, likePattern, tests } = condition;
  if (tests?.every((test) => test && holdsForEveryRow(test))) return false;
  if (!namesColumn || (typeof likePattern === 'string' && /^%+$/.test(likePattern))) return false;
  return !sides || shapeOf(sides[0]) !== shapeOf(sides[1]);
}

export const wordSet = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));
