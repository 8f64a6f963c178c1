import { dirname, join, resolve } from 'node:path';
import { smallFileText } from './content.js';
import { entryAt, realLocation } from './locate.js';

const GIT_TIMEOUT_MS = 2000;

/** The nearest folder at or above a path that holds a `.git`. */
export function checkoutOf(path: string): string | undefined {
  for (let folder = path; folder !== dirname(folder); folder = dirname(folder)) {
    if (entryAt(join(folder, '.git'))) return folder;
  }
  return undefined;
}

/** The `.git` folder that all worktrees of a repository share. A linked worktree counts only if that folder lists it. */
export function repositoryOf(checkout: string): string | undefined {
  const entry = join(checkout, '.git');
  if (entryAt(entry)?.isDirectory()) return entry;
  const link = smallFileText(entry)?.match(/^gitdir: (.+)/)?.[1];
  if (!link) return undefined;
  const own = realLocation(resolve(checkout, link.trim()));
  const back = smallFileText(join(own, 'gitdir'))?.trim();
  return back && realLocation(resolve(own, back)) === entry ? dirname(dirname(own)) : undefined;
}

/** A repository's file system monitor is a program of its choice, so it is switched off. Most events need no process. */
const git = (checkout: string, ...args: string[]) =>
  process.getBuiltinModule('node:child_process').spawnSync('git', ['-c', 'core.fsmonitor=false', ...args], {
    cwd: checkout,
    timeout: GIT_TIMEOUT_MS,
    encoding: 'utf8',
  });

/** Whether git surely tracks nothing at or below a path, which may hold wildcards. A folder's placeholder is nothing. */
export function isUntracked(checkout: string, path: string): boolean {
  const { status, stdout } = git(checkout, 'ls-files', '-z', '--', path, `${path}/*`);
  return status === 0 && stdout.split('\0').every((file) => /^$|\/\.(gitkeep|keep|gitignore)$/.test(file));
}

export const isIgnored = (checkout: string, path: string): boolean =>
  git(checkout, 'check-ignore', '-q', '--', path).status === 0;

/** The address of the remote `origin`. */
export const originOf = (checkout: string): string => git(checkout, 'remote', 'get-url', 'origin').stdout?.trim() ?? '';
