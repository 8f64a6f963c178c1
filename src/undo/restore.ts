import { GateError, messageOf } from '../base/errors.js';
import { applyChanges } from './apply.js';
import type { Blobs } from './blobs.js';
import { forEachOverlapped } from './content.js';
import { contentsOf, expired, type Manifest, saveManifest } from './manifest.js';
import { blobOf, isIntact, type Stored } from './packs.js';
import type { Plan } from './plan.js';
import { byPath, type Change, pathOf, reversed } from './state.js';

export const isKept = (blobs: Blobs, stored: Stored): boolean => blobs.has(blobOf(stored)) || blobs.has(stored.hash);

/** The content that bringing each path to its `after` takes from the store. A moved file supplies its own. */
export function neededFor(changes: readonly Change[]): Stored[] {
  const present = new Set(changes.flatMap(({ before }) => (before?.type === 'file' ? before.hash : [])));
  return changes.flatMap(({ after }) => (after?.type === 'file' && !present.has(after.hash) ? [after] : []));
}

/** An undo that is run again after a kill must be able to take back both runs. */
function joined(begun: readonly Change[], { changes, edited, skipped }: Plan): Change[] {
  const all = new Map(begun.map((change) => [change.path, change]));
  for (const path of skipped) all.delete(path);
  for (const change of changes) if (!all.has(change.path) || edited.has(change.path)) all.set(change.path, change);
  return [...all.values()].sort(byPath);
}

/**
 * Carries out a plan. What it will overwrite is kept first, and handed to `record` as the snapshot that takes the undo
 * back. A failure half way is taken back.
 */
export async function applyPlan(
  blobs: Blobs,
  plan: Plan,
  begun: readonly Change[],
  record?: (inverse: Manifest) => Promise<void>,
) {
  const { changes } = plan;
  const needed = neededFor(changes);
  await forEachOverlapped(needed, async (stored) => {
    if (!(await isIntact(blobs, stored))) throw expired();
  });

  const whole = joined(begun, plan);
  const overwritten = contentsOf(changes.map(({ path, before }) => [path, before]));
  const inverse = await saveManifest(blobs, { changes: whole }, overwritten).catch((cause) => {
    const message = `nothing was undone, as the undo could not be taken back: ${messageOf(cause)}`;
    throw new GateError('snapshot_failed', message, { cause });
  });
  // Storing the inverse snapshot may have evicted blobs that this undo needs.
  if (!needed.every((stored) => isKept(blobs, stored))) throw expired();
  await record?.(inverse);

  try {
    await applyChanges(blobs, changes);
  } catch (cause) {
    const outcome = await applyChanges(blobs, reversed(changes)).then(
      () => 'nothing was undone',
      () => 'the undo may be incomplete, and can be run again',
    );
    throw new GateError('undo_failed', `${outcome}: ${messageOf(cause)}`, { cause });
  }
  return {
    restored: whole.filter(({ after }) => after).map(pathOf),
    removed: whole.filter(({ after }) => !after).map(pathOf),
    inverse,
  };
}
