import { RecordMap } from './record-map.js';

const GENERATION_SIZE = 8 * 1024 * 1024;
const ENTRY_OVERHEAD = 256;

/**
 * Recently used records, bounded by their size as JSON. It keeps two generations and drops the older one whole, so a
 * hit moves nothing. It proves nothing: each store checks with its database that what it used was current.
 */
export class RecordCache<T extends { readonly size: number }> {
  private young = new Map<string, RecordMap<T>>();
  private old = new Map<string, RecordMap<T>>();
  private youngSize = 0;

  get(tenant: string, kind: string, key: string): T | undefined {
    const recent = this.young.get(tenant)?.get(kind, key);
    if (recent) return recent;
    const older = this.old.get(tenant)?.get(kind, key);
    if (older) this.set(tenant, kind, key, older);
    return older;
  }

  set(tenant: string, kind: string, key: string, record: T): void {
    let records = this.young.get(tenant);
    if (record.size > GENERATION_SIZE) {
      records?.delete(kind, key);
      this.old.get(tenant)?.delete(kind, key);
      return;
    }
    if (!records) {
      records = new RecordMap();
      this.young.set(tenant, records);
    }
    this.youngSize += record.size - (records.get(kind, key)?.size ?? -ENTRY_OVERHEAD - key.length);
    records.set(kind, key, record);
    if (this.youngSize < GENERATION_SIZE) return;
    this.old = this.young;
    this.young = new Map();
    this.youngSize = 0;
  }

  clear(): void {
    this.young.clear();
    this.old.clear();
    this.youngSize = 0;
  }
}
