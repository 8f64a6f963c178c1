// biome-ignore lint/suspicious/noExplicitAny: a parser's JSON, of hundreds of shapes, of which a few fields are read
export type Node = Record<string, any>;

/** The common table expressions that a name may stand for at some place in a statement. */
export interface CteScope {
  has(name: string): boolean;
}

export const NO_SCOPE: CteScope = { has: () => false };

export const isNode = (value: unknown): value is Node => typeof value === 'object' && value !== null;
export const typeOf = (node: Node): string => Object.keys(node)[0] ?? '';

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

export function contains(node: Node, key: string): boolean {
  return Boolean(node[key]) || Object.values(node).some((child) => isNode(child) && contains(child, key));
}

const LAYOUT = /location$|^span$|list_(start|end)$|^quoted$/;
const shapeOf = (node: unknown): string =>
  JSON.stringify(node ?? null, (key, value) => (LAYOUT.test(key) ? undefined : value)).toLowerCase();

/** One parser's expression, as far as `restricts` needs to know it. */
export type Condition =
  | { readonly all: readonly Node[] }
  | { readonly any: readonly Node[] }
  | { readonly namesColumn: boolean; readonly sides?: readonly [unknown, unknown]; readonly likePattern?: unknown };

/** Whether a condition picks rows by their content. `1 = 1`, `id = id`, `name LIKE '%'` and `id = 1 OR true` do not. */
export function restricts(node: Node | null | undefined, describe: (node: Node) => Condition): boolean {
  if (!node) return false;
  const condition = describe(node);
  if ('all' in condition) return condition.all.some((part) => restricts(part, describe));
  if ('any' in condition) return condition.any.every((part) => restricts(part, describe));
  const { namesColumn, sides, likePattern } = condition;
  if (!namesColumn || (typeof likePattern === 'string' && /^%+$/.test(likePattern))) return false;
  return !sides || shapeOf(sides[0]) !== shapeOf(sides[1]);
}

export const wordSet = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));
