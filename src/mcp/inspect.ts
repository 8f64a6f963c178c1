import type { Tool } from '@modelcontextprotocol/client';
import { GateError, messageOf } from '../base/errors.js';
import { stateFolder } from '../base/state-folder.js';
import type { UpstreamSettings } from '../policy/schema/servers.js';
import type { ToolDefinition } from '../tools/types.js';
import { labelsOf, servesFiles } from './labels.js';
import { fetchTools, readTools } from './tool-list.js';
import { connect } from './upstream/connect.js';
import { namedUpstream } from './upstream/spec.js';

export { qualifiedName } from './names.js';
export type McpTool = Tool;

export interface Inspected {
  readonly tools: McpTool[];
  /** The labels that the gateway gives each tool, by the server's own names. */
  readonly definitions: Record<string, ToolDefinition>;
  /** A sentence on each tool that cannot be served. */
  readonly problems: string[];
}

/**
 * Starts or reaches one server, lists its tools and lets it go. Nothing is pinned. `folder` is the policy's. Throws
 * `upstream_unavailable`.
 */
export async function listUpstreamTools(
  name: string,
  settings: UpstreamSettings,
  folder: string,
  { signal }: { readonly signal?: AbortSignal } = {},
): Promise<Inspected> {
  const spec = namedUpstream(name, settings, folder);
  try {
    const client = await connect(spec, { home: stateFolder(), era: 'legacy', capabilities: {}, signal });
    const { offered, problems } = readTools(await fetchTools(client).finally(() => client.close()));
    const tools = offered.map(({ tool }) => tool);
    const options = { paths: true, servesFiles: servesFiles(tools) };
    const definitions = Object.fromEntries(tools.map((tool) => [tool.name, labelsOf(spec, tool, options)]));
    return { tools, definitions, problems: problems.map((problem) => `the server \`${name}\` ${problem}`) };
  } catch (error) {
    throw new GateError('upstream_unavailable', `the server \`${name}\` ${messageOf(error)}`, { cause: error });
  }
}
