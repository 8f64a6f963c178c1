import { GateError, messageOf } from '../base/errors.js';
import { applyChanges } from './apply.js';
import type { Blobs } from './blobs.js';
import { forEachOverlapped } from './content.js';
import { contentsOf, expired, saveManifest } from './manifest.js';
import { type Change, reversed } from './state.js';

/** Carries out a plan. What it will overwrite is kept first, and a failure half way is taken back. */
export async function applyPlan(blobs: Blobs, changes: readonly Change[]) {
  const needed = changes.flatMap(({ after }) => (after?.type === 'file' ? [after.hash] : []));
  await forEachOverlapped(needed, async (hash) => {
    if (!(await blobs.intact(hash))) throw expired();
  });

  const overwritten = contentsOf(changes.map(({ path, before }) => [path, before]));
  const inverse = await saveManifest(blobs, { changes }, overwritten).catch((cause) => {
    const message = `nothing was undone, as the undo could not be taken back: ${messageOf(cause)}`;
    throw new GateError('snapshot_failed', message, { cause });
  });
  // Storing the inverse snapshot may have evicted blobs that this undo needs.
  if (!needed.every((hash) => blobs.touch(hash))) throw expired();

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
    restored: changes.filter(({ after }) => after).map(({ path }) => path),
    removed: changes.filter(({ after }) => !after).map(({ path }) => path),
    /** A snapshot of the undo itself. Restoring it reverses the undo. */
    inverse,
  };
}
