import http from 'node:http';
import https from 'node:https';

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

/**
 * A kept connection may have been closed by the other side a moment ago, and a request lost on it looks like one that
 * was processed. So only what can be repeated may `reuse` one.
 */
export function connections({ reuse }: { readonly reuse: boolean }) {
  const options = reuse ? { keepAlive: true, timeout: 4000 } : {};
  const plain = new http.Agent(options);
  const secure = new https.Agent(options);
  return {
    /** Sends once, follows no redirect and never rejects. */
    exchange: (request: Request, signal: AbortSignal) =>
      exchange(request, request.origin.protocol === 'https:' ? secure : plain, signal),
    close() {
      // A request under way is left to finish: a policy reload must not make a write uncertain.
      for (const agent of [plain, secure])
        for (const socket of Object.values(agent.freeSockets).flat()) socket?.destroy();
    },
  };
}

function exchange(request: Request, agent: http.Agent, signal: AbortSignal): Promise<Exchange> {
  const { origin, method, path, body, maxBytes } = request;
  const secure = origin.protocol === 'https:';
  const headers =
    body === undefined ? request.headers : { ...request.headers, 'content-length': Buffer.byteLength(body) };
  return new Promise((resolve) => {
    let sent = false;
    const fail = (error: NodeJS.ErrnoException): void =>
      resolve({ kind: sent ? 'lost' : 'unsent', cause: causeOf(error, signal) });
    const outgoing = (secure ? https : http).request(origin, { method, path, headers, agent, signal });
    const send = (): void => {
      sent = true;
      outgoing.end(body);
    };
    outgoing.on('error', fail);
    outgoing.on('socket', (socket) => {
      if (outgoing.reusedSocket) send();
      else socket.once(secure ? 'secureConnect' : 'connect', send);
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
