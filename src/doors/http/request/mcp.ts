import { GateError } from '../../../base/errors.js';
import type { ToolDefinition } from '../../../decide/definition.js';
import type { OpenGate } from '../../../gate/api.js';
import type { Session } from '../../../gate/session-api.js';
import type { McpEndpoint } from '../../mcp/http.js';
import type { Service } from '../service.js';
import { traced } from '../spans.js';

function tracing(gate: OpenGate): OpenGate {
  const session: OpenGate['session'] = async (options) => traced(await gate.session(options));
  return Object.create(gate, { session: { value: session } });
}

export function mcpEndpoint(service: Service): Promise<McpEndpoint> {
  if (service.stopping.aborted) throw new GateError('closed', 'the service is stopping');
  service.mcp ??= import('../../mcp/http.js').then(({ createMcpEndpoint }) => createMcpEndpoint(tracing(service.gate)));
  return service.mcp;
}

/** The tools of the policy's MCP servers, if it has any. */
export async function serverTools(
  service: Service,
  session: Session,
): Promise<Record<string, ToolDefinition> | undefined> {
  const { principal, agent } = session;
  return service.gate.policy.document.servers && (await mcpEndpoint(service)).toolsFor({ principal, agent });
}
