import { resolve } from 'node:path';
import { entryAt, isDirectory } from '../path/locate.js';
import { within } from '../path/patterns.js';
import type { Arg } from './arg.js';
import { under } from './glob.js';
import type { Shell } from './types.js';

const SYSTEM_ROOT = /^\/(bin|boot|dev|etc|home|lib\w*|opt|root|sbin|srv|usr|var|Users|System|Library|Applications)$/;

/** Whether the path is a folder, seen from any of the folders that the shell may be in. */
export const isFolder = (arg: Arg, shell: Shell): boolean => absolutePaths(arg, shell).some(isDirectory);

export const exists = (arg: Arg, shell: Shell): boolean => absolutePaths(arg, shell).some((path) => entryAt(path));

export function absolutePaths({ text, unknown }: Arg, { scope }: Shell): string[] {
  if (unknown || text === '') return [];
  return text.startsWith('/') ? [text] : scope.state.folders.map((folder) => under(folder, text));
}

/** Whether the path is the root, a home or a folder that the system needs, or everything in one of them. */
export function isSystemRoot(arg: Arg, shell: Shell): boolean {
  if (arg.among && !arg.wildcard)
    return arg.among.whole === true && arg.among.roots.some((root) => isSystemRoot(root, shell));
  const holder = /^(|.*\/)\*+\/?$/s.exec(arg.wildcard ?? '')?.[1];
  return absolutePaths(holder === undefined ? arg : { text: holder || '.' }, shell)
    .map((path) => resolve(path))
    .some((path) => SYSTEM_ROOT.test(path) || within(path, shell.gatePaths.userHome));
}
