import { existsSync, lstatSync, readlinkSync, realpathSync, type Stats } from 'node:fs';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { windowsPath } from './platform.js';

export const MAX_PATH_LENGTH = 4096;
const MAX_LINKS = 40;

/** The absolute form of a value. `..` stays in it, because its meaning depends on the links before it. */
export function absolute(given: string, base: string, userHome: string, platform = process.platform): string {
  const value = platform === 'win32' ? windowsPath(given) : given;
  if (platform === 'win32' && /^[a-z]:\//i.test(value)) return value;
  if (value === '~' || value.startsWith('~/')) return userHome + value.slice(1);
  if (/^file:\//i.test(value)) return fileURLToPath(value);
  return isAbsolute(value) ? value : base + sep + value;
}

/** What stands at a path itself. Nothing does below a plain file, or in a folder that this user cannot enter. */
export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Whether a path is a folder, or a link to one. */
export const isDirectory = (path: string): boolean => entryAt(path + sep)?.isDirectory() === true;

/** Where the system would end up, also for a file that does not exist yet or a link that dangles. Throws on a loop. */
export function realLocation(path: string, links = { left: MAX_LINKS }): string {
  const missing: string[] = [];
  let known = path;
  while (!existsSync(known) && dirname(known) !== known) {
    missing.push(basename(known));
    known = dirname(known);
  }
  let real = realpathSync.native(known);
  for (const name of missing.reverse()) {
    const parent = real;
    real = join(parent, name);
    if (!entryAt(real)?.isSymbolicLink()) continue;
    if (links.left-- === 0) throw new Error('its links form a loop');
    const target = readlinkSync(real);
    real = realLocation(isAbsolute(target) ? target : parent + sep + target, links);
  }
  return real;
}

/** Deleting or moving acts on a final link itself, unless a trailing slash leads through it. */
export function entryLocation(path: string): string {
  if (path.endsWith(sep)) return realLocation(path);
  const entry = join(realLocation(dirname(path)), basename(path));
  return entryAt(entry)?.isSymbolicLink() ? entry : realLocation(entry);
}
