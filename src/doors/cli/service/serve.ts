import { resolve } from 'node:path';
import { isLoopback } from '../../../base/loopback.js';
import { openGate } from '../../../gate/open.js';
import { policyToStartWith } from '../../../gate/operator/policy-versions.js';
import { styled } from '../../common/styled.js';
import { LINK_MINUTES } from '../../http/identity/console-sessions.js';
import { type RunningServer, type ServeOptions, startServer } from '../../http/index.js';
import { type GateFlags, operator, policyFile } from '../open.js';

export interface ServeFlags extends GateFlags, ServeOptions {
  readonly host: string;
  readonly role?: readonly string[];
}

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** Resolves at the first signal. A second one ends the process at once. */
function untilSignal(): Promise<void> {
  return new Promise((done) => {
    const stop = (): void => {
      for (const signal of SIGNALS) process.off(signal, stop);
      done();
    };
    for (const signal of SIGNALS) process.on(signal, stop);
  });
}

async function startupMessage(server: RunningServer, flags: ServeFlags, sharedAt?: string): Promise<string> {
  const listening = `gatelatch is listening on ${server.url}`;
  // A shared service's output goes to logs that many can read.
  if (sharedAt)
    return `${listening}\nFor a link to the console, run: gatelatch token --role approver --link --url ${sharedAt}`;
  const link = await server.signInLink(operator({ role: ['approver', ...(flags.role ?? [])] }));
  return [
    listening,
    `Open the console with this link. It works once, within ${LINK_MINUTES} minutes:`,
    `\n  ${styled('cyan', link)}\n`,
    "For an agent's token, run: gatelatch token --role agent",
  ].join('\n');
}

export async function serve(flags: ServeFlags): Promise<void> {
  const { store } = flags;
  const file = policyFile(flags);
  const gate = await openGate({ store, policy: file ? await policyToStartWith(store, resolve(file)) : undefined });
  try {
    const stopped = untilSignal();
    const server = await startServer(gate, { logLevel: process.stderr.isTTY ? 'warn' : 'info', ...flags });
    try {
      const { url, oidc } = gate.policy.document.server ?? {};
      const isLocal = isLoopback(flags.host);
      if (!isLocal && !url?.startsWith('https:'))
        console.error('gatelatch: tokens cross the network in the clear. Put TLS in front, and set `server.url`.');
      const isShared = !isLocal || (url ?? oidc) !== undefined;
      console.log(await startupMessage(server, flags, isShared ? (url ?? server.url) : undefined));
      await stopped;
    } finally {
      await server.close();
    }
  } finally {
    await gate.close();
  }
}
