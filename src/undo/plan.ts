// Works out what an undo has to change. It only reads.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { GateError } from '../base/errors.js';
import { visible } from '../base/visible.js';
import { inFolder, lookAt } from '../tools/files/pinned.js';
import { ancestors, walk } from '../tools/files/walk.js';
import { byPath, type Change, pathOf, readState, readStates, type State, same, signature } from './state.js';

interface Goal {
  /** How the path stood before the oldest call. */
  wanted: State;
  /** The signatures of how the calls found it, and of how they are known to have left it. */
  readonly found: string[];
  readonly left: string[];
}
type Goals = Map<string, Goal>;

/** What one call may have changed. `known` is what it was seen to change. */
export interface CallChanges {
  readonly changes: readonly Change[];
  readonly known: readonly Change[];
}

export interface PlanOptions {
  /** Overwrites files that were edited after the call. */
  readonly force?: boolean;
  /** Leaves files that were edited after the call as they are, and restores the rest. */
  readonly keepEdited?: boolean;
  /** Restores only these files and folders. Paths are absolute. */
  readonly only?: readonly string[];
  /** Leaves these files and folders as they are. */
  readonly except?: readonly string[];
}

export interface Plan {
  /** Parents first. */
  readonly changes: readonly Change[];
  /** The paths among them that hold a later edit. */
  readonly edited: ReadonlySet<string>;
  readonly skipped: readonly string[];
}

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

function goalsOf(oldestFirst: readonly CallChanges[]): Goals {
  const goals: Goals = new Map();
  for (const { changes, known } of oldestFirst) {
    for (const { path, before } of changes) {
      const goal = goals.get(path);
      if (goal) goal.found.push(signature(before));
      else goals.set(path, { wanted: before, found: [], left: [signature(before)] });
    }
    for (const { path, after } of known) goals.get(path)?.left.push(signature(after));
  }
  return goals;
}

/** Calls may overlap, so their order says little. A state that no call left is someone else's. */
const isEdited = ({ found, left }: Goal, current: State): boolean =>
  ![...found, signature(current)].every((state) => left.includes(state));

/** When a file or a link replaces a folder, whatever was added to that folder is removed too. */
async function addDisplaced(goals: Goals, limit: number): Promise<void> {
  const displaced = [...goals]
    .filter(([path, { wanted }]) => wanted && wanted.type !== 'folder' && lookAt(path)?.isDirectory())
    .map(([path]) => path);
  for (const path of await everythingBelow(displaced, limit)) {
    if (!goals.has(path)) goals.set(path, { wanted: null, found: [], left: [] });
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

/** Takes `paths` out of the steps, with whatever cannot be done without them. */
function skip(steps: Map<string, Change>, paths: ReadonlySet<string>): void {
  const blocked = new Set([...paths].filter((path) => steps.get(path)?.before?.type !== 'folder'));
  const occupied = new Set([...paths].flatMap((path) => (steps.get(path)?.before ? [...ancestors(path)] : [])));
  for (const { path, after } of steps.values()) {
    const replacesFolder = occupied.has(path) && after?.type !== 'folder';
    if (paths.has(path) || replacesFolder || [...ancestors(path)].some((folder) => blocked.has(folder))) {
      steps.delete(path);
    }
  }
}

const withAncestors = (path: string): string[] => [path, ...ancestors(path)];

/** The paths that `only` and `except` rule out. Throws if one of them matches nothing. */
function unchosen(steps: readonly Change[], { only = [], except = [] }: PlanOptions): string[] {
  const changed = new Set(steps.flatMap(({ path }) => withAncestors(path)));
  const unmatched = [...only, ...except].find((named) => !changed.has(named));
  if (unmatched !== undefined) {
    throw new GateError(
      'not_found',
      `nothing was undone: there is no change to take back at \`${visible(unmatched)}\``,
    );
  }
  const [chosen, excepted, aboveChosen] = [new Set(only), new Set(except), new Set(only.flatMap(withAncestors))];
  const isBelow = (named: ReadonlySet<string>, path: string) => withAncestors(path).some((part) => named.has(part));
  const isChosen = ({ path, before, after }: Change) =>
    only.length === 0 || isBelow(chosen, path) || (after?.type === 'folder' && !before && aboveChosen.has(path));
  return steps.filter((step) => !isChosen(step) || isBelow(excepted, step.path)).map(pathOf);
}

/**
 * The changes that take the files from how they are now to how they were. Throws `undo_conflict`.
 * `begun` are the paths at which a killed undo may have stopped between removing one thing and making another.
 */
export async function planUndo(
  calls: readonly CallChanges[],
  options: PlanOptions,
  limit: number,
  begun: ReadonlySet<string>,
): Promise<Plan> {
  const goals = goalsOf(calls);
  await addDisplaced(goals, limit);
  const current = await readStates([...goals.keys()].map((path) => [path, lookAt(path)]));
  const steps = new Map<string, Change>();
  for (const [path, { wanted }] of goals) steps.set(path, { path, before: current.get(path) ?? null, after: wanted });
  keepOccupiedFolders(steps);
  const differing = () => [...steps.values()].filter(({ before, after }) => !same(before, after));
  const all = differing();
  const edited = new Set<string>();
  for (const { path, before } of all) {
    const isHalfDone = begun.has(path) && (!before || before.type === 'folder');
    if (!isHalfDone && isEdited(goals.get(path) as Goal, before)) edited.add(path);
  }

  skip(steps, new Set([...unchosen(all, options), ...(options.keepEdited ? edited : [])]));
  const skipped = all.map(pathOf).filter((path) => !steps.has(path));
  await addParents(steps);
  const changes = differing().sort(byPath);
  const overwritten = changes.map(pathOf).filter((path) => edited.has(path));
  if (overwritten.length > 0 && !options.force) {
    const advice = 'Keep the edited files and restore the rest, or force the undo; that can be undone too';
    throw conflict(overwritten, `may hold a later edit. ${advice}`);
  }
  return { changes, edited, skipped: skipped.sort() };
}
