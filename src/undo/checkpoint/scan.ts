// Looks at every entry of a workspace, and reads no content. This loop is nearly all that a checkpoint costs.
import { readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { setImmediate as letOthersRun } from 'node:timers/promises';
import { rebuildable, rebuildableName } from '../../kinds/path/rebuildable.js';
import { namesToScan, rebuildableCheck } from './left-out.js';
import { isSettled, Part, partOf, typeOf } from './part.js';
import { type KnownFolder, startPreload } from './preload.js';
import { CHANGED, INODE, MODE, MODIFIED, NUMBERS, prefixOf, SIZE, statEntries, UNREADABLE } from './stats.js';

/** A folder's inode and times, and its names joined by slashes, or null if it marks itself as rebuildable. */
type Listing = readonly [stamp: string, names: string | null, count: number];
export type FolderNames = Record<string, Listing>;

export interface Scan {
  readonly parts: Map<number, Part>;
  readonly names: FolderNames;
  /** What can be rebuilt. */
  readonly leftOut: string[];
  readonly unreadable: string[];
  /** The `.git` folders. */
  readonly repositories: string[];
}

export interface ScanLimits {
  readonly entries: number;
  /** The gate's own files and folders. */
  readonly skipped: readonly string[];
}

const ENTRIES_PER_SLICE = 5000;

function readListing(folder: string, stamp: string, isRoot: boolean): Listing {
  const name = basename(folder);
  if (!isRoot && rebuildable(dirname(folder), name) !== rebuildableName(name)) return [stamp, null, 0];
  const names = namesToScan(folder, readdirSync(folder).sort());
  return [stamp, names.join('/'), names.length];
}

/** `known` is from an earlier scan: a folder whose times are the same still holds the same names. */
export async function scan(root: string, known: FolderNames, limits: ScanLimits): Promise<Scan> {
  const found: Scan = { parts: new Map(), names: {}, leftOut: [], unreadable: [], repositories: [] };
  const startedAt = Date.now();
  const isRebuildable = rebuildableCheck();
  const skippedNames = new Set(limits.skipped.map((path) => basename(path)));

  const statFolder = await startPreload(
    Object.entries(known).flatMap(([folder, [, names, count]]): KnownFolder[] =>
      names ? [[folder, names, count]] : [],
    ),
  );
  const folders: [path: string, names: string][] = [];

  /** Queues a folder, given its own numbers. False if the checkpoint does not hold it. */
  function enter(folder: string, numbers: Float64Array): boolean {
    const stamp = `${numbers[INODE]} ${numbers[MODIFIED]} ${numbers[CHANGED]}`;
    try {
      const listing = known[folder]?.[0] === stamp ? known[folder] : readListing(folder, stamp, folder === root);
      const [, names] = listing;
      if (isSettled(numbers[CHANGED] ?? 0, startedAt)) found.names[folder] = listing;
      if (names) folders.push([folder, names]);
      else if (names === null) found.leftOut.push(folder);
      if (basename(folder) === '.git') found.repositories.push(folder);
      return names !== null;
    } catch (error) {
      if (folder === root) throw error;
      found.unreadable.push(folder);
      return false;
    }
  }

  /** Sorts one entry, and gives the index from which its numbers do not count. */
  function visit(prefix: string, name: string, numbers: Float64Array, at: number): number {
    const mode = numbers[at + MODE] as number;
    if (mode === UNREADABLE) found.unreadable.push(prefix + name);
    const type = typeOf(mode);
    if (!type || (skippedNames.has(name) && limits.skipped.includes(prefix + name))) return MODE;
    if (isRebuildable(prefix + name, name, type === 'folder')) {
      found.leftOut.push(prefix + name);
      return MODE;
    }
    if (type !== 'folder') return NUMBERS;
    // A folder's size and times follow its entries, which are in another part.
    return enter(prefix + name, numbers.subarray(at, at + NUMBERS)) ? SIZE : MODE;
  }

  enter(root, statEntries('', [root], new Float64Array(NUMBERS)));
  let [seen, pauseAt] = [0, ENTRIES_PER_SLICE];
  for (const [folder, joined] of folders) {
    const [prefix, names] = [prefixOf(folder), joined.split('/')];
    seen += names.length;
    if (seen > limits.entries) throw new Error(`\`${root}\` holds more than ${limits.entries} files and folders`);
    const numbers = statFolder(folder, joined, names);
    for (let index = 0, at = 0; index < names.length; index++, at += NUMBERS) {
      const counted = visit(prefix, names[index] as string, numbers, at);
      if (counted < NUMBERS) numbers.fill(0, at + counted, at + NUMBERS);
    }
    const number = partOf(folder);
    const part = found.parts.get(number) ?? new Part(startedAt);
    found.parts.set(number, part);
    part.add(folder, joined, numbers);
    if (seen < pauseAt) continue;
    pauseAt = seen + ENTRIES_PER_SLICE;
    await letOthersRun();
  }
  return found;
}
