import { dirname } from 'node:path';
import { lookAt, missingParents } from '../tools/files/pinned.js';
import { walk } from '../tools/files/walk.js';
import type { Opening } from './manifest.js';
import { type Change, readState, readStates, same } from './state.js';
import { type CallCaps, excess, obstacle } from './survey.js';

/** How the paths stand now. Throws if they could not be put back. */
export async function readOpening(paths: readonly string[], caps: CallCaps): Promise<Opening> {
  const roots = [...new Set(paths)];
  const tree = await walk(roots, caps.files);
  const why = obstacle(tree, caps);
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

/** What differs from an opening, by path. Throws if the call left more than can be noted. */
export async function changesSince(opening: Opening, caps: CallCaps): Promise<Change[]> {
  // A move leaves as much as it found, in a second place.
  const generous = { files: caps.files * 2, bytes: caps.bytes * 2 };
  const tree = await walk(opening.roots, generous.files);
  const why = excess(tree, generous);
  if (why) throw new Error(why);

  const before = new Map(opening.before);
  const after = await readStates(tree.entries);
  for (const parent of opening.parents) after.set(parent, await readState(parent, lookAt(parent)));
  return [...new Set([...before.keys(), ...after.keys()])]
    .sort()
    .map((path) => ({ path, before: before.get(path) ?? null, after: after.get(path) ?? null }))
    .filter((change) => !same(change.before, change.after));
}
