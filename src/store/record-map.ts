/** A map by kind and key. It joins no strings: the engine would have to copy and hash each joined one anew. */
export class RecordMap<T> {
  private readonly kinds = new Map<string, Map<string, T>>();

  get(kind: string, key: string): T | undefined {
    return this.kinds.get(kind)?.get(key);
  }

  set(kind: string, key: string, item: T): void {
    const items = this.kinds.get(kind);
    if (items) items.set(key, item);
    else this.kinds.set(kind, new Map<string, T>().set(key, item));
  }

  delete(kind: string, key: string): void {
    this.kinds.get(kind)?.delete(key);
  }

  values(): T[] {
    const all: T[] = [];
    for (const items of this.kinds.values()) for (const item of items.values()) all.push(item);
    return all;
  }
}
