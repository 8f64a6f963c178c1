// The entry of the hook's own bundle. See launch.ts.
import { readSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { GateError } from '../base/errors.js';
import { readEvent } from './event.js';
import { handle, type Installation } from './handle.js';
import { HOST_SECONDS, HOSTS, type HostName } from './hosts.js';

const MOST_EVENT_BYTES = 64 * 1024 * 1024;
const CHUNK_BYTES = 64 * 1024;
const MARGIN_SECONDS = 5;
const WORK_SECONDS = HOST_SECONDS.other - MARGIN_SECONDS;
const WAIT_SECONDS = HOST_SECONDS.before - HOST_SECONDS.other - WORK_SECONDS;
const FLAGS = { policy: { type: 'string' }, store: { type: 'string' }, wait: { type: 'string' } } as const;

export interface Handled {
  readonly reply?: object;
  /** Events of one sort run the same code. */
  readonly sort: string;
}

/** Reads without `process.stdin`, whose streams take milliseconds to load. */
function standardInput(): string {
  const buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES);
  const chunks: Buffer[] = [];
  for (let length = 0; length <= MOST_EVENT_BYTES; ) {
    const read = readSync(0, buffer);
    if (read === 0) return Buffer.concat(chunks).toString();
    chunks.push(Buffer.from(buffer.subarray(0, read)));
    length += read;
  }
  throw new GateError('invalid_input', `the event is over ${MOST_EVENT_BYTES} bytes`);
}

/** Handles the event on standard input. Throws, or raises an uncaught error, if it cannot or runs out of time. */
export async function run(hostName: HostName, args: string[], installation: Installation): Promise<Handled> {
  const flags = args.length > 0 ? parseArgs({ args, options: FLAGS }).values : {};
  const waitSeconds = Number(flags.wait ?? WAIT_SECONDS);
  if (!(waitSeconds >= 0 && waitSeconds <= 86_400))
    throw new GateError('invalid_input', '--wait takes 0 to 86400 seconds');
  const host = HOSTS[hostName];
  const event = readEvent(host, standardInput());
  if (!event) return { sort: 'other' };

  const giveUpAfter = (seconds: number): NodeJS.Timeout =>
    setTimeout(() => {
      throw new GateError('timeout', `no answer came within ${seconds} seconds`);
    }, seconds * 1000);
  let deadline = giveUpAfter(WORK_SECONDS);
  const patience = (): AbortSignal => {
    clearTimeout(deadline);
    deadline = giveUpAfter(waitSeconds + WORK_SECONDS);
    const stop = new AbortController();
    setTimeout(() => stop.abort(), waitSeconds * 1000);
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.once(signal, () => stop.abort());
    return stop.signal;
  };
  const reply = await handle(host, event, { ...installation, policy: flags.policy, store: flags.store, patience });
  return { reply, sort: event.is === 'prompt' ? event.is : `${event.is} ${event.tool.split('__')[0]}` };
}
