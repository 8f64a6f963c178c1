import type { ConsoleRoutes, Me, Problem } from '../../../src/doors/http/contract.js';
import { type Query, queryString } from './route.js';
import { Shared } from './shared.js';

type Name = keyof ConsoleRoutes;
export type Answer<N extends Name> = ConsoleRoutes[N]['response'];
type Input<N extends Name> = Omit<ConsoleRoutes[N], 'response'> &
  (N extends `${string}:id${string}` ? { id: string } : unknown);

/** Where the token that each change must carry is kept. Unlike a cookie, `localStorage` is not shared between ports. */
export const CSRF_KEY = 'gatelatch.csrf';

/** The signed-in person. */
export const me = new Shared<Me | undefined>(undefined);

/** An auditor may only read, and is shown no control that the server would refuse. */
export const mayAct = (): boolean => me.value?.access === 'approver';

export class ApiError extends Error {
  constructor(
    readonly code: string,
    detail: string,
    readonly status = 0,
  ) {
    super(detail);
  }
}

export const hasCode = (error: unknown, code: string): boolean => error instanceof ApiError && error.code === code;

/** How soon a read is tried again after an outage. */
export const RETRY_MS = 2000;

/** Whether the same read may well succeed later. */
export const isOutage = (error: unknown): boolean =>
  hasCode(error, 'unreachable') || hasCode(error, 'store_unavailable');

/** Relative, so that the console also works under a proxy's path prefix. */
export const address = (path: string, query?: Query): string => `.${path}${queryString(query)}`;

export async function api<N extends Name>(name: N, input?: Input<N>, signal?: AbortSignal): Promise<Answer<N>> {
  const [method, path = ''] = name.split(' ');
  const { id = '', query, body = {} } = (input ?? {}) as { id?: string; query?: Query; body?: unknown };
  const change = method !== 'GET' && {
    headers: { 'content-type': 'application/json', 'x-csrf-token': localStorage.getItem(CSRF_KEY) ?? '' },
    body: JSON.stringify(body),
  };
  // A change that gets no answer may still have been made.
  const unanswered = change ? 'unconfirmed' : 'unreachable';
  const response = await fetch(address(path.replace(':id', encodeURIComponent(id)), query), {
    method,
    signal,
    ...change,
  }).catch(() => Promise.reject(new ApiError(unanswered, '')));
  if (response.ok) return response.status === 204 ? undefined : response.json();
  // An error that is not JSON comes from a proxy.
  const problem: Partial<Problem> = await response.json().catch(() => ({}));
  if (problem.code === 'csrf_failed' || (response.status === 401 && path.startsWith('/v1/'))) me.set(undefined);
  throw new ApiError(problem.code ?? unanswered, problem.detail ?? response.statusText, response.status);
}
