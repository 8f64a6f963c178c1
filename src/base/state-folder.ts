import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';

/** Where the store, keys and snapshots live. It never depends on the current folder. */
export function stateFolder(): string {
  return resolve(process.env.GATELATCH_HOME || envPaths('gatelatch', { suffix: '' }).data);
}

/** Creates a folder that only this user can enter, and returns its path. */
export function privateFolder(...parts: string[]): string {
  const folder = join(...parts);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}
