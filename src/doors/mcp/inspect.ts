import type { Tool } from '@modelcontextprotocol/client';
import { GateError, messageOf } from '../../base/errors.js';
import { stateFolder } from '../../base/state-folder.js';
import type { JsonSchema } from '../../base/types.js';
import type { ToolDefinition } from '../../decide/definition.js';
import { compileValidator } from '../../decide/validator.js';
import type { OpenGate } from '../../gate/api.js';
import { servesFiles } from '../../labels/tool.js';
import type { UpstreamSettings } from '../../policy/schema/servers.js';
import { toolDefinition } from './definition.js';
import { offeredName, otherNames } from './names.js';
import { fetchTools, readTools } from './tool-list.js';
import { connect } from './upstream/connect.js';
import { namedUpstream } from './upstream/spec.js';

const SURVEY_SECONDS = 30;

export interface Inspected {
  readonly tools: Tool[];
  /** The labels that the gateway gives each tool, by the server's own names. */
  readonly definitions: Record<string, ToolDefinition>;
  /** A sentence on each tool that cannot be served. */
  readonly problems: string[];
}

export interface Survey {
  /** By the names that the gateway would offer, without the policy's labels. */
  readonly definitions: Record<string, ToolDefinition>;
  readonly servers: { name: string; tools: number; error?: string; problems: string[] }[];
}

/**
 * Starts or reaches one server, lists its tools and disconnects. Nothing is pinned. `folder` is the policy's. Throws
 * `upstream_unavailable`.
 */
export async function listUpstreamTools(
  name: string,
  settings: UpstreamSettings,
  folder: string,
  { signal = AbortSignal.timeout(SURVEY_SECONDS * 1000), home = stateFolder(), paths = true } = {},
): Promise<Inspected> {
  const spec = namedUpstream(name, settings, folder);
  try {
    const client = await connect(spec, { home, era: 'legacy', capabilities: {}, signal });
    const { offered, problems } = readTools(await fetchTools(client).finally(() => client.close()));
    const tools = offered.map(({ tool }) => tool);
    const options = { paths, onFiles: servesFiles(tools) };
    const definitions = Object.fromEntries(tools.map((tool) => [tool.name, toolDefinition(spec, tool, options)]));
    for (const [tool, { input }] of Object.entries(definitions)) {
      await compileValidator(input as JsonSchema, { closed: true, lenient: true }).catch((error) =>
        problems.push(`has a tool \`${tool}\` that needs an \`input\` in the policy: ${messageOf(error)}`),
      );
    }
    return { tools, definitions, problems: problems.map((problem) => `the server \`${name}\` ${problem}`) };
  } catch (error) {
    const problem = signal.aborted ? 'did not answer in time' : messageOf(error);
    throw new GateError('upstream_unavailable', `the server \`${name}\` ${problem}`, { cause: error });
  }
}

/** Lists all of the policy's enabled servers at once. One that fails only has an `error`. */
export async function surveyUpstreams(gate: OpenGate): Promise<Survey> {
  const { document, folder } = gate.policy;
  const all = Object.entries(document.servers ?? {});
  const own = gate.definitions();
  const options = { home: gate.home, paths: gate.workspace.length > 0 };
  const surveyed = await Promise.all(
    all
      .filter(([, { disabled }]) => !disabled)
      .map(async ([name, settings]) => {
        try {
          const { definitions, problems } = await listUpstreamTools(name, settings, folder, options);
          const named = Object.entries(definitions).map(([tool, definition]) => {
            const offered = offeredName(name, tool, all.length, own);
            return [offered, { ...definition, ...otherNames(name, tool, offered, own) }] as const;
          });
          return { named, server: { name, tools: named.length, problems } };
        } catch (error) {
          return { named: [], server: { name, tools: 0, error: messageOf(error), problems: [] } };
        }
      }),
  );
  return {
    // Of two tools with one name the gateway offers the first.
    definitions: Object.fromEntries(surveyed.toReversed().flatMap(({ named }) => named)),
    servers: surveyed.map(({ server }) => server),
  };
}
