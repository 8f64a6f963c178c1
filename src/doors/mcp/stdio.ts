import { setImmediate as nextTick } from 'node:timers/promises';
import type { JSONRPCMessage } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { messageOf } from '../../base/errors.js';
import { visibleLines } from '../../base/visible.js';
import { Gateway, type GatewayOptions, sessionFor } from './gateway.js';
import { LineTransport } from './lines.js';
import { capabilitiesIn, subscribeFor } from './peek.js';
import { connectedPeer } from './peer.js';
import { atMost, type Era, ignore, type Message } from './protocol.js';
import { serverFor } from './server.js';

/** How long running calls may go on once the client's input has ended, and once the process is told to stop. */
const GRACE_MS = { input: 5000, signal: 300 };
/** What the client may leave unread until the servers are no longer read, and until it is not read itself. */
const UNREAD = { servers: 1024 * 1024, client: 16 * 1024 * 1024 };

class OwnStdio extends LineTransport {
  /** Sees each message first. The message goes on once a returned promise has settled. */
  peek: (message: Message & { id?: unknown }) => Promise<unknown> | undefined = () => undefined;

  constructor(private readonly onEnd: (problem?: string) => void) {
    super();
  }

  async start(): Promise<void> {
    this.attach(process.stdin, process.stdout, () => this.caughtUp(UNREAD.client));
    process.stdin.once('close', () => this.onEnd()).once('end', () => this.onEnd());
    process.stdout.once('error', () => this.onEnd());
  }

  async close(): Promise<void> {
    process.stdin.destroy();
    this.onclose?.();
  }

  protected overrun(problem: string): void {
    this.onEnd(problem);
  }

  protected override receive(message: JSONRPCMessage): void {
    const first = 'method' in message ? this.peek(message) : undefined;
    if (first) void first.catch(ignore).then(() => super.receive(message));
    else super.receive(message);
  }
}

type StdioOptions = Pick<GatewayOptions, 'gate' | 'specs' | 'caller' | 'settings'>;

/** A sole program that cannot start fails the handshake, as it would without the gateway, so that the client shows why. */
function whyUseless({ upstreams: [sole, ...others], context }: Gateway): string | undefined {
  const problem = sole?.instance.startProblem;
  if (!problem || !sole.spec.settings.command || others.length > 0) return undefined;
  const hasOwnTools = Object.values(context.gate.definitions()).some(({ run }) => run);
  return hasOwnTools ? undefined : `The server \`${sole.spec.name}\` ${problem}.`;
}

/** Serves one client on this process's stdin and stdout, until it goes or the process is told to stop. */
export async function serveOnStdio(options: StdioOptions): Promise<void> {
  // An unknown agent should stop the command, not fail the client's handshake.
  await sessionFor(options.gate, options.caller);
  let opening: Message | undefined;
  let gateway: Gateway | undefined;
  let starting: Promise<unknown> = Promise.resolve();

  const serve = async (era: Era) => {
    const capabilities = capabilitiesIn(opening ?? { method: '' });
    // A client that probed for the modern era may still fall back to the legacy one.
    await gateway?.close(0);
    const peer = connectedPeer(era);
    const pace = () => wire.caughtUp(UNREAD.servers);
    gateway = await Gateway.open({ ...options, era, capabilities, peer, pace, local: true });
    const server = serverFor(await gateway.started());
    const problem = whyUseless(gateway);
    if (problem) {
      server.use(era === 'modern' ? 'server/discover' : 'initialize', () => Promise.reject(new Error(problem)));
      void gateway.close(0);
    }
    if (era === 'modern') peer.open(server);
    else server.oninitialized = () => peer.open(server);
    return server;
  };

  let onInputEnd: (problem?: string) => void = ignore;
  const inputEnded = new Promise<string | undefined>((resolve) => {
    onInputEnd = resolve;
  });
  const wire = new OwnStdio(onInputEnd);
  const streams = new Map<unknown, () => void>();
  wire.peek = (message) => {
    const { id, method, params } = message;
    if (!opening || method === 'initialize') opening = message;
    if (method === 'notifications/cancelled') {
      streams.get(params?.requestId)?.();
      streams.delete(params?.requestId);
    }
    if (method !== 'subscriptions/listen') return undefined;
    return (async () => {
      // A client may open with this request, and the SDK starts the gateway only once it has a message.
      if (!gateway) wire.onmessage?.({ jsonrpc: '2.0', method: 'notifications/initialized', params });
      await nextTick();
      await starting;
      if (gateway) streams.set(id, await subscribeFor(gateway, message));
    })();
  };
  const entry = serveStdio(
    ({ era }) => {
      const served = serve(era);
      starting = served.catch((error) => console.error(`gatelatch: ${visibleLines(messageOf(error))}`));
      return served;
    },
    { transport: wire },
  );

  const signalled = new Promise<void>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => resolve());
  });
  const drained = inputEnded.then(async () => {
    await atMost(GRACE_MS.input, starting);
    await nextTick();
    await gateway?.close(GRACE_MS.input);
  });
  await Promise.race([drained, signalled]);
  await gateway?.close(GRACE_MS.signal);
  await nextTick();
  await entry.close();
  const problem = await Promise.race([inputEnded, undefined]);
  if (problem) throw new Error(`the client ${problem}`);
}
