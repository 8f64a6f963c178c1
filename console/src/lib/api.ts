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

/** Relative, so that the console also works under a proxy's path prefix. */
export const address = (path: string, query?: Query): string => `.${path}${queryString(query)}`;

export async function api<N extends Name>(name: N, input?: Input<N>): Promise<Answer<N>> {
  const [method, path = ''] = name.split(' ');
  const { id = '', query, body = {} } = (input ?? {}) as { id?: string; query?: Query; body?: unknown };
  const change = method !== 'GET' && {
    headers: { 'content-type': 'application/json', 'x-csrf-token': localStorage.getItem(CSRF_KEY) ?? '' },
    body: JSON.stringify(body),
  };
  const response = await fetch(address(path.replace(':id', encodeURIComponent(id)), query), {
    method,
    ...change,
  }).catch((error: Error) => Promise.reject(new ApiError('unreachable', error.message)));
  if (response.ok) return response.status === 204 ? undefined : response.json();
  // An error that is not JSON comes from a proxy.
  const problem: Partial<Problem> = await response.json().catch(() => ({}));
  if (problem.code === 'csrf_failed' || (response.status === 401 && path.startsWith('/v1/'))) me.set(undefined);
  throw new ApiError(problem.code ?? 'unreachable', problem.detail ?? response.statusText, response.status);
}
