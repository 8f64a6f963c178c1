// A checkpoint is split by folder into parts, so that a part in which nothing changed is neither read nor written.
import { createHash } from 'node:crypto';
import { constants, type Stats } from 'node:fs';
import { crc32 } from 'node:zlib';
import type { Ownership } from '../../tools/files/pinned.js';

const PARTS = 256;
const NUMBERS = 7;

export const partOf = (folder: string): number => crc32(folder) % PARTS;

/** A file can change again within one tick of its disk's clock and keep its times. Some disks tick in seconds. */
export const isSettled = (changedAt: number, scannedAt: number): boolean =>
  scannedAt - changedAt > (changedAt % 1000 === 0 ? 2000 : 20);

export interface Scanned extends Ownership {
  readonly path: string;
  readonly type: 'file' | 'folder' | 'link';
  readonly bytes: number;
  /** Changes whenever the entry does, provided that it is settled. */
  readonly stamp: string;
  readonly settled: boolean;
}

const typeOf = (mode: number): Scanned['type'] => {
  const format = mode & constants.S_IFMT;
  return format === constants.S_IFREG ? 'file' : format === constants.S_IFDIR ? 'folder' : 'link';
};

/** The entries that one scan found in one part, as plain numbers: 50,000 `Stats` objects would be slow to keep. */
export class Part {
  readonly sizes: number[] = [];
  readonly #paths: string[] = [];
  readonly #numbers: number[] = [];
  #names = '';
  #settled = true;

  constructor(private readonly scannedAt: number) {}

  enter(folder: string, names: string): void {
    this.#names += `${folder}\0${names}\0`;
  }

  add(path: string, stats: Stats): void {
    const { mode, uid, gid, ino, size, mtimeMs, ctimeMs } = stats;
    this.#paths.push(path);
    // A folder's size and times follow its entries, which are in another part.
    if (stats.isDirectory()) this.#numbers.push(mode, uid, gid, ino, 0, 0, 0);
    else {
      this.#numbers.push(mode, uid, gid, ino, size, mtimeMs, ctimeMs);
      this.sizes.push(size);
      this.#settled &&= isSettled(ctimeMs, this.scannedAt);
    }
  }

  /** Equal for two scans only if nothing in the part changed. Undefined where that cannot be told. */
  digest(largest: number): string | undefined {
    if (!this.#settled) return undefined;
    const tooLarge = this.sizes.reduce((count, size) => count + Number(size > largest), 0);
    return createHash('sha256')
      .update(`${tooLarge} ${this.#names}`)
      .update(new Float64Array(this.#numbers))
      .digest('base64');
  }

  entries(): Scanned[] {
    return this.#paths.map((path, index) => {
      const numbers = this.#numbers.slice(index * NUMBERS, (index + 1) * NUMBERS);
      const [mode = 0, uid = 0, gid = 0, , bytes = 0, , changedAt = 0] = numbers;
      const settled = isSettled(changedAt, this.scannedAt);
      return { path, type: typeOf(mode), mode: mode & 0o7777, uid, gid, bytes, stamp: numbers.join(' '), settled };
    });
  }
}
