// A file that does not exist yet cannot be mounted read-only, so new ones that would run later are dealt with afterwards.
import { randomBytes } from 'node:crypto';
import { readdirSync, readlinkSync, renameSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { atEntry, inFolder, lookAt } from '../files/pinned.js';
import type { ScanResult } from './scan.js';

/** A link cannot be mounted over either, so it is known by where it leads. */
export const identity = (path: string): string =>
  lookAt(path)?.isSymbolicLink() ? `${path}\0${atEntry(path, (entry) => readlinkSync(entry))}` : path;

/** What `git init` and `git worktree add` leave: settings in a new folder, and hooks that are only samples. */
function startsRepository(path: string, before: ScanResult, after: ScanResult): boolean {
  if (basename(path) === '.git') return !before.guarded.includes(path) && lookAt(path)?.isFile() === true;
  if (!after.gitFolders.has(dirname(path)) || before.gitFolders.has(dirname(path))) return false;
  if (basename(path) !== 'hooks') return true;
  if (!lookAt(path)?.isDirectory()) return false;
  return inFolder(path, (folder) => readdirSync(folder)).every((name) => name.endsWith('.sample'));
}

/** Renames each of `created` so that nothing runs it, and says what was done. */
export function quarantine(created: readonly string[], before: ScanResult, after: ScanResult): string[] {
  return created.flatMap((path) => {
    const suffix = `.held-${randomBytes(3).toString('hex')}`;
    const note = `\`${path}\` is a protected name that the command did not mention.`;
    try {
      if (startsRepository(path, before, after)) return [];
      atEntry(path, (entry) => renameSync(entry, entry + suffix));
      return `${note} It was renamed to \`${path}${suffix}\`.`;
    } catch {
      return `${note} It could not be renamed.`;
    }
  });
}
