import { type Client, isSpecType, type Tool } from '@modelcontextprotocol/client';
import type { OfferedDefinition } from '../../approvals/pins/review.js';
import { fingerprintOf } from '../../base/digest.js';
import { messageOf } from '../../base/errors.js';
import { isRecord } from '../../base/json.js';
import { plainJson } from '../../base/plain-json.js';
import { SCHEMA_LIMITS } from '../../decide/validator.js';
import { listAll } from './upstream/connect.js';
import { rounded } from './wire.js';

const MAX_TOOLS = 10_000;
const MAX_NAME_LENGTH = 128;

export interface OfferedTool extends OfferedDefinition {
  readonly tool: Tool;
}

export const fetchTools = async (client: Client): Promise<unknown[]> =>
  client.getServerCapabilities()?.tools ? listAll(client, 'tools/list', 'tools') : [];

/** Sorts a server's list into the tools that can be served, and a sentence on each that cannot. */
export function readTools(listed: readonly unknown[]): { offered: OfferedTool[]; problems: string[] } {
  const offered = new Map<string, OfferedTool>();
  const problems = listed.length > MAX_TOOLS ? [`lists more than ${MAX_TOOLS} tools; the rest are left out`] : [];
  for (const entry of listed.slice(0, MAX_TOOLS)) {
    try {
      const read = readTool(entry);
      if (offered.has(read.tool.name)) throw new Error('its name is listed twice');
      offered.set(read.tool.name, read);
    } catch (error) {
      const name = isRecord(entry) && typeof entry.name === 'string' ? entry.name.slice(0, MAX_NAME_LENGTH) : '';
      problems.push(`has a tool \`${name}\` that is left out: ${messageOf(error)}`);
    }
  }
  return { offered: [...offered.values()], problems };
}

function readTool(entry: unknown): OfferedTool {
  const plain = plainJson(entry, SCHEMA_LIMITS) as Tool;
  // Servers often leave out the type, and clients refuse a whole list for it.
  const tool = { ...plain, inputSchema: { ...plain.inputSchema, type: plain.inputSchema?.type ?? 'object' } };
  if (!isSpecType.Tool(tool)) throw new Error('it is not a tool as the protocol defines one');
  const { name, title, description, inputSchema, outputSchema, annotations } = tool;
  if (name === '' || name.length > MAX_NAME_LENGTH) throw new Error(`a name has 1 to ${MAX_NAME_LENGTH} characters`);
  const definition = rounded({ name, title, description, inputSchema, outputSchema, annotations });
  return { tool, definition, digest: fingerprintOf(definition) };
}
