import { GateError, messageOf } from '../../../base/errors.js';
import { visibleLines } from '../../../base/visible.js';
import { startProblem } from '../../common/launcher.js';
import { readSettings, type Settings } from '../../common/settings-edit.js';
import { HOSTS } from '../../hooks/hosts.js';
import { foundHosts, installIn } from '../../hooks/setup/install.js';
import { offerSandbox } from '../../hooks/setup/sandbox.js';
import { installedFlags } from '../../hooks/setup/status.js';
import { clientFiles, entriesIn } from './clients.js';
import { guardServers, type ServerFlags, secretsIn } from './servers.js';
import { gatewayIn, isGuarded } from './wrap.js';

export interface InitFlags extends ServerFlags {
  readonly sandbox?: boolean;
}

/** Guards one coding agent, client or file, or all that are found. A file that cannot be used does not stop the others. */
export async function init(client: string | undefined, flags: InitFlags): Promise<void> {
  const faults = new Set<string>();
  async function attempt(step: () => unknown): Promise<void> {
    try {
      await step();
    } catch (error) {
      if (!(error instanceof GateError && error.code === 'invalid_input')) throw error;
      faults.add(messageOf(error));
    }
  }
  const hosts = client === undefined ? foundHosts() : Object.values(HOSTS).filter(({ name }) => name === client);
  const files: Settings[] = [];
  for (const file of clientFiles(client)) await attempt(() => files.push(readSettings(file)));
  const withServers = files.filter((settings) => entriesIn(settings).length > 0);
  if (hosts.length + withServers.length + faults.size === 0) {
    const where = client ? ` in \`${client}\`` : '';
    throw new GateError(
      'invalid_input',
      `found no MCP servers${where} and no coding agent. Name a client's file, such as .mcp.json`,
    );
  }

  const consent = { ...flags, hide: withServers.flatMap(secretsIn) };
  const hooks = hosts.map((host) => () => installIn(host, { ...consent, remove: flags.undo }, installedFlags(host)));
  const gateways = withServers.map(
    ({ file }) =>
      () =>
        guardServers(readSettings(file), flags),
  );
  const sandboxes = hosts.map((host) => () => offerSandbox(host, consent));
  // One file may get several changes, which come back byte for byte only in the reverse order.
  for (const step of flags.undo ? [...gateways, ...hooks] : [...hooks, ...gateways, ...sandboxes]) await attempt(step);
  if (faults.size > 0) throw new GateError('invalid_input', [...faults].join('\n'));
}

export interface ClientStatus {
  readonly file: string;
  /** The names of its servers that start through a gateway, and of the others. */
  readonly guarded: readonly string[];
  readonly unguarded: readonly string[];
  /** Why the file cannot be read, or a server that `init` guarded could not start now. */
  readonly problems: readonly string[];
}

/** The state of each client's file that is found. It starts no server. */
export function clientStatus(): ClientStatus[] {
  const known = new Map<string, string | undefined>();
  return clientFiles(undefined).map((file) => {
    try {
      const entries = entriesIn(readSettings(file));
      const problems = entries.flatMap((entry) => {
        const start = gatewayIn(entry)?.start;
        if (start && !known.has(start.join())) known.set(start.join(), startProblem(start));
        const problem = start && known.get(start.join());
        return problem ? [visibleLines(`\`${entry.name}\` in ${file} cannot start: ${problem}`)] : [];
      });
      const names = (guarded: boolean): string[] =>
        entries.filter((entry) => isGuarded(entry) === guarded).map(({ name }) => name);
      return { file, guarded: names(true), unguarded: names(false), problems };
    } catch (error) {
      return { file, guarded: [], unguarded: [], problems: [messageOf(error)] };
    }
  });
}
