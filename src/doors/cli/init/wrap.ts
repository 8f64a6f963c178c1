import { join } from 'node:path';
import { z } from 'zod';
import { type Settings, withValue } from '../../common/settings-edit.js';
import { headerVariable, URL_VARIABLE } from '../../mcp/upstream/spec.js';
import type { ServerEntry } from './clients.js';

const variables = z.record(z.string(), z.string());
const local = z.object({
  type: z.literal('stdio').optional(),
  command: z.string(),
  args: z.array(z.string()).default([]),
  env: z.record(z.string(), z.coerce.string()).default({}),
  envFile: z.string().optional(),
  cwd: z.string().optional(),
});
/** With any other key, such as the client's own OAuth settings, the server might not work behind the gateway. */
const remote = z.strictObject({
  type: z.enum(['http', 'streamable-http', 'sse']).optional(),
  url: z.string(),
  headers: variables.default({}),
  disabled: z.literal(false).optional(),
  timeout: z.number().optional(),
  description: z.string().optional(),
  gallery: z.unknown().optional(),
  version: z.unknown().optional(),
});

/** A server as its client's file gives it, with the client's variables still in it. */
export type Launch = z.infer<typeof local> | z.infer<typeof remote>;

export const launchOf = ({ value }: ServerEntry): Launch | undefined => z.union([local, remote]).safeParse(value).data;

const argsOf = ({ value }: ServerEntry): string[] => (Array.isArray(value.args) ? value.args.map(String) : []);

/** Whether the entry already starts a gateway, by `init` or by hand. */
export function isGuarded(entry: ServerEntry): boolean {
  const words = [String(entry.value.command), ...argsOf(entry)];
  const before = words[words.indexOf('mcp') - 1] ?? '';
  return isWrapped(entry) || /gatelatch(\.cmd|\.cjs|.*cli\.js)?$/.test(before);
}

export function isWrapped(entry: ServerEntry): boolean {
  const args = argsOf(entry);
  return (
    args[1] === 'mcp' &&
    args[2] === '--policy' &&
    args[4] === '--name' &&
    (args.includes('--') || args[6] === '--remote')
  );
}

/** Sets only the keys that differ, so that the rest of the entry keeps its lines and comments. */
const withKeys = (settings: Settings, { path }: ServerEntry, keys: Record<string, unknown>): Settings =>
  Object.entries(keys).reduce((edited, [key, value]) => withValue(edited, [...path, key], value), settings);

/** Puts the gateway in front of the server. Its name, variables and secrets stay in the client's file. */
export function wrapped(settings: Settings, entry: ServerEntry, launch: Launch, policy: string): Settings {
  const command = process.execPath;
  const gateway = [join(import.meta.dirname, 'gatelatch.cjs'), 'mcp', '--policy', policy, '--name', entry.name];
  if ('command' in launch)
    return withKeys(settings, entry, { command, args: [...gateway, '--', launch.command, ...launch.args] });

  // Any user of the machine can read a command line, and an address may hold a key too, so both travel in the environment.
  const headers = Object.entries(launch.headers);
  const flags = [...(launch.type ? ['--type', launch.type] : []), ...headers.flatMap(([name]) => ['--header', name])];
  return withKeys(settings, entry, {
    ...(launch.type && { type: 'stdio' }),
    command,
    args: [...gateway, '--remote', ...flags],
    env: {
      [URL_VARIABLE]: launch.url,
      ...Object.fromEntries(headers.map(([name, text]) => [headerVariable(name), text])),
    },
    url: undefined,
    headers: undefined,
  });
}

export function unwrapped(settings: Settings, entry: ServerEntry): Settings {
  const flags = argsOf(entry);
  if (flags.includes('--')) {
    const [command, ...args] = flags.slice(flags.indexOf('--') + 1);
    return withKeys(settings, entry, { command, args: args.length > 0 ? args : undefined });
  }
  const valuesOf = (flag: string): string[] => flags.filter((_, index) => flags[index - 1] === flag);
  const [type] = valuesOf('--type');
  const env = variables.safeParse(entry.value.env).data ?? {};
  const headers = valuesOf('--header').map((name) => [name, env[headerVariable(name)]]);
  return withKeys(settings, entry, {
    type,
    url: env[URL_VARIABLE],
    headers: headers.length > 0 ? Object.fromEntries(headers) : undefined,
    command: undefined,
    args: undefined,
    env: undefined,
  });
}
