// What a scan notes of each entry, as plain numbers: they can cross threads, and 50,000 `Stats` objects are slow to keep.
import { lstatSync } from 'node:fs';
import { sep } from 'node:path';

/** Where each number of an entry stands. */
export const [MODE, UID, GID, INODE, SIZE, MODIFIED, CHANGED, NUMBERS] = [0, 1, 2, 3, 4, 5, 6, 7];
/** In place of a mode. An entry that is gone has the mode 0. */
export const UNREADABLE = -1;

const MAY_BE_ABSENT = { throwIfNoEntry: false };

export const prefixOf = (folder: string): string => (folder.endsWith(sep) ? folder : folder + sep);

/** Fills `numbers`, which must be zero, for the entries `prefix + name`. */
export function statEntries(prefix: string, names: readonly string[], numbers: Float64Array): Float64Array {
  for (let index = 0, at = 0; index < names.length; index++, at += NUMBERS) {
    const name = names[index] as string;
    try {
      const stats = lstatSync(prefix + name, MAY_BE_ABSENT);
      if (stats) {
        numbers[at + MODE] = stats.mode;
        numbers[at + UID] = stats.uid;
        numbers[at + GID] = stats.gid;
        numbers[at + INODE] = stats.ino;
        numbers[at + SIZE] = stats.size;
        numbers[at + MODIFIED] = stats.mtimeMs;
        numbers[at + CHANGED] = stats.ctimeMs;
      } else if (name.includes('\uFFFD')) {
        // A name that is not UTF-8 is listed, but cannot be spelt.
        numbers[at + MODE] = UNREADABLE;
      }
    } catch {
      numbers[at + MODE] = UNREADABLE;
    }
  }
  return numbers;
}
