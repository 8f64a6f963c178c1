// Reads the clients' many spellings of a server into one.
import { existsSync } from 'node:fs';
import { z } from 'zod';
import { wordsOf } from '../../common/words.js';
import type { ServerEntry } from './clients.js';

export const URL_KEYS = ['url', 'serverUrl', 'httpUrl'] as const;

const variables = z.record(z.string(), z.coerce.string());
const local = z.object({
  type: z.enum(['stdio', 'local']).optional(),
  command: z.union([z.string(), z.array(z.string())]),
  args: z.array(z.string()).default([]),
  env: variables.optional(),
  environment: variables.optional(),
  envFile: z.string().optional(),
  cwd: z.string().optional(),
});
/** Keys that mean the same for a local server. */
const HARMLESS = `disabled enabled required timeout startup_timeout_sec tool_timeout_sec description gallery version trust
  includeTools excludeTools enabled_tools disabled_tools disabledTools alwaysAllow autoApprove`;
/** With any other key, such as the client's own OAuth settings, the server might not work behind the gateway. */
const remote = z.strictObject({
  ...Object.fromEntries(HARMLESS.split(/\s+/).map((key) => [key, z.unknown().optional()])),
  type: z
    .string()
    .regex(/^(sse|remote|(streamable[-_]?)?http)$/i)
    .optional(),
  url: z.string().optional(),
  serverUrl: z.string().optional(),
  httpUrl: z.string().optional(),
  headers: variables.optional(),
  http_headers: variables.optional(),
});

/** A server as its client's file gives it, with the client's variables still in it. */
export type Launch =
  | { command: string; args: string[]; env: Record<string, string>; envFile?: string; cwd?: string }
  | { url: string; type?: 'http' | 'sse'; headers: Record<string, string> };

/** Some clients split a `command` that holds its arguments. A path with spaces is one word. */
export function commandWords({ command, args }: ServerEntry['value']): string[] {
  const isLine = typeof command === 'string' && /^[^$]*\s/.test(command) && !existsSync(command);
  const [first = '', ...rest] = isLine ? wordsOf(command) : [];
  const isBrokenPath = /[\\/]/.test(first) && !existsSync(first);
  const words = isLine && !isBrokenPath ? [first, ...rest] : [command ?? []].flat();
  return [...words, ...(Array.isArray(args) ? args : [])].map(String);
}

export function launchOf({ value }: ServerEntry): Launch | undefined {
  const started = local.safeParse(value).data;
  if (started) {
    const [command = '', ...args] = commandWords(value);
    return { command, args, env: started.env ?? started.environment ?? {}, envFile: started.envFile, cwd: started.cwd };
  }
  const reached = remote.safeParse(value).data;
  const [url, another] = URL_KEYS.flatMap((key) => reached?.[key] ?? []);
  if (!reached || !url || another) return undefined;
  const isHttp = reached.httpUrl !== undefined || /http/i.test(reached.type ?? '');
  const type = reached.type === 'sse' ? 'sse' : isHttp ? 'http' : undefined;
  return { url, type, headers: reached.headers ?? reached.http_headers ?? {} };
}
