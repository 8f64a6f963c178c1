// A session's project decides which policy the gate opens with, so it is kept in a file, outside the store.
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeAtomically } from '../../base/atomic-write.js';
import { sha256 } from '../../base/digest.js';
import { DAY_MS } from '../../base/time.js';
import type { Fields, HookEvent } from './event.js';
import type { Host } from './host.js';
import { projectOf } from './project.js';

const KEPT_MS = 90 * DAY_MS;
/** Reading this much of a transcript again costs less than writing the file. */
const REREAD_BYTES = 256 * 1024;

interface Kept {
  readonly project: string;
  readonly added?: readonly string[];
  /** How far the transcript has been read. */
  readonly end?: number;
}

function removeOld(folder: string): void {
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const file = join(folder, name);
    const changedAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - changedAt > KEPT_MS) rmSync(file, { force: true });
  }
}

/** The folders that the user gave the session, its project first. Nothing that the model does can move them. */
export function sessionFolders(home: string, host: Host, event: HookEvent, fields: Fields): [string, ...string[]] {
  const file = join(home, 'hooks', 'sessions', sha256(`${host.name}:${event.session}`).slice(0, 32));
  const kept: Kept | undefined = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
  const [opened, ...others] = event.folders ?? [];
  const project = opened || !kept ? projectOf(opened ?? event.cwd) : kept.project;
  const { folders, end = 0 } = host.addedFolders?.(fields, kept?.end ?? 0) ?? {};
  const added = folders ?? kept?.added ?? [];
  if (!kept) removeOld(dirname(file));
  if (project !== kept?.project || folders || end > (kept.end ?? 0) + REREAD_BYTES)
    writeAtomically(file, JSON.stringify({ project, added, end } satisfies Kept));
  return [project, ...others, ...added];
}
