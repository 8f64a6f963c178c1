/** Whether `path` is, or lies below, what a split dot path such as `items.*.id` names. `*` is any one key or index. */
export function pathStartsWith(pattern: readonly string[], path: readonly string[]): boolean {
  return pattern.length <= path.length && pattern.every((part, index) => part === '*' || part === path[index]);
}
