import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { GateError } from '../../../base/errors.js';
import { optionalName } from '../../../gate/inputs.js';
import { faultOf } from '../request/app.js';
import { requestAbort } from '../request/replies.js';
import { CALLERS, type RouteRequest, route } from '../request/route.js';
import { openSession } from '../request/sessions.js';
import { traced } from '../spans.js';

async function forward(request: RouteRequest<Buffer>): Promise<Response> {
  const { service, gate, http, caller, input: body } = request;
  const { incoming, outgoing } = http.env;
  const session = optionalName('Gatelatch-Session', incoming.headers['gatelatch-session']) ?? caller.session;
  if (caller.session !== undefined && session !== caller.session)
    throw new GateError('forbidden', 'this token is bound to another session');
  if (service.stopping.aborted) throw new GateError('closed', 'the service is stopping');
  service.proxy ??= import('../../proxy/index.js').then(({ createProxy }) => createProxy(gate, service.proxyOptions));
  await (await service.proxy).handle({
    ...{ incoming, outgoing, body, caller, session },
    open: async (id) => traced((await openSession(gate, caller, { id })).session),
    leave: () => requestAbort(request).signal,
    onFault: (error) => service.log.error(faultOf(error), 'proxy request failed'),
  });
  return RESPONSE_ALREADY_SENT;
}

export const proxyRoutes = (['POST', 'GET', 'DELETE'] as const).map((method) =>
  route<`${typeof method} /proxy/*`, typeof CALLERS, Buffer>(
    `${method} /proxy/*`,
    { summary: "A model's API, behind the gate", who: CALLERS, raw: true, reply: '*/*' },
    forward,
  ),
);
