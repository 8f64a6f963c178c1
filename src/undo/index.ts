import { join, resolve } from 'node:path';
import { GateError, messageOf } from '../base/errors.js';
import { distinct } from '../base/lists.js';
import { DAY_MS } from '../base/time.js';
import { realLocation } from '../kinds/path/locate.js';
import type { UndoSettings } from '../policy/schema/undo.js';
import { walk } from '../tools/files/walk.js';
import { removeDrafts } from './apply.js';
import { Blobs } from './blobs.js';
import { readStateBefore } from './capture.js';
import { type Changed, contentsOf, loadListing, type Manifest, saveManifest, shownPaths } from './manifest.js';
import { affectedFiles, digestOf, snapshotProblem } from './measure.js';
import { LARGE_BYTES } from './packs.js';
import { type CallChanges, type PlanOptions, planUndo } from './plan.js';
import { applyPlan, isKept, neededFor } from './restore.js';
import { type Change, pathOf, reversed } from './state.js';
import { type Coverage, Workspaces } from './workspaces.js';

export type { Change, Coverage, Manifest, PlanOptions };

interface Places {
  /** The state folder. */
  readonly home: string;
  /** The policy's folder. */
  readonly folder: string;
  /** What the gate writes as it works. No checkpoint holds it. */
  readonly ownFiles?: readonly string[];
}

interface Captured {
  readonly manifest?: Manifest;
  readonly obstacle?: string;
  readonly coverage: Coverage;
}

interface RestoreOptions extends PlanOptions {
  /** Stores the snapshot that takes the undo back. No file is touched until it resolves. */
  record?(inverse: Manifest): Promise<void>;
  /** What `record` was given by an undo of the same calls that did not finish. */
  readonly interrupted?: Manifest;
}

/** Paths are absolute and real. Each may be a file, a link, a folder with all below it, or absent. */
export type Snapshots = ReturnType<typeof openSnapshots>;
export type UndoPreview = Awaited<ReturnType<Snapshots['preview']>>;

const MEGABYTE = 1024 * 1024;
/** A snapshot and the one that takes its undo back must fit in the store together. */
const CALL_SHARE = 0.4;
const SURVEYED_ENTRIES = 100_000;
const SWITCHED_OFF = 'undo is switched off (`undo.enabled`)';

const NOTHING_COVERED: Coverage = { gaps: [], failures: [SWITCHED_OFF] };

/** No disk is touched until a method is called. */
export function openSnapshots(settings: UndoSettings | undefined, where: Places) {
  const { enabled = true, maxMegabytes = 1024, maxDays = 7, maxCallMegabytes = 256, maxCallFiles } = settings ?? {};
  const maxAgeMs = maxDays * DAY_MS;
  const location = settings?.folder ? resolve(where.folder, settings.folder) : join(where.home, 'snapshots');
  const blobs = new Blobs(location, maxMegabytes * MEGABYTE, maxAgeMs);
  const caps = {
    files: maxCallFiles ?? 20_000,
    bytes: Math.min(maxCallMegabytes, maxMegabytes * CALL_SHARE) * MEGABYTE,
  };
  const walkLimit = Math.max(caps.files, SURVEYED_ENTRIES);
  const workspaces = () =>
    new Workspaces(
      blobs,
      caps,
      [location, ...(where.ownFiles ?? [])].map((path) => realLocation(path)),
    );

  /** What an unsealed call may have changed is all that differs now. */
  async function changedBy(manifest: Manifest, now: Workspaces, also?: Set<string>): Promise<Changed & CallChanges> {
    const listing = loadListing(blobs, manifest);
    if ('changes' in listing) return { ...listing, known: listing.changes };
    const changed = await now.changedSince(listing, also).catch((cause: unknown) => {
      if (cause instanceof GateError) throw cause;
      throw new GateError('snapshot_failed', `nothing was undone: ${messageOf(cause)}`, { cause });
    });
    return { ...changed, known: listing.seen ?? [] };
  }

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

    /**
     * Keeps the named paths, and takes a checkpoint of each of `roots`. Resolves once the snapshot would survive a crash.
     * `obstacle` says why the named paths could not be kept, and `manifest` is absent if nothing could.
     */
    async capture(paths: readonly string[], roots: readonly string[] = []): Promise<Captured> {
      if (!enabled) return { obstacle: paths.length > 0 ? SWITCHED_OFF : undefined, coverage: NOTHING_COVERED };
      const { hashes: checkpoints, coverage, rest } = await workspaces().checkpoint(roots, paths);
      const keep = async (named: readonly string[]) => {
        if (named.length + checkpoints.length === 0) return undefined;
        const stateBefore = await readStateBefore(named, caps);
        const contents = contentsOf(stateBefore.before);
        const fresh = contents.flatMap(({ hash, bytes }) => (bytes >= LARGE_BYTES && !blobs.has(hash) ? hash : []));
        return saveManifest(blobs, { ...stateBefore, checkpoints, fresh }, contents);
      };
      try {
        return { manifest: await keep(rest), coverage };
      } catch (error) {
        return { manifest: await keep([]).catch(() => undefined), obstacle: messageOf(error), coverage };
      }
    },

    /**
     * After the call: notes what it left. There is no manifest if nothing changed. It stays unsealed if the call is still
     * `running`, or if that cannot be told.
     */
    async seal(manifest: Manifest, running = false): Promise<{ manifest?: Manifest; changes: readonly Change[] }> {
      try {
        const listing = loadListing(blobs, manifest);
        if ('changes' in listing) return { manifest, changes: [] };
        const { changes, uncovered } = await workspaces().changedSince(listing);
        if (changes.length === 0 && !running) return { changes };
        // The copy of a file that was only moved is not needed while the file is there.
        const left = new Set(changes.flatMap(({ after }) => (after?.type === 'file' ? after.hash : [])));
        for (const hash of listing.fresh ?? []) if (left.has(hash)) blobs.release(hash);
        const sealed = running ? { ...listing, seen: changes } : { changes, uncovered };
        return { manifest: await saveManifest(blobs, sealed, [], manifest.until), changes };
      } catch {
        // The call has run, and its snapshot still serves a forced undo.
        return { manifest, changes: [] };
      }
    },

    /** Makes a function that gives the first paths that an undo would change: none if the snapshot is no longer whole. */
    restorable(): (manifest: Manifest) => Promise<string[]> {
      const now = workspaces();
      return async (manifest) => {
        const changed = await changedBy(manifest, now).catch(() => ({ changes: [] }));
        return neededFor(reversed(changed.changes)).every((stored) => isKept(blobs, stored)) ? shownPaths(changed) : [];
      };
    },

    /**
     * Takes back calls, given oldest first; an unsealed one only with `force`. Throws `undo_conflict`, `undo_expired`,
     * `not_found` or `snapshot_failed` before it touches anything, and `undo_failed` if the file system refuses a change.
     */
    async restore(manifests: readonly Manifest[], { interrupted, record, ...options }: RestoreOptions = {}) {
      const now = workspaces();
      const begun = interrupted ? (await changedBy(interrupted, now)).changes : [];
      removeDrafts(begun.map(pathOf));
      const calls = [];
      const later = new Set<string>();
      for (const manifest of manifests.toReversed()) {
        const changed = await changedBy(manifest, now, later);
        for (const { path } of changed.changes) later.add(path);
        calls.unshift(changed);
      }
      const plan = await planUndo(calls, options, walkLimit, new Set(begun.map(pathOf)));
      if (plan.changes.length + begun.length === 0) {
        const why = plan.skipped.length > 0 ? 'every change was left out' : 'the files are already as they were';
        throw new GateError('not_found', `nothing was undone: ${why}`);
      }
      const uncovered = distinct(calls.flatMap((call) => call.uncovered ?? []));
      return { ...(await applyPlan(blobs, plan, begun, record)), skipped: plan.skipped, uncovered };
    },
  };
}
