import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { GateError } from '../../base/errors.js';
import { isRecord } from '../../base/json.js';
import { visible } from '../../base/visible.js';
import { loadPolicy } from '../../policy/load.js';
import {
  type Consent,
  offerChange,
  readSettings,
  reverted,
  type Settings,
  withValue,
} from '../common/settings-edit.js';
import { entriesIn, handlerFor, settingsFileOf } from './entries.js';
import { HOST_NAMES, HOSTS, type Host, type HostName, userFolderOf } from './hosts.js';
import { projectOf } from './project.js';

export interface InstallFlags extends Consent {
  readonly project?: boolean;
  readonly policy?: string;
  readonly remove?: boolean;
}

type HookLists = Record<string, { hooks: unknown[] }[]>;

/** Takes out each handler, with the group, the event and the `hooks` key that held nothing else. */
function withoutHook(host: Host, settings: Settings): Settings {
  const [entry] = entriesIn(host, settings);
  if (!entry) return settings;
  const { event, at } = entry;
  const lists = settings.value.hooks as HookLists;
  const sizes = [lists[event]?.[at[0]]?.hooks.length, lists[event]?.length, Object.keys(lists).length];
  const paths = [
    ['hooks', event, at[0], 'hooks', at[1]],
    ['hooks', event, at[0]],
    ['hooks', event],
  ];
  const path = paths.find((_, level) => sizes[level] !== 1) ?? ['hooks'];
  return withoutHook(host, withValue(settings, path, undefined));
}

function withHook(host: Host, settings: Settings, flags: readonly string[]): Settings {
  const { hooks = {} } = settings.value;
  if (!isRecord(hooks) || host.events.some((event) => event in hooks && !Array.isArray(hooks[event]))) {
    const problem = 'has a `hooks` that is not an object of lists. It was not changed.';
    throw new GateError('invalid_input', `${settings.file} ${problem}`);
  }
  const wanted = host.events.map((event) => [event, undefined, handlerFor(host, event, flags)] as const);
  const present = entriesIn(host, settings).map(({ event, matcher, handler }) => [event, matcher, { ...handler }]);
  const isPresent = (entry: unknown): boolean => present.some((other) => isDeepStrictEqual(other, entry));
  if (present.length === wanted.length && wanted.every(isPresent)) return settings;
  return wanted.reduce(
    (edited, [event, , handler]) => withValue(edited, ['hooks', event, -1], { hooks: [handler] }),
    reverted(settings, (earlier) => withoutHook(host, earlier)),
  );
}

function hostsFor(name: HostName | undefined, { remove }: InstallFlags): Host[] {
  if (name) return [HOSTS[name]];
  const found = Object.values(HOSTS).filter((host) => remove || existsSync(userFolderOf(host)));
  if (found.length > 0) return found;
  throw new GateError('invalid_input', `found no coding agent's settings; name one: ${HOST_NAMES.join(' or ')}`);
}

function nextStep({ asks, title }: Host): string {
  return asks
    ? `Start ${title} again for it to take effect.`
    : `${title} skips a new or changed hook until you trust it: start ${title} and run /hooks.\n` +
        `${title} cannot ask for the gate, so keep \`gatelatch approvals\` open in another terminal.`;
}

/** Adds the hook to the settings of one host, or of each that is found, or takes it out again. */
export async function install(name: HostName | undefined, flags: InstallFlags): Promise<void> {
  // A policy that does not load would block every event.
  if (flags.policy) loadPolicy(flags.policy);
  const hookFlags = flags.policy ? ['--policy', resolve(flags.policy)] : [];
  for (const host of hostsFor(name, flags)) {
    const before = readSettings(settingsFileOf(host, flags.project ? projectOf(process.cwd()) : undefined));
    const after = flags.remove
      ? reverted(before, (settings) => withoutHook(host, settings))
      : withHook(host, before, hookFlags);
    const file = visible(before.file);
    const told = {
      declined: `${file} was not changed.`,
      unchanged: `The hook is ${flags.remove ? 'not' : 'already'} in ${file}.`,
      written: flags.remove ? `Took the hook out of ${file}.` : `Installed the hook in ${file}.\n${nextStep(host)}`,
    };
    console.log(told[await offerChange(before, after, flags)]);
  }
}
