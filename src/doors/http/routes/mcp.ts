import { GateError } from '../../../base/errors.js';
import { MAX_MESSAGE_BYTES } from '../../mcp/protocol.js';
import { mcpEndpoint } from '../request/mcp.js';
import { CALLERS, type RouteRequest, route } from '../request/route.js';
import { originOf } from '../request/site.js';
import { sessionOf } from './calls.js';
import * as shapes from './shapes.js';

/** A client that names its conversation's session acts in that one. */
async function forward({ service, gate, http, caller, input }: RouteRequest<Buffer>): Promise<Response> {
  const endpoint = await mcpEndpoint(service);
  const id = http.req.header('gatelatch-session');
  if (id === undefined) return endpoint.handle(http.req.raw, input, caller);
  if (caller.session !== undefined && caller.session !== id)
    throw new GateError('session_forbidden', 'this token is bound to another session');
  const { principal } = await sessionOf({ gate, caller, id });
  return endpoint.handle(http.req.raw, input, { ...caller, principal, session: id });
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
    route<`${typeof method} /mcp`, typeof CALLERS, Buffer>(
      `${method} /mcp`,
      { summary: 'MCP over Streamable HTTP', who: CALLERS, bytes: MAX_MESSAGE_BYTES, reply: '*/*' },
      forward,
    ),
  ),
  ...['', '/mcp'].map((path) =>
    route(
      `GET /.well-known/oauth-protected-resource${path}`,
      { summary: 'Learn where tokens come from', who: 'anyone', reply: shapes.anyObject },
      (request) => resourceMetadata(request, path),
    ),
  ),
];
