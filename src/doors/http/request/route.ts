import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import type { z } from 'zod';
import type { OpenGate } from '../../../gate/api.js';
import type { ConsoleRoutes } from '../contract.js';
import type { Access, Caller } from '../identity/caller.js';
import type { Service } from '../service.js';

export type HttpContext = Context<{ Bindings: HttpBindings }>;

/** `session` is an agent's token that is bound to one session. */
export type Holder = Access | 'session';
export const HOST = ['agent'] as const;
export const CALLERS = ['agent', 'session'] as const;
export const APPROVERS = ['approver'] as const;
export const ANSWERERS = ['approver', 'bridge'] as const;
export const PEOPLE = ['approver', 'auditor'] as const;
export const EVERYONE = [...CALLERS, ...PEOPLE] as const;

type Name = `${'GET' | 'POST' | 'DELETE'} /${string}`;
type Who = 'anyone' | readonly Holder[];
type Reply<N> = (N extends keyof ConsoleRoutes ? ConsoleRoutes[N]['response'] : unknown) | Response;
type Answer<N> = undefined extends Reply<N> ? Promise<Reply<N>> | Promise<void> : never;

/** One request, authenticated and validated. */
export interface RouteRequest<Input = undefined, By = Caller> {
  readonly service: Service;
  readonly gate: OpenGate;
  readonly http: HttpContext;
  readonly caller: By;
  /** The path's `:id`. */
  readonly id: string;
  /** The query of a GET, or else the body. */
  readonly input: Input;
}

interface Description<W, Input> {
  readonly summary: string;
  readonly who: W;
  /** Only for the tenant that runs the service. */
  readonly operator?: boolean;
  readonly input?: z.ZodType<Input>;
  /** For the API's description: the schema of a JSON answer, or another media type. Absent for a 204. */
  readonly reply?: z.ZodType | string;
  /** The body may carry a tool's arguments or result. */
  readonly large?: boolean;
  /** Its input is the body's bytes, and its token may come in the headers that hold a model API's key. */
  readonly raw?: boolean;
  /** Its input is the body's bytes, up to this many. */
  readonly bytes?: number;
  /** It holds its connection or the processor for long, so few may be open at once. */
  readonly longRunning?: boolean;
  /** It adds to the store and no budget counts it, so one token may use it only so often. */
  readonly perSecond?: number;
}

export interface Route extends Description<Who, unknown> {
  readonly name: Name;
  readonly method: string;
  readonly path: string;
  /** Gives a `Response`, a value to send as JSON, or nothing for a 204. */
  handle(request: RouteRequest<unknown, Caller | undefined>): unknown;
}

/** Declares a route. Routing, access, validation and the OpenAPI document all follow from it. */
export function route<N extends Name, const W extends Who, Input = undefined>(
  name: N,
  description: Description<W, Input>,
  handle: (
    request: RouteRequest<Input, W extends 'anyone' ? undefined : Caller>,
  ) => Reply<N> | Promise<Reply<N>> | Answer<N>,
): Route {
  const [method = '', path = ''] = name.split(' ');
  return { name, method, path, ...description, handle: handle as Route['handle'] };
}
