// A large workspace is looked at from both ends, as git does it: other threads start with the folders that come last.
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { NUMBERS, prefixOf, statEntries } from './stats.js';

/** With fewer, starting a thread costs more than it saves. */
const ENTRIES_PER_THREAD = 10_000;
const MAX_THREADS = 4;
const [FREE, CLAIMED, DONE] = [0, 1, 2];

/** A folder with the names that it held at the last scan, joined by slashes. */
export type KnownFolder = readonly [folder: string, names: string, count: number];

/** What the threads share. `starts` says where each folder's `numbers` begin. */
export interface Work {
  readonly folders: readonly KnownFolder[];
  readonly starts: readonly number[];
  readonly states: Int32Array;
  readonly numbers: Float64Array;
}

const numbersOf = ({ numbers, starts }: Work, index: number) => numbers.subarray(starts[index], starts[index + 1]);

export function preloadFromEnd(work: Work): void {
  for (const [index, [folder, names]] of [...work.folders.entries()].reverse()) {
    if (Atomics.compareExchange(work.states, index, FREE, CLAIMED) !== FREE) continue;
    statEntries(prefixOf(folder), names.split('/'), numbersOf(work, index));
    Atomics.store(work.states, index, DONE);
  }
}

/** Returns the function that gives a folder's numbers. It never waits for a thread: what is not done yet, it does itself. */
export async function startPreload(folders: readonly KnownFolder[]) {
  const starts = [0];
  let total = 0;
  for (const [, , count] of folders) {
    total += count;
    starts.push(total * NUMBERS);
  }
  const work: Work = {
    folders,
    starts,
    states: new Int32Array(new SharedArrayBuffer(folders.length * Int32Array.BYTES_PER_ELEMENT)),
    numbers: new Float64Array(new SharedArrayBuffer(total * NUMBERS * Float64Array.BYTES_PER_ELEMENT)),
  };
  const threads = Math.min(availableParallelism(), MAX_THREADS, Math.floor(total / ENTRIES_PER_THREAD));
  for (let started = 1; started < threads; started++) {
    const { Worker } = await import('node:worker_threads');
    const options = { workerData: work, execArgv: [] };
    new Worker(join(import.meta.dirname, 'preload.worker.js'), options).on('error', () => {}).unref();
  }
  const indexes = new Map(folders.map(([folder], index) => [folder, index]));

  return (folder: string, joined: string, names: readonly string[]): Float64Array => {
    const index = indexes.get(folder);
    if (index !== undefined && folders[index]?.[1] === joined) {
      const state = Atomics.compareExchange(work.states, index, FREE, CLAIMED);
      if (state === DONE) return numbersOf(work, index);
      if (state === FREE) return statEntries(prefixOf(folder), names, numbersOf(work, index));
    }
    return statEntries(prefixOf(folder), names, new Float64Array(names.length * NUMBERS));
  };
}
