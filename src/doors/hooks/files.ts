import { renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { privateFolder } from '../../base/state-folder.js';

/** Writes a file of the state folder so that a hook running beside this one, or after a crash, sees all of it or none. */
export function writeWhole(file: string, content: string | Uint8Array): void {
  const draft = `${file}.${process.pid}.tmp`;
  privateFolder(dirname(file));
  writeFileSync(draft, content, { mode: 0o600, flush: true });
  renameSync(draft, file);
}
