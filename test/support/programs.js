import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** Finds an outside program that some tests need. Where it is missing they are skipped, but never in CI. */
export function findProgram(name, moreFolders = []) {
  const folders = [...moreFolders, ...(process.env.PATH ?? '').split(delimiter)];
  const found = folders.map((folder) => join(folder, name)).find((file) => existsSync(file));
  if (found) return found;
  if (process.env.CI) throw new Error(`\`${name}\` is not installed, and CI skips nothing`);
  process.stderr.write(`Skipping the tests that need \`${name}\`: it is not installed.\n`);
  return undefined;
}
