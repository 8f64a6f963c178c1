import type { HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { GateError } from '../../../base/errors.js';
import type { Caller } from '../identity/caller.js';
import type { Service } from '../service.js';
import { inRequestSpan } from '../spans.js';
import { authenticate, authorize } from './access.js';
import { inputOf } from './input.js';
import { OpenRequests, type RequestSlot } from './open-requests.js';
import { empty, json, problem } from './replies.js';
import { requestRate } from './request-rate.js';
import type { HttpContext, Route } from './route.js';
import { checkSite, originOf } from './site.js';

/** An unexpected error's message may quote an argument, so only its name and stack are logged. */
export function faultOf(error: unknown): object {
  if (error instanceof GateError) return { code: error.code };
  if (!(error instanceof Error)) return {};
  const header = error.message.split('\n').length;
  return { error: error.name, stack: error.stack?.split('\n').slice(header) };
}

/** Every request takes the same steps: site, credential, access, input, and only then its route. */
export function createApp(service: Service, routes: readonly Route[]): Hono<{ Bindings: HttpBindings }> {
  const { gate, log, metrics } = service;
  const requests = new OpenRequests(1000, 'requests');
  const longRunning = new OpenRequests(32, 'streams');
  const rates = new Map(routes.map((route) => [route, route.perSecond ? requestRate(route.perSecond) : undefined]));

  function refusal(error: unknown, http: HttpContext, route?: string): Response {
    const response = problem(error);
    if (response.status >= 500) log.error({ route, ...faultOf(error) }, 'request failed');
    if (response.status !== 401) return response;
    const metadata = `resource_metadata="${originOf({ gate, http })}/.well-known/oauth-protected-resource/mcp"`;
    const isBad = error instanceof GateError && error.code === 'invalid_token';
    return problem(error, { 'www-authenticate': `Bearer ${isBad ? 'error="invalid_token", ' : ''}${metadata}` });
  }

  async function answer(route: Route, http: HttpContext): Promise<Response> {
    const began = performance.now();
    let caller: Caller | undefined;
    let slot: RequestSlot | undefined;
    let response: Response;
    try {
      checkSite(http.env.incoming.headers, gate.policy.document.server);
      const id = http.req.param('id') ?? '';
      if (route.who !== 'anyone') {
        caller = await authenticate(service, http, route);
        authorize(route, caller, id);
        rates.get(route)?.(caller.credential);
        slot = (route.longRunning ? longRunning : requests).enter(caller.credential);
      }
      const value = await route.handle({ service, gate, http, caller, id, input: await inputOf(route, http, slot) });
      response = value instanceof Response ? value : value === undefined ? empty(204) : json(value);
    } catch (error) {
      response = refusal(error, http, route.name);
    }
    slot?.leave();
    if (service.stopping.aborted) http.env.outgoing.shouldKeepAlive = false;
    const { status } = response;
    const ms = performance.now() - began;
    const { tenant, subject } = caller?.principal ?? {};
    metrics.request(tenant, route.name, status, ms);
    log.debug({ route: route.name, status, ms, tenant, subject }, 'request');
    return response;
  }

  const app = new Hono<{ Bindings: HttpBindings }>();
  for (const route of routes) {
    app.on(route.method, route.path, (http) => inRequestSpan(route, http, () => answer(route, http)));
  }
  app.notFound((http) => {
    const methods = ['GET', 'POST', 'DELETE'].filter((method) => app.router.match(method, http.req.path)[0].length > 0);
    const allow = methods.join(', ');
    if (allow) return problem(new GateError('method_not_allowed', `this path takes ${allow}`), { allow });
    return problem(new GateError('not_found', 'there is no such route; /openapi.json lists them'));
  });
  return app;
}
