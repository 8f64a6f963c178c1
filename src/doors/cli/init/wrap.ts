import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../../base/json.js';
import { stateFolder } from '../../../base/state-folder.js';
import { startWords } from '../../common/launcher.js';
import { type Settings, withValue } from '../../common/settings-edit.js';
import { headerVariable, URL_VARIABLE } from '../../mcp/upstream/spec.js';
import type { ServerEntry } from './clients.js';
import { commandWords, type Launch, URL_KEYS } from './launch.js';

/** Holds a remote entry's own key for the address, and its `type`, for taking the change back. */
const SPELLING = 'GATELATCH_SPELLING';

/** OpenCode has the command and its arguments in one list, and other words for `env` and `stdio`. */
const isOpenCode = ({ path }: ServerEntry): boolean => path.length === 2 && path[0] === 'mcp';
const envKey = (entry: ServerEntry): string => (isOpenCode(entry) ? 'environment' : 'env');
const headersKey = ({ path }: ServerEntry): string => (path[0] === 'mcp_servers' ? 'http_headers' : 'headers');

function envOf(entry: ServerEntry): Record<string, unknown> {
  const env = entry.value[envKey(entry)];
  return isRecord(env) ? { ...env } : {};
}

function commandKeys(entry: ServerEntry, words: readonly string[]): Record<string, unknown> {
  const [command, ...args] = words;
  return isOpenCode(entry) ? { command: words } : { command, args: args.length > 0 ? args : undefined };
}

/** For an entry that `init` changed: the words that start gatelatch, and those from `mcp` on. */
export function gatewayIn({ value }: ServerEntry): { start: string[]; flags: string[] } | undefined {
  const words = commandWords(value);
  const at = words.indexOf('mcp');
  const flags = words.slice(at);
  const isWrapped =
    flags[1] === '--policy' && flags[3] === '--name' && (flags.includes('--') || flags[5] === '--remote');
  return at > 0 && at <= 2 && isWrapped ? { start: words.slice(0, at), flags } : undefined;
}

/** Whether the entry already starts a gateway, by `init` or by hand. */
export function isGuarded(entry: ServerEntry): boolean {
  const words = commandWords(entry.value);
  return (
    gatewayIn(entry) !== undefined || /gatelatch(\.cmd|\.cjs|.*cli\.js)?$/.test(words[words.indexOf('mcp') - 1] ?? '')
  );
}

/** Sets only the keys that differ, so that the rest of the entry keeps its lines and comments. */
const withKeys = (settings: Settings, { path, value }: ServerEntry, keys: Record<string, unknown>): Settings =>
  Object.entries(keys)
    .filter(([key, wanted]) => !isDeepStrictEqual(value[key], wanted))
    .reduce((edited, [key, wanted]) => withValue(edited, [...path, key], wanted), settings);

/** Starts the gateway with these flags. A client may hand a server no variable that its entry does not name. */
export function withGateway(settings: Settings, entry: ServerEntry, flags: readonly string[]): Settings {
  const edited = withKeys(settings, entry, commandKeys(entry, [...startWords(), ...flags]));
  if (envOf(entry).GATELATCH_HOME === stateFolder()) return edited;
  return withValue(edited, [...entry.path, envKey(entry), 'GATELATCH_HOME'], stateFolder());
}

/** Puts the gateway in front of the server. Its name, variables and secrets stay in the client's file. */
export function wrapped(settings: Settings, entry: ServerEntry, launch: Launch, policy: string): Settings {
  const gateway = ['mcp', '--policy', policy, '--name', entry.name];
  if ('command' in launch) return withGateway(settings, entry, [...gateway, '--', launch.command, ...launch.args]);

  // Any user of the machine can read a command line, and an address may hold a key too, so both travel in the environment.
  const { type } = entry.value;
  const urlKey = URL_KEYS.find((key) => key in entry.value) ?? 'url';
  const headers = Object.entries(launch.headers);
  const flags = [...(launch.type ? ['--type', launch.type] : []), ...headers.flatMap(([name]) => ['--header', name])];
  const local = withKeys(settings, entry, {
    type: type && (isOpenCode(entry) ? 'local' : 'stdio'),
    [envKey(entry)]: {
      [URL_VARIABLE]: launch.url,
      ...Object.fromEntries(headers.map(([name, text]) => [headerVariable(name), text])),
      ...((urlKey !== 'url' || type !== launch.type) && { [SPELLING]: [urlKey, type ?? []].flat().join(' ') }),
    },
    [urlKey]: undefined,
    [headersKey(entry)]: undefined,
  });
  return withGateway(local, entry, [...gateway, '--remote', ...flags]);
}

export function unwrapped(settings: Settings, entry: ServerEntry): Settings {
  const flags = gatewayIn(entry)?.flags;
  if (!flags) return settings;
  const { GATELATCH_HOME: _, ...env } = envOf(entry);
  if (flags.includes('--')) {
    const command = commandKeys(entry, flags.slice(flags.indexOf('--') + 1));
    return withKeys(settings, entry, { ...command, [envKey(entry)]: Object.keys(env).length > 0 ? env : undefined });
  }
  const valuesOf = (flag: string): string[] => flags.filter((__, index) => flags[index - 1] === flag);
  const [urlKey = 'url', type] = env[SPELLING] ? String(env[SPELLING]).split(' ') : ['url', ...valuesOf('--type')];
  const headers = valuesOf('--header').map((name) => [name, env[headerVariable(name)]]);
  return withKeys(settings, entry, {
    type,
    [urlKey]: env[URL_VARIABLE],
    [headersKey(entry)]: headers.length > 0 ? Object.fromEntries(headers) : undefined,
    command: undefined,
    args: undefined,
    [envKey(entry)]: undefined,
  });
}
