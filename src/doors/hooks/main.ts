// The entry of the hook's own bundle. See launch.ts.
import { parseArgs } from 'node:util';
import { GateError } from '../../base/errors.js';
import { readEvent } from './event.js';
import { handle, type Installation } from './handle.js';
import { HOST_SECONDS, HOSTS, type HostName } from './hosts.js';

const MARGIN_SECONDS = 5;
const WORK_SECONDS = HOST_SECONDS.other - MARGIN_SECONDS;
const WAIT_SECONDS = HOST_SECONDS.before - HOST_SECONDS.other - WORK_SECONDS;
const FLAGS = { policy: { type: 'string' }, store: { type: 'string' }, wait: { type: 'string' } } as const;

/** Gives the reply to one event, if it has one. Throws, or raises an uncaught error, if it cannot or runs out of time. */
export async function run(
  hostName: HostName,
  args: string[],
  json: string,
  installation: Installation,
): Promise<object | undefined> {
  const flags = args.length > 0 ? parseArgs({ args, options: FLAGS }).values : {};
  const waitSeconds = Number(flags.wait ?? WAIT_SECONDS);
  if (!(waitSeconds >= 0 && waitSeconds <= 86_400))
    throw new GateError('invalid_input', '--wait takes 0 to 86400 seconds');
  const host = HOSTS[hostName];
  const event = readEvent(host, json);
  if (!event) return undefined;

  const giveUpAfter = (seconds: number): NodeJS.Timeout =>
    setTimeout(() => {
      throw new GateError('timeout', `no answer came within ${seconds} seconds`);
    }, seconds * 1000);
  let deadline = giveUpAfter(WORK_SECONDS);
  const startWait = (): AbortSignal => {
    clearTimeout(deadline);
    deadline = giveUpAfter(waitSeconds + WORK_SECONDS);
    const stop = new AbortController();
    setTimeout(() => stop.abort(), waitSeconds * 1000);
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.once(signal, () => stop.abort());
    return stop.signal;
  };
  return handle(host, event, { ...installation, policy: flags.policy, store: flags.store, startWait });
}
