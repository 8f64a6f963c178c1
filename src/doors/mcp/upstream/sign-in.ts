import { randomUUID } from 'node:crypto';
import { on, once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { auth, computeScopeUnion, extractWWWAuthenticateParams } from '@modelcontextprotocol/client';
import { GateError } from '../../../base/errors.js';
import { outboundFetch } from '../../../base/outbound.js';
import type { UpstreamSettings } from '../../../policy/schema/servers.js';
import { knownScope, SavedCredentials } from './oauth.js';

const WAIT_MINUTES = 10;

/** Runs the SDK's OAuth flow for one remote server, and keeps its tokens. `show` is given the address to open. */
export async function signIn(settings: UpstreamSettings, home: string, show: (address: URL) => void): Promise<void> {
  const listener = createServer().listen(settings.oauth?.port ?? 0, '127.0.0.1');
  try {
    await once(listener, 'listening');
    const redirectUrl = `http://127.0.0.1:${(listener.address() as AddressInfo).port}/callback`;
    const state = randomUUID();
    const provider = new SavedCredentials(settings, home, { redirectUrl, state, show });
    const serverUrl = settings.url ?? '';
    const { resourceMetadataUrl, scope } = await challengeOf(serverUrl, settings.headers);
    const wanted = computeScopeUnion(settings.oauth?.scope ?? scope, knownScope(settings, home));
    const flow = { serverUrl, resourceMetadataUrl, scope: wanted, fetchFn: outboundFetch };
    await auth(provider, flow);
    const reply = await replyTo(listener, state);
    const authorizationCode = reply.get('code');
    if (!authorizationCode) throw new GateError('sign_in_failed', `the sign-in was refused: ${reply.get('error')}`);
    await auth(provider, { ...flow, authorizationCode, iss: reply.get('iss') ?? undefined });
  } finally {
    listener.close();
  }
}

/** A server may name its metadata and scope only when it refuses a request. */
async function challengeOf(url: string, headers = {}): Promise<ReturnType<typeof extractWWWAuthenticateParams>> {
  const response = await outboundFetch(url, {
    method: 'POST',
    redirect: 'manual',
    headers: { ...headers, 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' }),
  });
  await response.body?.cancel();
  return extractWWWAuthenticateParams(response);
}

async function replyTo(listener: Server, state: string): Promise<URLSearchParams> {
  const deadline = setTimeout(() => listener.close(), WAIT_MINUTES * 60_000).unref();
  for await (const event of on(listener, 'request', { close: ['close'] })) {
    const [request, response] = event as [IncomingMessage, ServerResponse];
    const query = new URLSearchParams(request.url?.split('?')[1]);
    const ours = query.get('state') === state;
    response.writeHead(ours ? 200 : 404, { 'content-type': 'text/plain', connection: 'close' });
    response.end(ours ? 'You can close this page and go back to the terminal.' : 'Not found.');
    if (!ours) continue;
    clearTimeout(deadline);
    return query;
  }
  throw new GateError('sign_in_failed', `nobody signed in within ${WAIT_MINUTES} minutes`);
}
