// The entry of the hook's own bundle. See launch.ts.
import { parseArgs } from 'node:util';
import { GateError } from '../../base/errors.js';
import { stringifyExact } from '../../base/long-integers.js';
import { withheld } from './after.js';
import type { StartWait } from './before.js';
import { fieldsOf, type Reply } from './event.js';
import { handle, type Installation } from './handle.js';
import { HOST_SECONDS } from './host.js';
import type { HostName } from './hosts/names.js';
import { senderOf } from './hosts.js';

const MARGIN_SECONDS = 5;
const WORK_SECONDS = HOST_SECONDS.other - MARGIN_SECONDS;
const WAIT_SECONDS = HOST_SECONDS.before - HOST_SECONDS.other - WORK_SECONDS;
const FLAGS = { policy: { type: 'string' }, store: { type: 'string' }, wait: { type: 'string' } } as const;

/** Rejects if `work` takes too long. A wait for a person moves the deadline. */
function inTime(waitSeconds: number, work: (startWait: StartWait) => Promise<Reply>): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const giveUpAfter = (seconds: number): NodeJS.Timeout =>
      setTimeout(() => reject(new GateError('timeout', `no answer came within ${seconds} seconds`)), seconds * 1000);
    const deadline = giveUpAfter(WORK_SECONDS);
    work(() => {
      clearTimeout(deadline);
      giveUpAfter(waitSeconds + WORK_SECONDS);
      const stop = new AbortController();
      setTimeout(() => stop.abort(), waitSeconds * 1000);
      for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.once(signal, () => stop.abort());
      return stop.signal;
    }).then(resolve, reject);
  });
}

/** Gives the reply to one event, if it has one. Throws if it cannot, or runs out of time. */
export async function run(
  name: HostName,
  args: string[],
  json: string,
  installation: Installation,
): Promise<string | undefined> {
  const { wait, ...flags } = args.length > 0 ? parseArgs({ args, options: FLAGS }).values : {};
  const waitSeconds = Number(wait ?? WAIT_SECONDS);
  if (!(waitSeconds >= 0 && waitSeconds <= 86_400))
    throw new GateError('invalid_input', '--wait takes 0 to 86400 seconds');
  const fields = fieldsOf(json);
  const host = senderOf(name, fields);
  const event = host.read(fields);
  if (!event) return undefined;

  const reply = await inTime(waitSeconds, (startWait) =>
    handle(host, event, fields, { ...installation, ...flags, startWait }),
  ).catch((error: unknown) => {
    // A hook that merely fails would leave the model to read the result as it is.
    if (event.is === 'after' && event.response !== undefined) return withheld(event, error);
    throw error;
  });
  return stringifyExact(host.write(reply, event));
}
