import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { fingerprintOf } from '../../../base/digest.js';
import { GateError } from '../../../base/errors.js';
import type { UpstreamSettings } from '../../../policy/schema/servers.js';
import type { LoadedPolicy } from '../../../policy/types.js';

const CREDENTIAL_NAME = /secret|passw|token|auth|key|cookie|credential/i;
const RUNNER = /^(npx|pnpx|bunx?|node|deno|uvx|python[\d.]*)(\.exe|\.cmd)?$/;

/** One upstream server: how to reach it, and who it is. */
export interface UpstreamSpec {
  /** For people, and the prefix of its tools. */
  readonly name: string;
  /** Absent for a server named on the command line, whose tools are in `core`. */
  readonly group?: string;
  /** The client knows it by this name, as a server of its own: the gate's names have the prefix, the client's do not. */
  readonly keepsToolNames?: boolean;
  /** Stays the same while the server does. Pins, approvals and grants are bound to it. It shows no secret. */
  readonly source: string;
  /** With an absolute `cwd`. */
  readonly settings: UpstreamSettings;
}

export function namedUpstream(name: string, given: UpstreamSettings, folder: string): UpstreamSpec {
  const settings = { ...given, cwd: resolve(folder, given.cwd ?? '.') };
  // Credentials are not part of a server's identity. Its database or folder is.
  const variables = Object.entries({ ...settings.env, ...settings.headers });
  const identity = {
    target: settings.url ?? settings.command,
    args: (settings.args ?? []).map((text) => located(text, settings.cwd)),
    variables: Object.fromEntries(variables.filter(([key]) => !CREDENTIAL_NAME.test(key))),
  };
  const source = `${name}#${fingerprintOf(identity).slice(0, 16)}`;
  return { name, group: name, source, settings };
}

export function policyUpstreams({ document, folder }: LoadedPolicy): UpstreamSpec[] {
  return Object.entries(document.servers ?? {}).map(([name, settings]) => namedUpstream(name, settings, folder));
}

/** What the command line says of its server, besides how to start it. */
export interface ServerFlags {
  readonly name?: string;
  readonly type?: UpstreamSettings['type'];
  readonly header?: readonly string[];
}

export const URL_VARIABLE = 'MCP_URL';
export const headerVariable = (header: string): string => `MCP_HEADER_${header.toUpperCase().replace(/\W/g, '_')}`;

/**
 * The server after `--`. The client's entry gave its environment to the gateway, so it is handed on, without the
 * gate's own variables and those that the policy reads.
 */
export function commandLineUpstream(
  [command = '', ...args]: readonly string[],
  policy: LoadedPolicy,
  { name, type, header = [] }: ServerFlags,
): UpstreamSpec {
  const naming = { group: undefined, keepsToolNames: name !== undefined };
  if (/^https?:\/\//.test(command)) {
    if (!URL.canParse(command)) throw new GateError('invalid_input', "the server's URL is malformed");
    const headers = Object.fromEntries(header.map((key) => [key, headerValue(key)]));
    return { ...namedUpstream(name ?? new URL(command).hostname, { url: command, type, headers }, '.'), ...naming };
  }
  if (type || header.length > 0)
    throw new GateError('invalid_input', '--type and --header need a URL after `--`, or --remote');
  const program = (RUNNER.test(basename(command)) && args.find((text) => !text.startsWith('-'))) || command;
  const stem = basename(program.replace(/([\\/](dist|build|src))?[\\/](index|main|server)\.\w+$/, ''));
  const spec = namedUpstream(name ?? stem, { command, args }, '.');
  const given = Object.entries(process.env as Record<string, string>).filter(
    ([key, value]) => !key.startsWith('GATELATCH_') && !policy.secrets.includes(value),
  );
  return { ...spec, ...naming, settings: { ...spec.settings, env: Object.fromEntries(given) } };
}

/** The server of `--remote`, in the form of one after `--`. */
export function remoteCommandLine(given: readonly string[]): string[] {
  const url = process.env[URL_VARIABLE] ?? '';
  if (given.length === 0 && /^https?:\/\//.test(url)) return [url];
  throw new GateError('invalid_input', `--remote needs an http(s) URL in $${URL_VARIABLE}, and no server after \`--\``);
}

function headerValue(header: string): string {
  const value = process.env[headerVariable(header)];
  if (value !== undefined) return value;
  if (!/^[\w-]+$/.test(header)) throw new GateError('invalid_input', "--header takes only a header's name");
  throw new GateError('invalid_input', `--header ${header} needs its value in $${headerVariable(header)}`);
}

/** `server.js` and `.` mean another thing in each folder, so an argument that names a file stands for its full path. */
const located = (text: string, cwd: string): string => (existsSync(resolve(cwd, text)) ? resolve(cwd, text) : text);
