import { join } from 'node:path';
import { realLocation } from '../../kinds/path/locate.js';
import { codingPreset } from '../../policy/coding-preset.js';
import type { PolicyDocument } from '../../policy/schema/index.js';
import { HOSTS, userFolderOf } from './hosts.js';

const MANAGED_SETTINGS = ['/etc/claude-code', '/Library/Application Support/ClaudeCode', '/etc/codex'];

/** Both hosts' settings: by name in any folder, and by the real paths of the user's and the project's. */
function hookSettings(project: string): string[] {
  return Object.values(HOSTS).flatMap((host) =>
    host.settings.flatMap((name) => {
      const files = [join(userFolderOf(host), name), join(project, host.folder, name)];
      return [`${host.folder}/${name}`, ...new Set(files.flatMap((file) => [file, realLocation(file)]))];
    }),
  );
}

/** The coding preset with the hosts' own folders. `program` is the folder of the hook's code. */
export const hookPreset = (project: string, program: string): PolicyDocument =>
  codingPreset(
    [project, join(userFolderOf(HOSTS['claude-code']), 'plans')],
    [...hookSettings(project), ...MANAGED_SETTINGS, program],
  );
