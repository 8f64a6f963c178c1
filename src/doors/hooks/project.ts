import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

/** The repository that holds `cwd`, or else `cwd` itself. A repository of dotfiles in the home folder is no project. */
export function projectOf(cwd: string): string {
  const start = existsSync(cwd) ? realpathSync.native(cwd) : resolve(cwd);
  const home = homedir();
  for (let folder = start; folder !== home && folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
  }
  return start;
}
