import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate as letOthersRun } from 'node:timers/promises';
import { messageOf } from '../../base/errors.js';
import { inFolder, lookAt } from './pinned.js';

export interface Tree {
  /** By real path, in a stable order. Links are listed, never followed. */
  readonly entries: Map<string, Stats>;
  /** Why the listing is incomplete. */
  gap?: string;
}

const ENTRIES_PER_SLICE = 1000;

/** Lists the roots that exist and what lies below them, breadth first, stopping at `limit` entries. */
export async function walk(roots: readonly string[], limit: number): Promise<Tree> {
  const tree: Tree = { entries: new Map() };
  const attempt = (step: () => void) => {
    try {
      step();
    } catch (error) {
      tree.gap ??= messageOf(error);
    }
  };
  for (const root of roots.toSorted()) {
    attempt(() => {
      const stats = lookAt(root);
      if (stats) tree.entries.set(root, stats);
    });
  }
  let visited = 0;
  // A Map's iterator also yields what is added on the way.
  for (const [path, stats] of tree.entries) {
    if (tree.entries.size > limit) break;
    if (stats.isDirectory()) attempt(() => addChildren(tree, path, limit));
    if (++visited % ENTRIES_PER_SLICE === 0) await letOthersRun();
  }
  if (tree.entries.size > limit) tree.gap = `there are more than ${limit} files and folders`;
  return tree;
}

function addChildren(tree: Tree, folder: string, limit: number): void {
  inFolder(folder, (pinned) => {
    for (const name of readdirSync(pinned).sort()) {
      if (tree.entries.size > limit) return;
      const stats = lstatSync(`${pinned}/${name}`, { throwIfNoEntry: false });
      if (stats) tree.entries.set(join(folder, name), stats);
      else if (name.includes('\uFFFD')) tree.gap ??= `a name in \`${folder}\` is not UTF-8`;
    }
  });
}

/** The folders above a path, nearest first. */
export function* ancestors(path: string): Generator<string> {
  for (let below = path; dirname(below) !== below; below = dirname(below)) yield dirname(below);
}

/** Large, and filled from public registries: only their own entries are looked at. */
export const DEPENDENCY_FOLDERS = new Set(['node_modules', 'site-packages', '__pycache__']);
