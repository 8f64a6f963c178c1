import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import type { FileList } from '../approvals/types.js';
import type { Tree } from '../tools/files/walk.js';
import { roomFor } from './blobs.js';
import { isSpecial, readState, signature } from './state.js';

export interface CallCaps {
  readonly files: number;
  readonly bytes: number;
}

const LISTED_FILES = 1000;
/** How much content a digest reads. Past it, a file is known by its size, inode and times. */
const DIGESTED_BYTES = 8 * 1024 * 1024;

/** Why a tree is too much for one snapshot, if it is. */
export function sizeProblem({ entries, gap }: Tree, caps: CallCaps): string | undefined {
  if (entries.size > caps.files) return `there are more than ${caps.files} files and folders (\`undo.maxCallFiles\`)`;
  let room = 0;
  for (const stats of entries.values()) room += stats.isFile() ? roomFor(stats.size) : 0;
  if (room <= caps.bytes) return gap;
  return `the files take more than ${Number((caps.bytes / 2 ** 20).toPrecision(3))} MB (\`undo.maxCallMegabytes\`)`;
}

/** Why a tree could not be put back, if it could not. */
export function snapshotProblem(tree: Tree, caps: CallCaps): string | undefined {
  for (const [path, stats] of tree.entries) {
    if (isSpecial(stats)) return `\`${path}\` is a pipe, socket or device`;
  }
  return sizeProblem(tree, caps);
}

export function affectedFiles({ entries }: Tree): FileList {
  const files = [...entries].filter(([, stats]) => !stats.isDirectory());
  return {
    files: files.slice(0, LISTED_FILES).map(([path, { size }]) => ({ path, bytes: size })),
    count: files.length,
    bytes: files.reduce((sum, [, { size }]) => sum + size, 0),
  };
}

const stamp = ({ mode, size, ino, mtimeMs, ctimeMs }: Stats): string => [mode, size, ino, mtimeMs, ctimeMs].join(' ');

export async function digestOf({ entries }: Tree): Promise<{ digest: string; unreadable?: string }> {
  const hash = createHash('sha256');
  let budget = DIGESTED_BYTES;
  let unreadable: string | undefined;
  for (const [path, stats] of entries) {
    const cost = stats.isFile() ? roomFor(stats.size) : 0;
    let mark = stamp(stats);
    if (cost <= budget) {
      budget -= cost;
      try {
        mark = signature(await readState(path, stats));
      } catch {
        unreadable ??= `\`${path}\` cannot be read`;
      }
    }
    hash.update(`${path}\0${mark}\0`);
  }
  return { digest: hash.digest('hex'), unreadable };
}
