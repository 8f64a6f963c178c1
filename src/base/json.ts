export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Visits each scalar in a JSON value with its path. The path is reused: copy it to keep it. */
export function forEachLeaf(
  value: unknown,
  visit: (leaf: unknown, path: readonly string[]) => void,
  path: string[] = [],
): void {
  if (typeof value !== 'object' || value === null) {
    visit(value, path);
    return;
  }
  for (const key of Object.keys(value)) {
    path.push(key);
    forEachLeaf((value as Record<string, unknown>)[key], visit, path);
    path.pop();
  }
}

/** A deep copy of the lists and plain objects in a value. Several times quicker than `structuredClone`, which copies strings too. */
export function copyJson<T>(value: T): T {
  if (Array.isArray(value)) return value.map(copyJson) as T;
  if (!isRecord(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
  const copy: Record<string, unknown> = { ...value };
  for (const key of Object.keys(copy)) if (typeof copy[key] === 'object') copy[key] = copyJson(copy[key]);
  return copy as T;
}

/** A copy of a JSON value with each string replaced. */
export function mapStrings(
  value: unknown,
  change: (text: string, path: readonly string[]) => unknown,
  path: readonly string[] = [],
): unknown {
  if (typeof value === 'string') return change(value, path);
  if (Array.isArray(value)) return value.map((item, index) => mapStrings(item, change, [...path, String(index)]));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapStrings(item, change, [...path, key])]),
  );
}

/** The object or list that a text holds as JSON, if it does. */
export function parsedJson(text: string, parse: (json: string) => unknown = JSON.parse): unknown {
  try {
    return /^\s*[[{]/.test(text) ? parse(text) : undefined;
  } catch {
    return undefined;
  }
}
