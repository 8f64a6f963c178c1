import { closeSync, lstatSync, read, readdirSync, type Stats } from 'node:fs';
import { promisify } from 'node:util';
import { GateError } from '../../base/errors.js';
import { inFolder, openFile } from './pinned.js';

const readInto = promisify(read);
/** A byte order mark is kept, so that a file that is read and written back stays the same. */
const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

export const tooLarge = (what: string, bytes: number, maxBytes: number): string =>
  `${what} has ${bytes} bytes; at most ${maxBytes} are accepted (\`files.maxBytes\`)`;

/** The whole text of a file, or an error: never a part of it. */
export async function readText(real: string, maxBytes: number): Promise<string> {
  const { fd, stats } = openFile(real);
  try {
    if (stats.size > maxBytes) throw new GateError('file_too_large', tooLarge(`\`${real}\``, stats.size, maxBytes));
    // One byte to spare shows a file that is longer than it said.
    const buffer = Buffer.allocUnsafe(stats.size + 1);
    let length = 0;
    for (let got = -1; got !== 0 && length < buffer.length; length += got) {
      got = (await readInto(fd, buffer, length, buffer.length - length, null)).bytesRead;
    }
    if (length > stats.size) throw new GateError('file_changed', `\`${real}\` grew while it was read. Read it again`);
    return decode(real, buffer.subarray(0, length));
  } finally {
    closeSync(fd);
  }
}

function decode(real: string, bytes: Buffer): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw new GateError('not_text', `\`${real}\` is not UTF-8 text (${bytes.length} bytes)`);
  }
}

function describe(name: string, stats: Stats | undefined): { name: string; type: string; bytes?: number } {
  if (stats?.isFile()) return { name, type: 'file', bytes: stats.size };
  if (stats?.isDirectory()) return { name, type: 'folder' };
  return { name, type: stats?.isSymbolicLink() ? 'link' : 'other' };
}

/** A folder's entries by name. `more` counts those that were left out. */
export function listFolder(real: string, maxEntries: number) {
  return inFolder(real, (folder) => {
    const names = readdirSync(folder).sort();
    const entries = names
      .slice(0, maxEntries)
      .map((name) => describe(name, lstatSync(`${folder}/${name}`, { throwIfNoEntry: false })));
    return names.length > maxEntries ? { entries, more: names.length - maxEntries } : { entries };
  });
}
