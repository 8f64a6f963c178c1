// Joins the two halves of a snapshot: the paths that a call names, and the checkpoints of its workspaces.
import { sep } from 'node:path';
import { messageOf } from '../base/errors.js';
import { within } from '../kinds/path/patterns.js';
import { lookAt } from '../tools/files/pinned.js';
import type { Blobs } from './blobs.js';
import { changesSince } from './capture.js';
import { changesBetween } from './checkpoint/compare.js';
import { type Checkpoint, gapsOf, readCheckpoint } from './checkpoint/stored.js';
import { takeCheckpoint } from './checkpoint/take.js';
import { type Changed, expired, type StateBefore } from './manifest.js';
import type { CallCaps } from './measure.js';
import { byPath, pathOf } from './state.js';

/** What the checkpoints of a call do not cover. */
export interface Coverage {
  readonly gaps: ReturnType<typeof gapsOf>;
  /** For each workspace that has no checkpoint, the reason. */
  readonly failures: readonly string[];
}

/** Of a named folder that a checkpoint covers, only the rest needs a copy: its large files and its repositories. */
function notCovered(path: string, checkpoints: readonly Checkpoint[]): string[] {
  const holder = checkpoints.find(
    ({ root, leftOut }) => within(root, path) && !leftOut.some((folder) => within(folder, path)),
  );
  if (!holder || path.includes(`${sep}.git${sep}`) || !lookAt(path)?.isDirectory()) return [path];
  return [...gapsOf(holder).map(pathOf), ...holder.repositories].filter((inner) => within(path, inner));
}

/** One look at the workspaces: each is scanned at most once. */
export class Workspaces {
  readonly #taken = new Map<string, ReturnType<typeof takeCheckpoint>>();

  constructor(
    private readonly blobs: Blobs,
    private readonly caps: CallCaps,
    private readonly skipped: readonly string[],
  ) {}

  #now(root: string): ReturnType<typeof takeCheckpoint> {
    const taken = this.#taken.get(root) ?? takeCheckpoint(this.blobs, root, this.caps, this.skipped);
    this.#taken.set(root, taken);
    return taken;
  }

  /** Takes the checkpoints. `rest` is what they leave of the `named` paths. */
  async checkpoint(roots: readonly string[], named: readonly string[]) {
    const failures: string[] = [];
    const taken = [];
    for (const root of roots) {
      try {
        taken.push(await this.#now(root));
      } catch (error) {
        failures.push(messageOf(error));
      }
    }
    const checkpoints = taken.map(({ checkpoint }) => checkpoint);
    const coverage: Coverage = { gaps: checkpoints.flatMap(gapsOf), failures };
    const rest = named.flatMap((path) => notCovered(path, checkpoints));
    return { hashes: taken.map(({ hash }) => hash), coverage, rest };
  }

  /** What differs now from the state before a call. `also` are paths to list even where they do not. */
  async changedSince(stateBefore: StateBefore, also: ReadonlySet<string> = new Set()): Promise<Required<Changed>> {
    const named = await changesSince(stateBefore, this.caps, also);
    const all = new Map(named.map((change) => [change.path, change]));
    const isUnnamed = (path: string) => !stateBefore.roots.some((root) => within(root, path));
    const uncovered: string[][] = [];
    for (const hash of stateBefore.checkpoints ?? []) {
      const earlier = readCheckpoint(this.blobs, hash);
      if (!earlier) throw expired();
      const { checkpoint } = await this.#now(earlier.root);
      const found = await changesBetween(this.blobs, [earlier, checkpoint], this.caps, also);
      for (const change of found.changes) if (isUnnamed(change.path)) all.set(change.path, change);
      uncovered.push(found.uncovered.filter(isUnnamed));
    }
    return { changes: [...all.values()].sort(byPath), uncovered: uncovered.flat().sort() };
  }
}
