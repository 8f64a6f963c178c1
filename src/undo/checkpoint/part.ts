// A checkpoint is split by folder into parts, so that a part in which nothing changed is neither read nor written.
import { createHash } from 'node:crypto';
import { constants } from 'node:fs';
import type { Ownership } from '../../tools/files/pinned.js';
import { CHANGED, GID, MODE, NUMBERS, prefixOf, SIZE, UID } from './stats.js';

const PARTS = 256;

/** FNV-1a, since loading `node:zlib` for its CRC would slow each hook process. */
export function partOf(folder: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < folder.length; at++) hash = Math.imul(hash ^ folder.charCodeAt(at), 0x01000193);
  return (hash >>> 0) % PARTS;
}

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

const TYPES = new Map<number, Scanned['type']>([
  [constants.S_IFREG, 'file'],
  [constants.S_IFDIR, 'folder'],
  [constants.S_IFLNK, 'link'],
]);

/** Undefined for a pipe, a socket, a device, or nothing. */
export const typeOf = (mode: number): Scanned['type'] | undefined => TYPES.get(mode & constants.S_IFMT);

/** The folders that one scan found in one part. An entry whose mode has no type is not in the checkpoint. */
export class Part {
  readonly sizes: number[] = [];
  readonly #folders: [folder: string, names: string, numbers: Float64Array][] = [];
  /** Fed during the scan, while other threads still have work. */
  readonly #hash = createHash('sha256');
  #settled = true;

  constructor(private readonly scannedAt: number) {}

  add(folder: string, names: string, numbers: Float64Array): void {
    this.#folders.push([folder, names, numbers]);
    this.#hash.update(`\0${folder}\0${names}\0`).update(numbers);
    for (let at = 0; at < numbers.length; at += NUMBERS) {
      this.sizes.push(numbers[at + SIZE] as number);
      this.#settled &&= isSettled(numbers[at + CHANGED] as number, this.scannedAt);
    }
  }

  /** Equal for two scans only if nothing in the part changed. Undefined where that cannot be told. Call it once. */
  digest(largest: number): string | undefined {
    if (!this.#settled) return undefined;
    const tooLarge = this.sizes.reduce((count, size) => count + Number(size > largest), 0);
    return this.#hash.update(String(tooLarge)).digest('base64');
  }

  entries(): Scanned[] {
    return this.#folders.flatMap(([folder, names, all]) =>
      names.split('/').flatMap((name, index) => {
        const numbers = all.subarray(index * NUMBERS, (index + 1) * NUMBERS);
        const {
          [MODE]: mode = 0,
          [UID]: uid = 0,
          [GID]: gid = 0,
          [SIZE]: bytes = 0,
          [CHANGED]: changedAt = 0,
        } = numbers;
        const type = typeOf(mode);
        const found = { stamp: numbers.join(' '), settled: isSettled(changedAt, this.scannedAt) };
        return type ? { path: prefixOf(folder) + name, type, mode: mode & 0o7777, uid, gid, bytes, ...found } : [];
      }),
    );
  }
}
