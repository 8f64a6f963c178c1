import { randomUUID } from 'node:crypto';
import type { LoggingLevel, Progress, RequestOptions, ServerContext } from '@modelcontextprotocol/server';
import { AS_SENT, type Fields, ignore, type Message, NO_TIMEOUT } from './protocol.js';

/** One request of the client's, from its arrival to its answer, the same in both eras. */
export interface Exchange {
  /** Aborts when the client cancels. */
  readonly signal: AbortSignal;
  /** The request's `_meta`, without its progress token. */
  readonly meta?: Fields;
  /** The log level that a modern client asks for. */
  readonly logLevel?: string;
  /** Absent where the client wants none. */
  readonly progress?: (progress: Progress) => void;
  log(level: LoggingLevel, data: unknown, logger?: string): void;
  /** Puts requests to the client, and gives its answers under the same keys. */
  ask(requests: Record<string, Message>, signal?: AbortSignal): Promise<Fields>;
}

export type RequestContext = ServerContext['mcpReq'];
type Send = (request: Message, schema: typeof AS_SENT, options: RequestOptions) => Promise<Fields>;

export function metaOf({ _meta }: RequestContext): Fields | undefined {
  if (!_meta) return undefined;
  const { progressToken, ...meta } = _meta;
  return meta;
}

/** Reports to whichever round of the request is open. The gate and the server both report, and progress must rise. */
export function progressOf(first: RequestContext, current: () => RequestContext | undefined): Exchange['progress'] {
  if (first._meta?.progressToken === undefined) return undefined;
  let reached = Number.NEGATIVE_INFINITY;
  return (update) => {
    const round = current();
    const progressToken = round?._meta?.progressToken;
    if (progressToken === undefined || update.progress <= reached) return;
    reached = update.progress;
    round?.notify({ method: 'notifications/progress', params: { ...update, progressToken } }).catch(ignore);
  };
}

/** The legacy era's way to ask: requests of the server's own. */
export async function askBySending(
  send: Send,
  requests: Record<string, Message>,
  signal?: AbortSignal,
): Promise<Fields> {
  const answers = Object.entries(requests).map(async ([key, { method, params }]) => {
    const whole = params?.mode === 'url' ? { elicitationId: randomUUID(), ...params } : params;
    return [key, await send({ method, params: whole }, AS_SENT, { signal, timeout: NO_TIMEOUT })];
  });
  return Object.fromEntries(await Promise.all(answers));
}

export function legacyExchange(context: RequestContext): Exchange {
  return {
    signal: context.signal,
    meta: metaOf(context),
    progress: progressOf(context, () => context),
    log: (level, data, logger) => void context.log(level, data, logger).catch(ignore),
    ask: (requests, signal) => askBySending(context.send, requests, signal),
  };
}

/** For a request that no client made. */
export const unattended = (signal: AbortSignal): Exchange => ({
  signal,
  log: ignore,
  ask: () => Promise.reject(new Error('The server asked for input, which only an MCP client can give.')),
});
