import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { GateError } from '../../../base/errors.js';
import { visible } from '../../../base/visible.js';
import { readTrusted } from '../../../policy/project/read.js';
import { startWords, writeLauncher } from '../../common/launcher.js';
import { type Consent, offerChange, readSettings, readText, type Text } from '../../common/settings-edit.js';
import type { Host } from '../host.js';
import { HOST_NAMES, type HostName } from '../hosts/names.js';
import { HOSTS } from '../hosts.js';
import { projectOf } from '../project.js';
import { hookFileOf, withHandlers, withoutHandlers } from './entries.js';

export interface InstallFlags extends Consent {
  readonly project?: boolean;
  readonly policy?: string;
  readonly remove?: boolean;
}

/** The hosts that have been run by this user. */
export const foundHosts = (): Host[] => Object.values(HOSTS).filter((host) => existsSync(host.userFolder()));

/** The file as it is, and as it would be with the hook that `words` start, or with none. */
function change(host: Host, file: string, words: readonly string[] | undefined): [Text, Text] {
  const { hook } = host;
  if ('plugin' in hook) return [readText(file), { file, text: words ? hook.plugin(words) : '' }];
  const before = readSettings(file);
  return [before, words ? withHandlers(host, hook, before, words) : withoutHandlers(host, before)];
}

/** Adds the hook to one host's settings, or takes it out again. `hookFlags` follow the host's name in its command. */
export async function installIn(
  host: Host,
  flags: Omit<InstallFlags, 'policy'>,
  hookFlags: readonly string[] = [],
): Promise<void> {
  const file = hookFileOf(host, flags.project ? projectOf(process.cwd()) : undefined);
  const words = flags.remove ? undefined : [...startWords(), 'hook', host.name, ...hookFlags];
  const outcome = await offerChange(...change(host, file, words), 'hook', flags);
  if (words && outcome !== 'declined' && !flags.dryRun) writeLauncher();
  const shown = visible(file);
  const told = {
    declined: `${shown} was not changed.`,
    unchanged: `The hook is ${words ? 'already' : 'not'} in ${shown}.`,
    written: words ? `Installed the hook in ${shown}.\n${host.nextStep}` : `Took the hook out of ${shown}.`,
  };
  console.log(told[outcome]);
}

/** The same for the host of this name, or for each that is found. */
export async function install(name: HostName | undefined, flags: InstallFlags): Promise<void> {
  // A policy that does not load would block every event.
  if (flags.policy) readTrusted(flags.policy);
  const hosts = name ? [HOSTS[name]] : foundHosts();
  if (hosts.length === 0)
    throw new GateError('invalid_input', `found no coding agent's settings; name one: ${HOST_NAMES.join(', ')}`);
  for (const host of hosts) await installIn(host, flags, flags.policy ? ['--policy', resolve(flags.policy)] : []);
}
