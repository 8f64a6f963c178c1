import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { realLocation } from '../../kinds/path/locate.js';
import { codingPreset } from '../../policy/coding-preset.js';
import type { PolicyDocument } from '../../policy/schema/index.js';
import type { Host } from './host.js';
import { HOSTS } from './hosts.js';

/** A host's settings: by name in any folder, and by path where a variable or a link puts the user's or the project's elsewhere. */
function settingsOf({ settings, folder, userFolder, managed }: Host, project: string): string[] {
  const names = settings.map((name) => `${folder}/${name}`);
  const paths = [userFolder(), join(project, folder)].flatMap((parent) => {
    const files = settings.map((name) => join(parent, name));
    return existsSync(parent) ? [...files, ...files.map((file) => realLocation(file))] : files;
  });
  return [...names, ...new Set(paths.filter((file) => !names.some((name) => file.endsWith(`/${name}`)))), ...managed];
}

/** The coding preset with the hosts' own folders. `program` is the folder of the hook's code. */
export function hookPreset(project: string, program: string, added: readonly string[] = []): PolicyDocument {
  const hosts = Object.values(HOSTS);
  return codingPreset(
    [project, ...added, ...hosts.flatMap((host) => host.noteFolders?.(project) ?? [])],
    [...hosts.flatMap((host) => settingsOf(host, project)), program],
  );
}
