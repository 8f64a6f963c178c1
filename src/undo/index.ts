import { join, resolve } from 'node:path';
import { GateError, messageOf } from '../base/errors.js';
import type { UndoSettings } from '../policy/schema/undo.js';
import { walk } from '../tools/files/walk.js';
import { Blobs } from './blobs.js';
import { changesSince, readStateBefore } from './capture.js';
import { contentsOf, expired, loadListing, type Manifest, saveManifest } from './manifest.js';
import { affectedFiles, digestOf, snapshotProblem } from './measure.js';
import { planUndo } from './plan.js';
import { applyPlan } from './restore.js';

export type { Manifest };

/** Paths are absolute and real. Each may be a file, a link, a folder with all below it, or absent. */
export type Snapshots = ReturnType<typeof openSnapshots>;
export type UndoPreview = Awaited<ReturnType<Snapshots['preview']>>;

const MEGABYTE = 1024 * 1024;
const DAY_MS = 86_400_000;
/** A snapshot and the one that takes its undo back must fit in the store together. */
const CALL_SHARE = 0.4;
const SURVEYED_ENTRIES = 100_000;
const SWITCHED_OFF = 'undo is switched off (`undo.enabled`)';

/** `home` is the state folder and `folder` the policy's. No disk is touched until a method is called. */
export function openSnapshots(settings: UndoSettings | undefined, where: { home: string; folder: string }) {
  const { enabled = true, maxMegabytes = 1024, maxDays = 7, maxCallMegabytes = 256, maxCallFiles } = settings ?? {};
  const maxAgeMs = maxDays * DAY_MS;
  const location = settings?.folder ? resolve(where.folder, settings.folder) : join(where.home, 'snapshots');
  const blobs = new Blobs(location, maxMegabytes * MEGABYTE, maxAgeMs);
  const caps = {
    files: maxCallFiles ?? 20_000,
    bytes: Math.min(maxCallMegabytes, maxMegabytes * CALL_SHARE) * MEGABYTE,
  };
  const walkLimit = Math.max(caps.files, SURVEYED_ENTRIES);

  return {
    maxAgeMs,
    /** Removes what has expired, if that is due. `capture` does so too, and also keeps the store under its size. */
    sweep: () => blobs.expire(),

    /** Changes nothing. `digest` changes whenever one of the files does, and `why` says why it is not undoable. */
    async preview(paths: readonly string[]) {
      const tree = await walk(paths, walkLimit);
      const { digest, unreadable } = await digestOf(tree);
      const why = enabled ? (snapshotProblem(tree, caps) ?? unreadable) : SWITCHED_OFF;
      return { affected: affectedFiles(tree), digest, undoable: !why, ...(why && { why }) };
    },

    /** Resolves once the snapshot would survive a crash. Throws `snapshot_failed`. */
    async capture(paths: readonly string[]): Promise<Manifest> {
      try {
        if (!enabled) throw new Error(SWITCHED_OFF);
        const stateBefore = await readStateBefore(paths, caps);
        return await saveManifest(blobs, stateBefore, contentsOf(stateBefore.before));
      } catch (cause) {
        throw new GateError('snapshot_failed', `no snapshot could be taken: ${messageOf(cause)}`, { cause });
      }
    },

    /** After the call: notes what it left, or gives undefined if nothing changed. If it cannot tell, the manifest stays unsealed. */
    async seal(manifest: Manifest): Promise<Manifest | undefined> {
      try {
        const listing = loadListing(blobs, manifest);
        if ('changes' in listing) return manifest;
        const changes = await changesSince(listing, caps);
        return changes.length > 0 ? await saveManifest(blobs, { changes }, [], manifest.until) : undefined;
      } catch {
        // The call has run, and its snapshot still serves a forced undo.
        return manifest;
      }
    },

    /**
     * Takes back calls, given oldest first; an unsealed one only with `force`. Throws `undo_conflict`, `undo_expired` or
     * `snapshot_failed` before it touches anything, and `undo_failed` if the file system refuses a change.
     */
    async restore(manifests: readonly Manifest[], { force = false } = {}) {
      if (manifests.some(({ until }) => Date.now() > until)) throw expired();
      const listings = manifests.map((manifest) => loadListing(blobs, manifest));
      return applyPlan(blobs, await planUndo(listings, force, walkLimit));
    },
  };
}
