// Works out what an undo has to change. It only reads.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { GateError } from '../base/errors.js';
import { visible } from '../base/visible.js';
import { inFolder, lookAt } from '../tools/files/pinned.js';
import { ancestors, walk } from '../tools/files/walk.js';
import type { Listing, StateBefore } from './manifest.js';
import { type Change, readState, readStates, type State, same } from './state.js';

interface Goal {
  /** How the path stood before the oldest call. */
  readonly wanted: State;
  /** How the newest call left it. Undefined where that is unknown, or where someone else edited it between calls. */
  readonly left?: State;
}
type Goals = Map<string, Goal>;

const NAMED_CONFLICTS = 20;

function conflict(paths: readonly string[], problem: string): GateError {
  const named = paths.slice(0, NAMED_CONFLICTS).map((path) => `\`${visible(path)}\``);
  const more = paths.length > named.length ? ` and ${paths.length - named.length} more` : '';
  return new GateError('undo_conflict', `nothing was undone: ${named.join(', ')}${more} ${problem}`);
}

async function everythingBelow(roots: readonly string[], limit: number): Promise<Iterable<string>> {
  const { entries, gap } = await walk(roots, limit);
  if (gap) throw new GateError('snapshot_failed', `nothing was undone, as the undo could not be taken back: ${gap}`);
  return entries.keys();
}

/** A call that was never sealed may have changed anything below its roots. */
async function addUnsealed(goals: Goals, { roots, parents, before }: StateBefore, limit: number): Promise<void> {
  const covered = new Set(roots);
  const later = new Map([...goals].filter(([path]) => [path, ...ancestors(path)].some((part) => covered.has(part))));
  for (const path of [...parents, ...later.keys(), ...(await everythingBelow(roots, limit))]) {
    goals.set(path, { wanted: null });
  }
  for (const [path, wanted] of before) goals.set(path, { wanted });
  // If the next call saw the same starting state, this one changed nothing: the user may have declined it in the host.
  for (const [path, goal] of later) if (same(goal.wanted, goals.get(path)?.wanted ?? null)) goals.set(path, goal);
}

async function goalsOf(listings: readonly Listing[], limit: number): Promise<Goals> {
  const goals: Goals = new Map();
  for (const listing of listings.toReversed()) {
    if (!('changes' in listing)) {
      await addUnsealed(goals, listing, limit);
      continue;
    }
    for (const { path, before, after } of listing.changes) {
      const later = goals.get(path) ?? { wanted: after, left: after };
      goals.set(path, { wanted: before, left: same(later.wanted, after) ? later.left : undefined });
    }
  }
  return goals;
}

/** When a file or a link replaces a folder, whatever was added to that folder is removed too. */
async function addDisplaced(goals: Goals, limit: number): Promise<void> {
  const displaced = [...goals]
    .filter(([path, { wanted }]) => wanted && wanted.type !== 'folder' && lookAt(path)?.isDirectory())
    .map(([path]) => path);
  for (const path of await everythingBelow(displaced, limit)) {
    if (!goals.has(path)) goals.set(path, { wanted: null });
  }
}

/** Everything that comes back needs real folders above it. Missing ones are made; a link or a file in the way stops the undo. */
async function addParents(steps: Map<string, Change>): Promise<void> {
  const seen = new Set<string>();
  for (const step of [...steps.values()].filter(({ after }) => after)) {
    for (const path of ancestors(step.path)) {
      if (seen.has(path)) break;
      seen.add(path);
      const planned = steps.get(path);
      if (planned?.after?.type === 'folder') continue;
      const before = planned ? planned.before : await readState(path, lookAt(path));
      if (planned ? planned.after : before && before.type !== 'folder') {
        throw conflict([path], 'is no longer a folder. Move it aside, then undo again');
      }
      const made = { type: 'folder', mode: 0o755, uid: -1, gid: -1 } as const;
      steps.set(path, { path, before, after: before?.type === 'folder' ? before : made });
    }
  }
}

/** A created folder stays if it now holds something that is not the undo's to remove. */
function keepOccupiedFolders(steps: Map<string, Change>): void {
  const toRemove = [...steps.values()].filter(({ before, after }) => before?.type === 'folder' && !after);
  for (const { path } of toRemove.sort((a, b) => b.path.length - a.path.length)) {
    const names = inFolder(path, (folder) => readdirSync(folder));
    if (names.some((name) => steps.get(join(path, name))?.after !== null)) steps.delete(path);
  }
}

/** The changes that take the files from how they are now to how they were, parents first. Throws `undo_conflict`. */
export async function planUndo(listings: readonly Listing[], force: boolean, limit: number): Promise<Change[]> {
  const goals = await goalsOf(listings, limit);
  await addDisplaced(goals, limit);
  const current = await readStates([...goals.keys()].map((path) => [path, lookAt(path)]));
  const steps = new Map<string, Change>();
  for (const [path, { wanted }] of goals) steps.set(path, { path, before: current.get(path) ?? null, after: wanted });
  await addParents(steps);
  keepOccupiedFolders(steps);

  const changes = [...steps.values()].filter(({ before, after }) => !same(before, after));
  changes.sort((a, b) => (a.path < b.path ? -1 : 1));
  const edited = changes.filter(({ path, before }) => {
    const goal = goals.get(path);
    return goal && (goal.left === undefined || !same(goal.left, before));
  });
  if (edited.length > 0 && !force) {
    const paths = edited.map(({ path }) => path);
    throw conflict(paths, 'may hold a later edit. Force the undo to overwrite it; that can be undone too');
  }
  return changes;
}
