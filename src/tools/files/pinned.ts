// File access that a link cannot redirect. Node has no openat(), but on Linux `/proc/self/fd/N/name` is the same thing:
// a name looked up in a folder that is already open. Elsewhere the folder is verified immediately before each use.
import { randomUUID } from 'node:crypto';
import fs, { constants, type Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { GateError } from '../../base/errors.js';

/** Linux only: holds a place in the tree, and needs no right to read it. */
const O_PATH = 0o10000000;

export const errorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

export const flush = promisify(fs.fsync);

function pin(real: string): { path: string; release(): void } {
  const fd = process.platform === 'linux' ? fs.openSync(real, O_PATH | constants.O_DIRECTORY) : undefined;
  const path = fd === undefined ? real : `/proc/self/fd/${fd}`;
  const release = () => (fd === undefined ? undefined : fs.closeSync(fd));
  try {
    if ((fd === undefined ? fs.realpathSync.native(real) : fs.readlinkSync(path)) === real) return { path, release };
    throw new GateError('path_changed', `\`${real}\` now leads somewhere else, so it was not used`);
  } catch (error) {
    release();
    throw error;
  }
}

/** Runs a synchronous `action` with a path that stands for the real folder, whatever is renamed meanwhile. */
export function inFolder<T>(real: string, action: (pinned: string) => T): T {
  const folder = pin(real);
  try {
    return action(folder.path);
  } catch (error) {
    if (error instanceof Error) error.message = error.message.replaceAll(`'${folder.path}/`, `'${real}/`);
    throw error;
  } finally {
    folder.release();
  }
}

/** The same for an entry of a folder. `action` must not follow a link in the last place. */
export const atEntry = <T>(real: string, action: (pinned: string) => T): T =>
  inFolder(dirname(real), (folder) => action(`${folder}/${basename(real)}`));

/** What is at a real path. Nothing is there if the way to it is missing, or leads through a file or a link. */
export function lookAt(real: string): Stats | undefined {
  try {
    return atEntry(real, (entry) => fs.lstatSync(entry, { throwIfNoEntry: false }));
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'ELOOP', 'path_changed'].includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}

/** Opens a regular file to read. It follows no link and does not wait on a pipe. The caller closes it. */
export function openFile(real: string): { fd: number; stats: Stats } {
  const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const fd = atEntry(real, (entry) => fs.openSync(entry, flags));
  const stats = fs.fstatSync(fd);
  if (stats.isFile()) return { fd, stats };
  fs.closeSync(fd);
  throw new GateError('not_a_file', `\`${real}\` is ${stats.isDirectory() ? 'a folder' : 'not a regular file'}`);
}

/** The folders above `real` that do not exist, outermost first. */
export function missingParents(real: string): string[] {
  const parent = dirname(real);
  return parent === real || lookAt(parent) ? [] : [...missingParents(parent), parent];
}

export interface Ownership {
  readonly mode: number;
  readonly uid: number;
  readonly gid: number;
}

/** Sets the mode and, where this user may, the owner. */
export function setOwnership(fd: number, { mode, uid, gid }: Ownership): void {
  try {
    fs.fchownSync(fd, uid, gid);
  } catch (error) {
    if (errorCode(error) !== 'EPERM' && errorCode(error) !== 'EINVAL') throw error;
  }
  fs.fchmodSync(fd, mode);
}

export const draftName = (): string => `.gatelatch-${randomUUID()}.tmp`;
export const isDraft = (name: string): boolean => /^\.gatelatch-[\da-f-]{36}\.tmp$/.test(name);

/** Puts a file in place whole or not at all. `fill` writes it; if that throws, nothing changes. */
export async function replaceFile(
  real: string,
  ownership: Ownership | undefined,
  fill: (fd: number) => unknown,
): Promise<void> {
  const folder = pin(dirname(real));
  const draft = join(folder.path, draftName());
  let fd: number | undefined;
  try {
    fd = fs.openSync(draft, 'wx', ownership ? 0o600 : 0o666);
    await fill(fd);
    if (ownership) setOwnership(fd, ownership);
    await flush(fd);
    fs.renameSync(draft, join(folder.path, basename(real)));
  } catch (error) {
    if (fd !== undefined) fs.rmSync(draft, { force: true });
    throw error;
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
    folder.release();
  }
}

export function makeParents(real: string): void {
  for (const parent of missingParents(real)) {
    try {
      atEntry(parent, (entry) => fs.mkdirSync(entry));
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    }
  }
}

/** A descriptor that stands for the file or folder at a real path, to hand to another program. Linux only. */
export const holdEntry = (real: string): number =>
  atEntry(real, (entry) => fs.openSync(entry, O_PATH | constants.O_NOFOLLOW));
