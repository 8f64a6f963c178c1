import { createHash } from 'node:crypto';
import { closeSync, readSync, writeFileSync } from 'node:fs';
import { setImmediate as letOthersRun } from 'node:timers/promises';
import { openFile } from '../tools/files/pinned.js';

const CHUNK_BYTES = 1024 * 1024;

/** The SHA-256 of a file, read in pieces and copied to the descriptor `copy` on the way. */
export async function hashFile(real: string, copy?: number): Promise<string> {
  const { fd, stats } = openFile(real);
  try {
    const hash = createHash('sha256');
    const buffer = Buffer.allocUnsafe(Math.min(stats.size, CHUNK_BYTES));
    // Stops at the size that it had when opened, so that a growing log cannot keep the read from ending.
    for (let left = stats.size; left > 0; ) {
      const chunk = buffer.subarray(0, readSync(fd, buffer, 0, Math.min(left, buffer.length), null));
      if (chunk.length === 0) break;
      hash.update(chunk);
      if (copy !== undefined) writeFileSync(copy, chunk);
      left -= chunk.length;
      if (left > 0) await letOthersRun();
    }
    return hash.digest('hex');
  } finally {
    closeSync(fd);
  }
}

const LANES = 16;
const ITEMS_PER_SLICE = 200;

/** Runs `action` on each item, several at a time so that their flushes overlap. Nothing still runs when it settles. */
export async function forEachOverlapped<T>(items: readonly T[], action: (item: T) => Promise<unknown>): Promise<void> {
  const failures: unknown[] = [];
  let next = 0;
  const lane = async () => {
    while (next < items.length && failures.length === 0) {
      await action(items[next++] as T).catch((error) => failures.push(error));
      if (next % ITEMS_PER_SLICE === 0) await letOthersRun();
    }
  };
  await Promise.all(items.slice(0, LANES).map(lane));
  if (failures.length > 0) throw failures[0];
}
