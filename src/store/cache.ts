const GENERATION_SIZE = 8 * 1024 * 1024;
const ENTRY_OVERHEAD = 256;

/**
 * Recently used records, bounded by their size as JSON. It keeps two generations and drops the older one whole, so a
 * hit costs one look-up. It proves nothing: each store checks with its database that what it used was current.
 */
export class RecordCache<T extends { readonly size: number }> {
  private young = new Map<string, T>();
  private old = new Map<string, T>();
  private youngSize = 0;

  get(id: string): T | undefined {
    const recent = this.young.get(id);
    if (recent) return recent;
    const older = this.old.get(id);
    if (older) this.set(id, older);
    return older;
  }

  set(id: string, record: T): void {
    if (record.size > GENERATION_SIZE) {
      this.delete(id);
      return;
    }
    this.youngSize += record.size - (this.young.get(id)?.size ?? -ENTRY_OVERHEAD);
    this.young.set(id, record);
    if (this.youngSize < GENERATION_SIZE) return;
    this.old = this.young;
    this.young = new Map();
    this.youngSize = 0;
  }

  delete(id: string): void {
    this.young.delete(id);
    this.old.delete(id);
  }

  clear(): void {
    this.young.clear();
    this.old.clear();
    this.youngSize = 0;
  }
}
