/** Whether `path` is, or lies below, what a split dot path such as `items.*.id` names. `*` is any one key or index. */
export function pathStartsWith(pattern: readonly string[], path: readonly string[]): boolean {
  return pattern.length <= path.length && pattern.every((part, index) => part === '*' || part === path[index]);
}

/** The values at a split dot path: one for each item under a `*`, and undefined for each that is missing. */
export function valuesAt(value: unknown, path: readonly string[]): unknown[] {
  const step = (parent: unknown, key: string): unknown[] => {
    if (typeof parent !== 'object' || parent === null) return [undefined];
    if (key === '*') return Object.values(parent);
    return [Object.prototype.propertyIsEnumerable.call(parent, key) ? Reflect.get(parent, key) : undefined];
  };
  return path.reduce((found, key) => found.flatMap((parent) => step(parent, key)), [value]);
}
