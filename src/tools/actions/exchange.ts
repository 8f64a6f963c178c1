import http from 'node:http';
import https from 'node:https';
import type { Duplex } from 'node:stream';
import { type ConnectionOptions, connect as startTls } from 'node:tls';
import { proxyFor } from '../../base/proxy.js';
import { requestToProxy, tunnel } from '../../base/tunnel.js';

export interface Request {
  readonly origin: URL;
  readonly method: string;
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
  readonly maxBytes: number;
}

export interface Reply {
  readonly kind: 'reply';
  readonly status: number;
  readonly retryAfter?: string;
  /** Absent if it is larger than `maxBytes`. */
  readonly body?: Buffer;
}

/** `unsent`: not a byte of the request left this process. `lost`: it may have arrived, and no whole reply came. */
export type Exchange = Reply | { readonly kind: 'unsent' | 'lost'; readonly cause: string };

export type Connections = ReturnType<typeof connections>;

/** Reaches a host through a tunnel, if the environment names a proxy for it. */
class SecureAgent extends https.Agent {
  override createConnection(options: https.RequestOptions, done: (error: Error | null, socket: Duplex) => void) {
    const host = String(options.host);
    const proxy = proxyFor(new URL(`https://${host.includes(':') ? `[${host}]` : host}:${options.port}`));
    if (!proxy) return super.createConnection(options, done);
    tunnel(proxy, host, Number(options.port))
      .then((socket) => done(null, startTls({ ...(options as ConnectionOptions), socket })))
      .catch(done as (error: Error) => void);
    return undefined;
  }
}

/**
 * A kept connection may have been closed by the other side a moment ago, and a request lost on it looks like one that
 * was processed. So only what can be repeated may `reuse` one.
 */
export function connections({ reuse }: { readonly reuse: boolean }) {
  const options = reuse ? { keepAlive: true, timeout: 4000 } : {};
  const plain = new http.Agent(options);
  const secure = new SecureAgent(options);
  return {
    /** Sends once, follows no redirect and rejects only for a malformed proxy variable. */
    exchange: (request: Request, signal: AbortSignal) =>
      exchange(request, request.origin.protocol === 'https:' ? secure : plain, signal),
    close() {
      // A request under way is left to finish: a policy reload must not make a write uncertain.
      for (const agent of [plain, secure])
        for (const socket of Object.values(agent.freeSockets).flat()) socket?.destroy();
    },
  };
}

function start({ origin, method, path, body, ...request }: Request, agent: http.Agent, signal: AbortSignal) {
  const headers =
    body === undefined ? request.headers : { ...request.headers, 'content-length': Buffer.byteLength(body) };
  if (origin.protocol === 'https:') return https.request(origin, { method, path, headers, agent, signal });
  const proxy = proxyFor(origin);
  if (!proxy) return http.request(origin, { method, path, headers, agent, signal });
  const forwarded = { path: origin.origin + path, headers: { host: origin.host, ...headers } };
  return requestToProxy(proxy, { method, ...forwarded, agent: false, signal });
}

function exchange(request: Request, agent: http.Agent, signal: AbortSignal): Promise<Exchange> {
  const { body, maxBytes } = request;
  return new Promise((resolve) => {
    let sent = false;
    const fail = (error: NodeJS.ErrnoException): void =>
      resolve({ kind: sent ? 'lost' : 'unsent', cause: causeOf(error, signal) });
    const outgoing = start(request, agent, signal);
    const send = (): void => {
      sent = true;
      outgoing.end(body);
    };
    outgoing.on('error', fail);
    outgoing.on('socket', (socket) => {
      if (outgoing.reusedSocket) send();
      else socket.once(outgoing.protocol === 'https:' ? 'secureConnect' : 'connect', send);
    });
    outgoing.on('upgrade', (_, socket) => {
      socket.destroy();
      resolve({ kind: 'reply', status: 101 });
    });
    outgoing.on('response', (incoming) => {
      const head = {
        kind: 'reply',
        status: incoming.statusCode ?? 0,
        retryAfter: incoming.headers['retry-after'],
      } as const;
      const chunks: Buffer[] = [];
      let bytes = 0;
      incoming.on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        bytes += chunk.length;
        if (bytes <= maxBytes) return;
        resolve(head);
        outgoing.destroy();
      });
      incoming.on('error', fail);
      incoming.on('end', () => resolve({ ...head, body: Buffer.concat(chunks) }));
    });
  });
}

/** Only the code: a message would name the internal host. */
function causeOf(error: NodeJS.ErrnoException, signal: AbortSignal): string {
  if (!signal.aborted) return error.code ?? 'network error';
  return signal.reason?.name === 'TimeoutError' ? 'timed out' : 'cancelled';
}
