/** A copy that keeps the class, and the hidden properties that a framework sets. */
export function copyWith<T extends object>(original: T, changes: object): T {
  const properties = { ...Object.getOwnPropertyDescriptors(original), ...Object.getOwnPropertyDescriptors(changes) };
  return Object.create(Object.getPrototypeOf(original), properties);
}
