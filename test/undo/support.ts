import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';

/** All that undo promises to bring back at a path. */
export function picture(path) {
  const stats = fs.lstatSync(path);
  if (stats.isSymbolicLink()) return { link: fs.readlinkSync(path) };
  if (stats.isFile())
    return { mode: stats.mode, bytes: createHash('sha1').update(fs.readFileSync(path)).digest('hex') };
  return { mode: stats.mode, holds: fs.readdirSync(path).map((name) => [name, picture(join(path, name))]) };
}
