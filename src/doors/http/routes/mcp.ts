import { GateError } from '../../../base/errors.js';
import type { OpenGate } from '../../../gate/api.js';
import { CALLERS, type RouteRequest, route } from '../request/route.js';
import { originOf } from '../request/site.js';
import { traced } from '../spans.js';
import * as shapes from './shapes.js';

function tracing(gate: OpenGate): OpenGate {
  const session: OpenGate['session'] = async (options) => traced(await gate.session(options));
  return Object.create(gate, { session: { value: session } });
}

async function forward({ service, gate, http, caller }: RouteRequest): Promise<Response> {
  if (service.stopping.aborted) throw new GateError('closed', 'the service is stopping');
  service.mcp ??= import('../../mcp/http.js').then(({ createMcpEndpoint }) => createMcpEndpoint(tracing(gate)));
  return (await service.mcp).handle(http.req.raw, caller);
}

/** RFC 9728. With no provider there is no authorization server: tokens then come from `gatelatch token`. */
function resourceMetadata(request: RouteRequest<undefined, undefined>, path: string): object {
  const issuer = request.gate.policy.document.server?.jwt?.issuer;
  return {
    resource: originOf(request) + path,
    resource_name: 'gatelatch',
    authorization_servers: issuer && [issuer],
    bearer_methods_supported: ['header'],
  };
}

export const mcpRoutes = [
  ...(['POST', 'GET', 'DELETE'] as const).map((method) =>
    route(`${method} /mcp`, { summary: 'MCP over Streamable HTTP', who: CALLERS, reply: '*/*' }, forward),
  ),
  ...['', '/mcp'].map((path) =>
    route(
      `GET /.well-known/oauth-protected-resource${path}`,
      { summary: 'Learn where tokens come from', who: 'anyone', reply: shapes.anyObject },
      (request) => resourceMetadata(request, path),
    ),
  ),
];
