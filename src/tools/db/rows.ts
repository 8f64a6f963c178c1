import type { Caps, Result } from './types.js';

/** An index that only the gate's store has. It identifies the store under any host name, link or copy. */
export const STORE_MARK = { table: 'audit_log', index: 'audit_by_category' };
export const OWN_STORE = "`db.database` reaches the gate's own store, which no tool may touch.";

function plainValue(value: unknown): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return Buffer.isBuffer(value) ? `\\x${value.toString('hex')}` : value;
}

/** A join may give two columns one name; the later ones become `id_2`, `id_3`. */
function distinct(columns: readonly string[]): string[] {
  const taken = new Set<string>();
  for (const column of columns) {
    let name = column;
    for (let copy = 2; taken.has(name); copy++) name = `${column}_${copy}`;
    taken.add(name);
  }
  return [...taken];
}

/** Keeps rows, as JSON objects, until a cap is reached. */
export class RowCollector {
  readonly #rows: Record<string, unknown>[] = [];
  #names: string[] | undefined;
  #bytes = 0;
  #full = false;

  constructor(private readonly caps: Caps) {}

  /** Gives false once no more rows are wanted. */
  add(values: readonly unknown[], columns: readonly { name: string }[]): boolean {
    if (this.#full) return false;
    this.#names ??= distinct(columns.map(({ name }) => name));
    const row = Object.fromEntries(this.#names.map((name, index) => [name, plainValue(values[index])]));
    this.#bytes += Buffer.byteLength(JSON.stringify(row));
    this.#full = this.#rows.length >= this.caps.maxRows || this.#bytes > this.caps.maxBytes;
    if (!this.#full) this.#rows.push(row);
    return !this.#full;
  }

  result(cut = this.#full): Result {
    return cut ? { rows: this.#rows, truncated: true } : { rows: this.#rows };
  }
}
