// Looks at every entry of a workspace, and reads no content. This loop is nearly all that a checkpoint costs.
import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { basename, dirname, sep } from 'node:path';
import { setImmediate as letOthersRun } from 'node:timers/promises';
import { rebuildable, rebuildableName } from '../../kinds/path/rebuildable.js';
import { isSpecial } from '../state.js';
import { namesToScan, rebuildableCheck } from './left-out.js';
import { isSettled, Part, partOf } from './part.js';

/** By folder: its inode and times, and the names in it joined by slashes, or null if it marks itself as rebuildable. */
export type FolderNames = Record<string, readonly [stamp: string, names: string | null]>;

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

function statOf(path: string): Stats | 'unreadable' | undefined {
  try {
    // A name that is not UTF-8 is listed, but cannot be spelt.
    return lstatSync(path, { throwIfNoEntry: false }) ?? (path.includes('\uFFFD') ? 'unreadable' : undefined);
  } catch {
    return 'unreadable';
  }
}

function readNames(folder: string, isRoot: boolean): string | null {
  const name = basename(folder);
  if (!isRoot && rebuildable(dirname(folder), name) !== rebuildableName(name)) return null;
  return namesToScan(folder, readdirSync(folder).sort()).join('/');
}

/** `known` is from an earlier scan: a folder whose times are the same still holds the same names. */
export async function scan(root: string, known: FolderNames, limits: ScanLimits): Promise<Scan> {
  const found: Scan = { parts: new Map(), names: {}, leftOut: [], unreadable: [], repositories: [] };
  const startedAt = Date.now();
  const isRebuildable = rebuildableCheck();
  const skippedNames = new Set(limits.skipped.map((path) => basename(path)));

  function namesIn(folder: string, stats: Stats): string | null {
    const stamp = `${stats.ino} ${stats.mtimeMs} ${stats.ctimeMs}`;
    const earlier = known[folder];
    try {
      const names = earlier?.[0] === stamp ? earlier[1] : readNames(folder, folder === root);
      if (isSettled(stats.ctimeMs, startedAt)) found.names[folder] = [stamp, names];
      if (names === null) found.leftOut.push(folder);
      return names;
    } catch (error) {
      if (folder === root) throw error;
      found.unreadable.push(folder);
      return null;
    }
  }

  const folders: [path: string, names: string | null][] = [[root, namesIn(root, lstatSync(root))]];
  let seen = 0;
  for (const [folder, names] of folders) {
    if (!names) continue;
    const number = partOf(folder);
    const part = found.parts.get(number) ?? new Part(startedAt);
    found.parts.set(number, part);
    part.enter(folder, names);
    const prefix = folder.endsWith(sep) ? folder : folder + sep;
    for (const name of names.split('/')) {
      if (++seen > limits.entries) throw new Error(`\`${root}\` holds more than ${limits.entries} files and folders`);
      if (seen % ENTRIES_PER_SLICE === 0) await letOthersRun();
      const path = prefix + name;
      const stats = skippedNames.has(name) && limits.skipped.includes(path) ? undefined : statOf(path);
      if (stats === 'unreadable') found.unreadable.push(path);
      else if (!stats || isSpecial(stats)) continue;
      else if (isRebuildable(path, name, stats.isDirectory())) found.leftOut.push(path);
      else if (!stats.isDirectory()) part.add(path, stats);
      else {
        const inside = namesIn(path, stats);
        if (inside !== null) part.add(path, stats);
        if (name === '.git') found.repositories.push(path);
        folders.push([path, inside]);
      }
    }
  }
  return found;
}
