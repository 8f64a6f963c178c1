import { join } from 'node:path';
import { realLocation } from '../../kinds/path/locate.js';
import { codingPreset } from '../../policy/coding-preset.js';
import type { PolicyDocument } from '../../policy/schema/index.js';
import type { Host } from './host.js';
import { HOSTS } from './hosts.js';

/** A host's settings: by name in any folder, and by the real paths of the user's and the project's. */
function settingsOf({ settings, folder, userFolder, managed }: Host, project: string): string[] {
  const folders = [userFolder(), join(project, folder)];
  const files = settings.flatMap((name) => folders.map((parent) => join(parent, name)));
  return [
    ...settings.map((name) => `${folder}/${name}`),
    ...new Set([...files, ...files.map((file) => realLocation(file))]),
    ...managed,
  ];
}

/** The coding preset with the hosts' own folders. `program` is the folder of the hook's code. */
export function hookPreset(project: string, program: string, added: readonly string[] = []): PolicyDocument {
  const hosts = Object.values(HOSTS);
  return codingPreset(
    [project, ...added, ...hosts.flatMap((host) => host.noteFolders?.(project) ?? [])],
    [...hosts.flatMap((host) => settingsOf(host, project)), program],
  );
}
