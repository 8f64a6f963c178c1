import { setMaxListeners } from 'node:events';
import {
  type JSONRPCMessage,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import type { UpstreamSettings } from '../../../policy/schema/servers.js';
import { atMost } from '../protocol.js';
import { storedCredentials } from './oauth.js';

/** The error code for a request whose stream ended without one. It is outside JSON-RPC's reserved range. */
export const STREAM_CUT = -31_000;

const NEVER_CONNECTED = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT']);
const TERMINATE_WAIT_MS = 1000;

class RemoteTransport extends StreamableHTTPClientTransport {
  /** Fails a request whose stream was cut, on which the SDK would wait for ever. An answered request ignores the error. */
  override send(message: JSONRPCMessage, options?: Parameters<Transport['send']>[1]): Promise<void> {
    if (!('method' in message && 'id' in message) || options?.onRequestStreamEnd) return super.send(message, options);
    const error = { code: STREAM_CUT, message: 'the connection was cut' };
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: '2.0', id: message.id, error });
    return super.send(message, { ...options, onRequestStreamEnd });
  }

  override async close(): Promise<void> {
    await atMost(TERMINATE_WAIT_MS, this.terminateSession());
    await super.close();
  }
}

/** Requests share one signal, and `fetch` lets go of it only at a full collection. Node would warn of each past 1,500. */
function quietFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  if (init?.signal) setMaxListeners(Number.POSITIVE_INFINITY, init.signal);
  return fetch(url, init);
}

/** It sends the server's own headers and tokens, and nothing of the client's. */
export function remoteTransport(settings: UpstreamSettings, home: string): Transport {
  const url = new URL(settings.url ?? '');
  const options = {
    fetch: quietFetch,
    requestInit: { headers: settings.headers },
    authProvider: storedCredentials(settings, home),
  };
  return settings.type === 'sse' ? new SSEClientTransport(url, options) : new RemoteTransport(url, options);
}

export const statusOf = (error: unknown): number | undefined =>
  error instanceof SdkHttpError ? error.status : undefined;

export const needsSignIn = (error: unknown): boolean => error instanceof UnauthorizedError || statusOf(error) === 401;

/** Whether the server certainly did not act on the request. */
export function wasRejectedUnread(error: unknown): boolean {
  const code = (error as { cause?: { code?: string } }).cause?.code;
  return needsSignIn(error) || (statusOf(error) ?? 500) < 500 || NEVER_CONNECTED.has(code ?? '');
}
