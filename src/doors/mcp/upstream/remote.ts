import { setMaxListeners } from 'node:events';
import {
  InsufficientScopeError,
  type JSONRPCMessage,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { unmarkLongIntegers } from '../../../base/long-integers.js';
import { outboundFetch } from '../../../base/outbound.js';
import type { UpstreamSettings } from '../../../policy/schema/servers.js';
import { atMost, type Pace } from '../protocol.js';
import { incoming } from '../wire.js';
import { storedCredentials, wantScope } from './oauth.js';
import type { UpstreamSpec } from './spec.js';
import { checkRoom } from './unread.js';

/** The error code for a request whose stream ended without one. It is outside JSON-RPC's reserved range. */
export const STREAM_CUT = -31_000;

const NEVER_CONNECTED = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT']);
const TERMINATE_WAIT_MS = 1000;
/** About what an open request takes besides its body. */
const REQUEST_BYTES = 16 * 1024;

class RemoteTransport extends StreamableHTTPClientTransport {
  /** The size of the messages to which no response has begun. */
  #unread = 0;

  override async send(message: JSONRPCMessage, options?: Parameters<Transport['send']>[1]): Promise<void> {
    checkRoom(this.#unread, message);
    const size = JSON.stringify(message).length + REQUEST_BYTES;
    this.#unread += size;
    try {
      await this.#post(message, options);
    } finally {
      this.#unread -= size;
    }
  }

  /** Fails a request whose stream was cut, on which the SDK would wait for ever. An answered request ignores the error. */
  #post(message: JSONRPCMessage, options?: Parameters<Transport['send']>[1]): Promise<void> {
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

/** Has no time-out of its own, so a silent call lasts as long as its tool's `timeout`. */
async function sdkFetch(url: string | URL, init?: RequestInit, pace?: Pace): Promise<Response> {
  // Requests share one signal, and `fetch` lets go of it only at a full collection. Node would warn of each past 1,500.
  if (init?.signal) setMaxListeners(Number.POSITIVE_INFINITY, init.signal);
  const body = typeof init?.body === 'string' ? unmarkLongIntegers(init.body) : init?.body;
  return incoming(await outboundFetch(url, { ...init, body }), pace);
}

/** It sends the server's own headers and tokens, and nothing of the client's. */
export function remoteTransport(settings: UpstreamSettings, home: string, pace?: Pace): Transport {
  const url = new URL(settings.url ?? '');
  const options = {
    fetch: (target: string | URL, init?: RequestInit) => sdkFetch(target, init, pace),
    requestInit: { headers: settings.headers },
    authProvider: storedCredentials(settings, home),
  };
  return settings.type === 'sse' ? new SSEClientTransport(url, options) : new RemoteTransport(url, options);
}

export const statusOf = (error: unknown): number | undefined =>
  error instanceof SdkHttpError ? error.status : error instanceof InsufficientScopeError ? 403 : undefined;

export const needsSignIn = (error: unknown): boolean => error instanceof UnauthorizedError || statusOf(error) === 401;

/** What the user must do about a refusal for want of a scope. The next sign-in asks for that scope too. */
export function scopeAdvice({ settings, name }: UpstreamSpec, home: string, error: unknown): string | undefined {
  if (!(error instanceof InsufficientScopeError)) return undefined;
  const scope = error.requiredScope?.slice(0, 500);
  if (scope) wantScope(settings, home, scope);
  return `needs ${scope ? `the scope \`${scope}\`` : 'a wider scope'}: ${signInAdvice({ settings, name })}`;
}

export const signInAdvice = ({ settings, name }: Pick<UpstreamSpec, 'settings' | 'name'>): string =>
  `run \`gatelatch sign-in ${settings.oauth ? `--policy FILE ${name}` : settings.url}\`, or set its \`headers\``;

/** Whether the server certainly did not act on the request. */
export function wasRejectedUnread(error: unknown): boolean {
  const code = (error as { cause?: { code?: string } }).cause?.code;
  return needsSignIn(error) || (statusOf(error) ?? 500) < 500 || NEVER_CONNECTED.has(code ?? '');
}
