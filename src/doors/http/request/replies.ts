import { STATUS_CODES } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { GateError } from '../../../base/errors.js';
import type { Problem } from '../contract.js';
import { FAILURE_WINDOW_SECONDS } from '../identity/failures.js';
import type { HttpContext, RouteRequest } from './route.js';

type Fields = Readonly<Record<string, string>>;

export const PRIVATE: Fields = { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' };

const CODES_BY_STATUS = {
  400: ['invalid_input', 'invalid_query', 'invalid_tenant', 'not_storable'],
  401: ['unauthenticated', 'invalid_token'],
  403: [
    'forbidden',
    'no_role',
    'csrf_failed',
    'host_refused',
    'origin_refused',
    'approver_role_missing',
    'self_approval',
    'session_forbidden',
    'unknown_agent',
  ],
  404: ['not_found'],
  405: ['method_not_allowed'],
  409: ['approval_closed', 'already_approved', 'audit_broken', 'undo_conflict', 'policy_invalid', 'policy_changed'],
  410: ['undo_expired'],
  413: ['too_large'],
  429: ['too_many_failures', 'too_many_requests', 'too_many_clients'],
  503: ['store_unavailable', 'provider_unavailable', 'closed'],
};
const STATUSES = new Map(
  Object.entries(CODES_BY_STATUS).flatMap(([status, codes]) => codes.map((code) => [code, Number(status)] as const)),
);

export const json = (
  value: unknown,
  headers?: Fields,
  stringify = (given: unknown) => JSON.stringify(given),
): Response =>
  new Response(stringify(value), { headers: { 'content-type': 'application/json', ...PRIVATE, ...headers } });

export const empty = (status: number, headers?: Fields): Response =>
  new Response(null, { status, headers: { ...PRIVATE, ...headers } });

/** RFC 9457. An error that is not the gate's own reveals no details. */
export function problem(error: unknown, headers?: Fields): Response {
  const { code, message: detail } =
    error instanceof GateError ? error : { code: 'internal_error', message: "the service's log has the cause" };
  const status = STATUSES.get(code) ?? 500;
  const body: Problem = { title: STATUS_CODES[status] ?? '', status, code, detail };
  const retryAfter = code === 'too_many_failures' ? FAILURE_WINDOW_SECONDS : 1;
  return new Response(JSON.stringify(body), {
    status,
    headers: {
      ...PRIVATE,
      'content-type': 'application/problem+json',
      ...((status === 429 || status === 503) && { 'retry-after': String(retryAfter) }),
      ...headers,
    },
  });
}

/** Sends text as it is made, no faster than the client reads. A source that throws cuts the connection. */
export async function streamed(http: HttpContext, headers: Fields, source: AsyncIterable<string>): Promise<Response> {
  const { incoming, outgoing } = http.env;
  if (incoming.method === 'HEAD') return empty(200, headers);
  outgoing.writeHead(200, { ...PRIVATE, ...headers });
  // The status is already sent, so closing the connection is the only way to signal the error.
  await pipeline(source, outgoing).catch(() => {});
  return RESPONSE_ALREADY_SENT;
}

const ABORT_REASON = new GateError('closed', 'the client has left, or the service is stopping');

/** Aborts when the client leaves or shutdown begins. */
export function requestAbort({ http, service: { stopping } }: Pick<RouteRequest, 'http' | 'service'>): AbortController {
  const controller = new AbortController();
  const abort = (): void => {
    stopping.removeEventListener('abort', abort);
    controller.abort(ABORT_REASON);
  };
  stopping.addEventListener('abort', abort);
  http.env.outgoing.once('close', abort);
  if (stopping.aborted || http.env.outgoing.destroyed) abort();
  return controller;
}
