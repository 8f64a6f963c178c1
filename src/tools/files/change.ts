import fs from 'node:fs';
import { setImmediate as letOthersRun } from 'node:timers/promises';
import { GateError } from '../../base/errors.js';
import type { PathKind } from '../../kinds/path/index.js';
import { atEntry, errorCode, lookAt, makeParents, replaceFile } from './pinned.js';
import { DEPENDENCY_FOLDERS, walk } from './walk.js';

const MAX_TREE_ENTRIES = 200_000;
const REMOVALS_PER_SLICE = 200;
/** New content does not inherit set-user-id or set-group-id. */
const PERMISSIONS = 0o777;
const WRITABLE = 0o222;

export async function writeText(real: string, content: string, signal: AbortSignal) {
  const existing = lookAt(real);
  if (existing && !existing.isFile()) throw new GateError('not_a_file', `\`${real}\` is not a regular file`);
  // Replacing needs no right to the file itself, so its write permission is checked here.
  if (existing && !(existing.mode & WRITABLE)) throw new GateError('read_only', `\`${real}\` is marked read-only`);
  makeParents(real);
  const ownership = existing && { mode: existing.mode & PERMISSIONS, uid: existing.uid, gid: existing.gid };
  await replaceFile(real, ownership, (fd) => {
    signal.throwIfAborted();
    fs.writeFileSync(fd, content);
  });
  return { bytes: Buffer.byteLength(content), created: !existing };
}

async function wholeTree(real: string): Promise<Map<string, fs.Stats>> {
  const { entries, gap } = await walk([real], MAX_TREE_ENTRIES);
  if (gap) throw new GateError('tree_unreadable', `\`${real}\` was left as it is: ${gap}`);
  if (entries.size === 0) throw new GateError('not_found', `\`${real}\` does not exist`);
  return entries;
}

const ASKS_OR_REFUSES = new Set(['own', 'secret', 'runsLater']);

/** The gate judged the two ends of a move. What lies inside a folder must not slip on or off a list by its new name. */
async function guardContents(from: string, to: string, kind: PathKind): Promise<void> {
  for (const [path, stats] of await wholeTree(from)) {
    if (path === from || stats.isDirectory()) continue;
    const before = kind.classify(path);
    const after = kind.classify(to + path.slice(from.length));
    const hidesSecret = before === 'secret' && to.split('/').some((part) => DEPENDENCY_FOLDERS.has(part));
    const unmasks = before === 'own' || (before === 'secret' && after !== 'secret');
    const plants = after !== before && ASKS_OR_REFUSES.has(after ?? '') && kind.classify(to) !== after;
    if (hidesSecret || unmasks || plants) {
      throw new GateError('path_protected', `the move would change how \`${path}\` is protected. Move the other files`);
    }
  }
}

export async function move(from: string, to: string, kind: PathKind, signal: AbortSignal) {
  if (to.startsWith(`${from}/`)) throw new GateError('invalid_move', `\`${from}\` cannot be moved into itself`);
  await guardContents(from, to, kind);
  signal.throwIfAborted();
  const isFolder = lookAt(from)?.isDirectory();
  makeParents(to);
  try {
    atEntry(from, (source) => atEntry(to, (target) => renameWithoutReplacing(source, target, isFolder)));
  } catch (error) {
    if (errorCode(error) === 'EEXIST') {
      throw new GateError('exists', `\`${to}\` exists. Give the full new path, or delete what is there first`);
    }
    throw error;
  }
  return { moved: true };
}

/** Reserves the name with an empty placeholder, which fails if it is taken, and renames over that. */
function renameWithoutReplacing(source: string, target: string, isFolder = false): void {
  if (isFolder) fs.mkdirSync(target);
  else fs.closeSync(fs.openSync(target, 'wx'));
  try {
    fs.renameSync(source, target);
  } catch (error) {
    (isFolder ? fs.rmdirSync : fs.unlinkSync)(target);
    throw error;
  }
}

/** Removes a file, a link (never what it leads to) or a folder with all that it holds. */
export async function remove(real: string, signal: AbortSignal) {
  const childrenFirst = [...(await wholeTree(real))].reverse();
  for (const [index, [path, stats]] of childrenFirst.entries()) {
    signal.throwIfAborted();
    atEntry(path, stats.isDirectory() ? fs.rmdirSync : fs.unlinkSync);
    if ((index + 1) % REMOVALS_PER_SLICE === 0) await letOthersRun();
  }
  return { deleted: childrenFirst.length };
}
