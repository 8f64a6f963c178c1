import { dirname } from 'node:path';
import { within } from '../kinds/path/patterns.js';
import { lookAt, missingParents } from '../tools/files/pinned.js';
import { walk } from '../tools/files/walk.js';
import type { StateBefore } from './manifest.js';
import { type CallCaps, sizeProblem, snapshotProblem } from './measure.js';
import { type Change, readState, readStates, same } from './state.js';

/** The current state of the paths. Throws if it could not be restored. */
export async function readStateBefore(paths: readonly string[], caps: CallCaps): Promise<StateBefore> {
  const roots = [...new Set(paths)];
  const tree = await walk(roots, caps.files);
  const why = snapshotProblem(tree, caps);
  if (why) throw new Error(why);

  const parents = new Set<string>();
  for (const root of roots.filter((path) => !tree.entries.has(path))) {
    const missing = missingParents(root);
    const base = dirname(missing[0] ?? root);
    if (lookAt(base)?.isSymbolicLink()) throw new Error(`\`${base}\` has become a link`);
    for (const parent of missing) parents.add(parent);
  }
  return { roots, parents: [...parents], before: [...(await readStates(tree.entries))] };
}

/** What has changed since `readStateBefore`, and those of `also` that it covers. Throws past the limits. */
export async function changesSince(
  stateBefore: StateBefore,
  caps: CallCaps,
  also: ReadonlySet<string>,
): Promise<Change[]> {
  // The limits are doubled, since a move changes both its source and its destination.
  const doubled = { files: caps.files * 2, bytes: caps.bytes * 2 };
  const tree = await walk(stateBefore.roots, doubled.files);
  const why = sizeProblem(tree, doubled);
  if (why) throw new Error(why);

  const before = new Map(stateBefore.before);
  const after = await readStates(tree.entries);
  for (const parent of stateBefore.parents) after.set(parent, await readState(parent, lookAt(parent)));
  const covered = [...also].filter((path) => stateBefore.roots.some((root) => within(root, path)));
  return [...new Set([...before.keys(), ...after.keys(), ...covered])]
    .map((path) => ({ path, before: before.get(path) ?? null, after: after.get(path) ?? null }))
    .filter((change) => also.has(change.path) || !same(change.before, change.after));
}
