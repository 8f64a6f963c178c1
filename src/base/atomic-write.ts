import { randomUUID } from 'node:crypto';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { privateFolder } from './state-folder.js';

/** Writes a private file. Another process, or a reader after a crash, sees all of it or none. */
export function writeAtomically(file: string, content: string | Uint8Array): void {
  // Not the process id: containers that share a folder often have the same one.
  const temporary = `${file}.${randomUUID()}.tmp`;
  privateFolder(dirname(file));
  try {
    writeFileSync(temporary, content, { mode: 0o600, flush: true });
    renameSync(temporary, file);
  } finally {
    rmSync(temporary, { force: true });
  }
}
