import { GateError } from '../../../base/errors.js';
import type { OpenGate } from '../../../gate/api.js';
import type { Session } from '../../../gate/session-api.js';
import type { McpEndpoint } from '../../mcp/http.js';
import type { Service } from '../service.js';
import { traced } from '../spans.js';
import type { RouteRequest } from './route.js';

function tracing(gate: OpenGate): OpenGate {
  const session: OpenGate['session'] = async (options) => traced(await gate.session(options));
  return Object.create(gate, { session: { value: session } });
}

export function mcpEndpoint(service: Service): Promise<McpEndpoint> {
  if (service.stopping.aborted) throw new GateError('closed', 'the service is stopping');
  service.mcp ??= import('../../mcp/http.js').then(({ createMcpEndpoint }) => createMcpEndpoint(tracing(service.gate)));
  return service.mcp;
}

/** Gives the session the tools of the policy's MCP servers. */
export async function withServerTools(
  { service, caller }: Pick<RouteRequest, 'service' | 'caller'>,
  session: Session,
): Promise<Session> {
  if (service.gate.policy.document.servers) await session.useTools(await (await mcpEndpoint(service)).toolsFor(caller));
  return session;
}
