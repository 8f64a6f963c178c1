import fs, { constants } from 'node:fs';
import { dirname } from 'node:path';
import {
  atEntry,
  inFolder,
  isDraft,
  lookAt,
  type Ownership,
  replaceFile,
  setOwnership,
} from '../tools/files/pinned.js';
import type { Blobs } from './blobs.js';
import { forEachOverlapped } from './content.js';
import { expired } from './manifest.js';
import { isIntact } from './packs.js';
import type { Change } from './state.js';

const OWNER_MAY_CHANGE = 0o700;

function setFolder(path: string, ownership: Ownership): void {
  const flags = constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW;
  const fd = atEntry(path, (entry) => fs.openSync(entry, flags));
  try {
    setOwnership(fd, ownership);
  } finally {
    fs.closeSync(fd);
  }
}

/** Removes what is at a path, unless it is a folder that stays or a file that will be replaced in one step. */
function clear({ path, after }: Change): void {
  const stats = lookAt(path);
  if (!stats || (stats.isFile() && after?.type === 'file')) return;
  if (!stats.isDirectory()) atEntry(path, fs.unlinkSync);
  else if (after?.type !== 'folder') atEntry(path, fs.rmdirSync);
}

/** Removes the half-written files that a killed undo left beside these paths. */
export function removeDrafts(paths: readonly string[]): void {
  for (const folder of new Set(paths.map((path) => dirname(path)))) {
    if (!lookAt(folder)?.isDirectory()) continue;
    inFolder(folder, (pinned) => {
      for (const name of fs.readdirSync(pinned).filter(isDraft)) fs.rmSync(`${pinned}/${name}`);
    });
  }
}

/** Brings each path to its `after`, from whatever is there, so it can also take back a run that failed half way. */
export async function applyChanges(blobs: Blobs, parentsFirst: readonly Change[]): Promise<void> {
  const childrenFirst = parentsFirst.toReversed();
  for (const { path } of parentsFirst) {
    const stats = lookAt(path);
    if (stats?.isDirectory()) setFolder(path, { mode: stats.mode | OWNER_MAY_CHANGE, uid: -1, gid: -1 });
  }
  for (const change of childrenFirst) clear(change);
  for (const { path, after } of parentsFirst) {
    if (after?.type === 'link') atEntry(path, (entry) => fs.symlinkSync(after.target, entry));
    if (after?.type === 'folder' && !lookAt(path)) atEntry(path, (entry) => fs.mkdirSync(entry, OWNER_MAY_CHANGE));
  }
  await forEachOverlapped(parentsFirst, async ({ path, after }) => {
    if (after?.type !== 'file') return;
    await replaceFile(path, after, async (fd) => {
      if (!(await isIntact(blobs, after, fd))) throw expired();
    });
  });
  for (const { path, after } of childrenFirst) {
    if (after?.type === 'folder') setFolder(path, after);
  }
}
