import { type Dirent, readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { setImmediate as letOthersRun } from 'node:timers/promises';
import type { PathClassifier } from '../../kinds/path/classifier.js';
import { errorCode } from '../files/pinned.js';
import { DEPENDENCY_FOLDERS } from '../files/walk.js';

/** What in a repository's own folder names programs to run, or another place to find them. Git must write the rest. */
const GIT_CONTROLS = new Set(['hooks', 'config', 'config.worktree', 'commondir']);
const GIT_DATA = new Set(['objects', 'refs', 'logs', 'lfs', 'rr-cache']);

export const MAX_SCANNED_ENTRIES = 500_000;
const ENTRIES_PER_SLICE = 5000;

export interface ScanResult {
  /** Secrets, the gate's files, and sockets and pipes, which lead to programs outside. */
  readonly hidden: string[];
  /** What runs later, or is read-only by policy. */
  readonly guarded: string[];
  /** The folders of git's own that were met. */
  readonly gitFolders: Set<string>;
  complete: boolean;
}

type Zone = 'ordinary' | 'guarded' | 'git' | 'shallow';

/** Notes one entry, and gives the zone in which to look below it, if any. */
function inspect(path: string, entry: Dirent, zone: Zone, lists: PathClassifier, found: ScanResult): Zone | undefined {
  // Some lists name a folder with all below it. Others name a file, and a folder of that name is an ordinary one.
  const listed = entry.isDirectory() ? `${path}/-` : path;
  if (entry.isSocket() || entry.isFIFO() || lists.own(path) || lists.secret(listed)) {
    found.hidden.push(path);
    return undefined;
  }
  if (zone === 'shallow') return undefined;
  if (zone === 'git') {
    if (GIT_CONTROLS.has(entry.name)) found.guarded.push(path);
    return GIT_CONTROLS.has(entry.name) || GIT_DATA.has(entry.name) ? undefined : 'git';
  }
  let below = zone;
  if (zone === 'ordinary') {
    if (entry.name === '.git' && entry.isDirectory()) return 'git';
    if (lists.readOnly(path) || lists.runsLater(listed) || (entry.isSymbolicLink() && lists.runsLater(`${path}/-`))) {
      found.guarded.push(path);
      below = 'guarded';
    }
  }
  return DEPENDENCY_FOLDERS.has(entry.name) ? 'shallow' : below;
}

/** Finds what a command must not see or change, below `roots` and `gitRoots`, and directly in `shallowRoots`. */
export async function scan(
  roots: readonly string[],
  shallowRoots: readonly string[],
  lists: PathClassifier,
  gitRoots: readonly string[],
) {
  const found: ScanResult = { hidden: [], guarded: [], gitFolders: new Set(), complete: true };
  const folders = new Map<string, Zone>();
  for (const root of shallowRoots) folders.set(root, 'shallow');
  for (const root of roots) folders.set(root, 'ordinary');
  for (const root of gitRoots) folders.set(root, 'git');
  let seen = 0;
  for (const [folder, zone] of folders) {
    if (zone === 'git') found.gitFolders.add(folder);
    for (const entry of entriesOf(folder, lists, found)) {
      const path = `${folder === '/' ? '' : folder}/${entry.name}`;
      const below = inspect(path, entry, zone, lists, found);
      if (below && entry.isDirectory()) folders.set(path, below);
      if (++seen % ENTRIES_PER_SLICE === 0) await letOthersRun();
      if (seen > MAX_SCANNED_ENTRIES) return { ...found, complete: false };
    }
  }
  return found;
}

function entriesOf(folder: string, lists: PathClassifier, found: ScanResult): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return [];
    // A folder that cannot be listed may hold anything.
    found.hidden.push(folder);
    if (basename(folder) === '.git' || lists.runsLater(folder)) found.guarded.push(folder);
    return [];
  }
}
