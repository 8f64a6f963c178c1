import type { ToolLabels } from '../../policy/schema/tool.js';
import { fieldsIn } from './event.js';
import type { Host } from './host.js';
import { HOSTS } from './hosts.js';
import { labelsOfMcpTool, labelsOfUnknownTool } from './labels.js';

/** A server's tool, without its prefix, or a host's own tool for MCP resources. */
const MCP_NAME = /^mcp__.+?__(.+)|^([a-z]+_?mcp.*)/i;

/**
 * The preset's labels for a tool of this host or, with none, of the first that has it. The policy's `tools` entries are
 * laid over them.
 */
export function labelsOf(tool: string, args?: unknown, host?: Host): ToolLabels {
  const own = (host ? [host] : Object.values(HOSTS)).find(({ tools }) => Object.hasOwn(tools, tool))?.tools[tool];
  if (own) return typeof own === 'function' ? own(fieldsIn(args)) : own;
  const name = MCP_NAME.exec(tool)?.slice(1).join('');
  return name ? labelsOfMcpTool(name) : labelsOfUnknownTool(tool, args);
}
