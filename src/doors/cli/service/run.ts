import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import type { Approval } from '../../../approvals/types.js';
import { GateError, messageOf } from '../../../base/errors.js';
import { DAY_SECONDS } from '../../../base/time.js';
import { visible } from '../../../base/visible.js';
import { isKnownAgent } from '../../../decide/admit.js';
import { NO_EFFECT } from '../../../decide/assess.js';
import { startServer } from '../../http/index.js';
import { environmentFor, upstreamsIn } from '../../proxy/environment.js';
import { type GateFlags, noteUnreadPolicy, openFromFlags, operator } from '../open.js';

export interface RunFlags extends GateFlags {
  readonly agent?: string;
  readonly role?: readonly string[];
}

/** The token is revoked when the program ends. */
const TOKEN_SECONDS = 365 * DAY_SECONDS;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const say = (text: string): void => console.error(`gatelatch: ${text}`);

/** The program's exit status, as a shell would give it. */
async function statusOf(child: ChildProcess): Promise<number> {
  // A terminal has sent Ctrl-C to the program already.
  const pass = (signal: NodeJS.Signals) => (signal === 'SIGINT' && process.stdin.isTTY) || child.kill(signal);
  for (const signal of SIGNALS) process.on(signal, pass);
  try {
    const [code, signal] = await once(child, 'exit');
    return code ?? 128 + constants.signals[signal as NodeJS.Signals];
  } catch (error) {
    const cause = (error as NodeJS.ErrnoException).code === 'ENOENT' ? 'there is no such program' : messageOf(error);
    throw new GateError('invalid_input', `cannot start \`${child.spawnfile}\`: ${cause}`);
  } finally {
    for (const signal of SIGNALS) process.off(signal, pass);
  }
}

function announce({ id, tool, reasons }: Approval, { store }: RunFlags): void {
  const name = visible(tool);
  const where = store ? ', with the same --store' : '';
  say(
    `\`${name}\` waits for a person (request ${id}). Answer in another terminal with \`gatelatch approvals\`${where}.`,
  );
  if (reasons.some(({ message }) => message.endsWith(NO_EFFECT)))
    say(
      `if it only reads, put \`tools: { ${name}: { effect: read } }\` in a policy, or let \`gatelatch policy suggest\` label it.`,
    );
}

export async function run([program = '', ...args]: readonly string[], flags: RunFlags): Promise<void> {
  noteUnreadPolicy(flags);
  const found = upstreamsIn(process.env);
  const gate = await openFromFlags(flags);
  try {
    const { document } = gate.policy;
    if (!isKnownAgent(document, flags.agent))
      throw new GateError('unknown_agent', `the policy's agents are ${Object.keys(document.agents ?? {}).join(', ')}`);
    const proxy = { upstreams: found, onPending: (approval: Approval) => announce(approval, flags) };
    const server = await startServer(gate, { port: 0, logLevel: 'warn' }, proxy);
    try {
      const by = operator();
      const roles = ['agent', ...(flags.role ?? [])];
      const { id, token } = await server.token({ ...by, roles, agent: flags.agent, seconds: TOKEN_SECONDS });
      const named = document.proxy?.upstreams;
      const env = environmentFor(process.env, { ...found, ...named }, server.url, token);
      try {
        process.exitCode = await statusOf(spawn(program, args, { env, stdio: 'inherit' }));
      } finally {
        await gate.credentials
          .revoke(id, by)
          .catch((error) => say(`the token \`${id}\` was not revoked: ${messageOf(error)}`));
      }
      if (!server.proxyWasUsed())
        say(
          'the program sent no model request through the gate, so nothing was guarded. It must take its base URL from the environment.',
        );
    } finally {
      await server.close();
    }
  } finally {
    await gate.close();
  }
}
