import { renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { privateFolder } from './state-folder.js';

/** Writes a private file. Another process, or a reader after a crash, sees all of it or none. */
export function writeAtomically(file: string, content: string | Uint8Array): void {
  const temporary = `${file}.${process.pid}.tmp`;
  privateFolder(dirname(file));
  writeFileSync(temporary, content, { mode: 0o600, flush: true });
  renameSync(temporary, file);
}
