import { once } from 'node:events';
import { stringifyExact } from '../../base/long-integers.js';
import type { Args } from '../../base/types.js';
import type { RunContext } from '../../decide/definition.js';
import type { Action, Endpoint } from './declaration.js';
import type { Request } from './exchange.js';
import { fillJson, tenantOf, valuesOf } from './placeholders.js';
import type { TokenProvider, TokenRequest } from './tokens.js';
import { fillUrl } from './url-template.js';

const MAX_REPLY_BYTES = 4 * 1024 * 1024;

/** Builds one request. Nothing has been sent when this throws. */
export async function buildRequest(
  action: Action,
  endpoint: Endpoint,
  args: Args,
  context: RunContext,
  tokens: TokenProvider,
): Promise<Request> {
  const { http } = action;
  const stray = Object.keys(args).find((name) => !action.arguments.has(name));
  if (stray !== undefined) throw new Error(`\`${stray}\` is not a declared argument of \`${action.name}\``);

  const values = valuesOf(args, context);
  const path = fillUrl(endpoint.url, values);
  const body = stringifyExact(fillJson(endpoint.body, values));
  const headers: Record<string, string> = {
    accept: 'application/json',
    'user-agent': 'gatelatch',
    ...(body !== undefined && { 'content-type': 'application/json' }),
    ...action.headers,
  };
  // A back end that stores replies by this key would answer a look-up with its first, stale answer.
  if (endpoint === action.call) headers['idempotency-key'] = context.idempotencyKey;
  if (http.token !== false && !headers.authorization) {
    const token =
      http.token ??
      (await obtainToken(tokens, {
        tool: action.name,
        audience: http.audience ?? endpoint.url.origin.origin,
        scope: endpoint.scope,
        principal: { ...context.principal, tenant: tenantOf(context) },
        agent: context.agent,
        actionId: context.idempotencyKey,
        signal: context.signal,
      }));
    headers.authorization = `Bearer ${token}`;
  }
  const maxBytes = http.maxBytes || MAX_REPLY_BYTES;
  return { origin: endpoint.url.origin, method: endpoint.method, path, headers, body, maxBytes };
}

/** A provider's own error may quote a credential, so it is kept as the cause only. */
async function obtainToken(tokens: TokenProvider, request: TokenRequest): Promise<string> {
  try {
    request.signal.throwIfAborted();
    const token = await Promise.race([tokens(request), once(request.signal, 'abort')]);
    if (typeof token === 'string' && /^[!-~]+$/.test(token)) return token;
    throw request.signal.reason ?? new Error('the provider returned no token');
  } catch (cause) {
    throw new Error('no token could be obtained for the back end, so nothing was sent', { cause });
  }
}
