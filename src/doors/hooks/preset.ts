import { join } from 'node:path';
import { realLocation } from '../../kinds/path/locate.js';
import { codingPreset } from '../../policy/coding-preset.js';
import type { PolicyDocument } from '../../policy/schema/index.js';
import type { Host } from './host.js';
import { HOSTS } from './hosts.js';

/** A host's settings: by name in any folder, and by the real paths of the user's and the project's, which also guards the folders above them. */
function settingsOf({ settings, folder, userFolder, managed }: Host, project: string): string[] {
  const files = settings.flatMap((name) => [join(userFolder(), name), join(project, folder, name)]);
  const paths = new Set(files.flatMap((file) => [file, realLocation(file)]));
  return [...settings.map((name) => `${folder}/${name}`), ...paths, ...managed];
}

/** The coding preset with the hosts' own folders. `program` is the folder of the hook's code. */
export function hookPreset(project: string, program: string, added: readonly string[] = []): PolicyDocument {
  const hosts = Object.values(HOSTS);
  return codingPreset(
    [project, ...added, ...hosts.flatMap((host) => host.noteFolders?.(project) ?? [])],
    [...hosts.flatMap((host) => settingsOf(host, project)), program],
  );
}
