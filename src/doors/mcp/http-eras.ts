import { setImmediate as nextTick } from 'node:timers/promises';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { Backlog } from './backlog.js';
import type { Peer } from './context.js';
import { Gateway, type GatewayOptions } from './gateway.js';
import { subscribeFor } from './peek.js';
import { connectedPeer } from './peer.js';
import { ignore, type Message } from './protocol.js';
import { serverFor } from './server.js';
import { SessionTransport } from './session-transport.js';

/** One client of the endpoint, with its own gateway. */
export interface HttpClient {
  readonly gateway: Gateway;
  /** `body` is the parsed body of a POST. */
  handle(request: Request, body: unknown): Promise<Response>;
  /** Its streams for notifications. */
  readonly streams: { open: number; closedAt: number };
  close(graceMs: number): Promise<void>;
}

type Options = Omit<GatewayOptions, 'era' | 'peer'>;

function onAbort(signal: AbortSignal, listener: () => void): void {
  if (signal.aborted) listener();
  else signal.addEventListener('abort', listener, { once: true });
}

/** `handle` calls `listening` for a request that opens a stream for notifications. */
function httpClient(
  gateway: Gateway,
  server: { close(): Promise<void> },
  handle: (request: Request, body: unknown, listening: () => void) => Promise<Response>,
): HttpClient {
  const streams = { open: 0, closedAt: 0 };
  const onClosed = (): void => void Object.assign(streams, { open: streams.open - 1, closedAt: Date.now() });
  return {
    gateway,
    streams,
    handle: (request, body) =>
      handle(request, body, () => {
        streams.open++;
        onAbort(request.signal, onClosed);
      }),
    async close(graceMs) {
      await gateway.close(graceMs);
      await nextTick();
      await server.close();
    },
  };
}

/** A legacy session. `onDelete` is called when the client ends it. */
export async function openLegacy(options: Options, id: string, onDelete: () => Promise<void>): Promise<HttpClient> {
  const peer = connectedPeer('legacy');
  const gateway = await (await Gateway.open({ ...options, era: 'legacy', peer })).started();
  const server = serverFor(gateway);
  const transport = new SessionTransport(
    { sessionIdGenerator: () => id, onsessionclosed: onDelete },
    new Backlog(gateway.warn),
  );
  await server.connect(transport);
  return httpClient(gateway, server, async (request, body, listening) => {
    const response = await transport.handle(request, body);
    if (request.method === 'GET' && response.ok) {
      // Messages that belong to no request can be sent only on this stream.
      peer.open(server);
      listening();
    }
    return response;
  });
}

/** The modern era has no sessions. All of one token's requests with the same capabilities share one gateway. */
export async function openModern(options: Options): Promise<HttpClient> {
  const peer: Peer = {
    notify({ method, params }) {
      if (method === 'notifications/tools/list_changed') handler.notify.toolsChanged();
      if (method === 'notifications/prompts/list_changed') handler.notify.promptsChanged();
      if (method === 'notifications/resources/list_changed') handler.notify.resourcesChanged();
      if (method === 'notifications/resources/updated') handler.notify.resourceUpdated(String(params?.uri));
    },
  };
  const handler = createMcpHandler(() => serverFor(gateway), { legacy: 'reject' });
  const gateway: Gateway = await (await Gateway.open({ ...options, era: 'modern', peer })).started();
  const backlog = new Backlog(gateway.warn);
  return httpClient(gateway, handler, async (request, body, listening) => {
    if ((body as Message | null)?.method === 'subscriptions/listen') {
      listening();
      onAbort(request.signal, await subscribeFor(gateway, body as Message));
    }
    return backlog.send(await handler.fetch(request, { parsedBody: body }));
  });
}

/** Servers with no MCP client, whose tools the HTTP API calls. */
export async function openForApi(options: Options): Promise<HttpClient> {
  const opened = await Gateway.open({ ...options, era: 'legacy', peer: { notify: ignore } }, { hasClient: false });
  const gateway = await opened.started();
  return httpClient(gateway, { close: async () => {} }, async () => new Response(null, { status: 404 }));
}
