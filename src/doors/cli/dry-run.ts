import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { GateError, messageOf } from '../../base/errors.js';
import { isRecord } from '../../base/json.js';
import { stateFolder } from '../../base/state-folder.js';
import type { DoorOptions, OpenGate } from '../../gate/api.js';
import { openGate } from '../../gate/open.js';
import type { Definitions } from '../../gate/tool-registry.js';
import { checkDefinitions } from '../../policy/definitions.js';
import { loadPolicy } from '../../policy/load.js';
import { projectPolicy } from '../../policy/project/file.js';
import { policyFor } from '../../policy/project/index.js';
import type { PolicyDocument } from '../../policy/schema/index.js';
import type { LoadedPolicy } from '../../policy/types.js';
import { hookPreset } from '../hooks/preset.js';
import { projectOf } from '../hooks/project.js';
import { labelsOf } from '../hooks/tools.js';
import { type GateFlags, policyFile } from './open.js';

export interface DryRunFlags {
  readonly policy?: GateFlags['policy'];
  /** A module that exports the tools defined in code. */
  readonly tools?: string;
  /** Lay the policy over the hooks' coding preset, for the project in the current folder. */
  readonly coding?: boolean;
}

export interface DryRunGate {
  readonly gate: OpenGate;
  /** Tools that the policy labels and nothing defines. They take any arguments. */
  readonly onlyLabelled: readonly string[];
}

/** Of a framework's tool, only what describes it. The gate's own kind of definition stays as it is. */
async function definitionOf(tool: unknown): Promise<unknown> {
  if (!isRecord(tool)) return tool;
  const { description, annotations, inputSchema, parameters, schema } = tool;
  const given = inputSchema ?? parameters ?? schema;
  if (!given) return tool;
  // The AI SDK wraps a JSON Schema.
  const input = isRecord(given) && 'jsonSchema' in given ? await given.jsonSchema : given;
  return { description, input, annotations };
}

async function importTools(file: string): Promise<Definitions> {
  const module = await import(pathToFileURL(resolve(file)).href).catch((cause: unknown) => {
    throw new GateError('invalid_input', `\`${file}\` cannot be imported: ${messageOf(cause)}`, { cause });
  });
  const given = module.tools ?? module.default;
  const named = Array.isArray(given) ? Object.fromEntries(given.map((tool) => [tool?.name, tool])) : given;
  if (!isRecord(named))
    throw new GateError('invalid_input', `\`${file}\` must export \`tools\`, as \`createGate\` takes them`);
  const tools = Object.fromEntries(
    await Promise.all(Object.entries(named).map(async ([name, tool]) => [name, await definitionOf(tool)])),
  );
  checkDefinitions(tools as Definitions);
  return tools as Definitions;
}

/** The current project's policy as its hook would take it. The hook's cache is left alone. */
async function policyOfHook(preset: PolicyDocument): Promise<LoadedPolicy> {
  const project = projectOf(process.cwd());
  const sources = { project, ofProject: projectPolicy(project, stateFolder()), preset };
  return (await policyFor({ get: async (_file, _purpose, read) => (await read()).policy }, sources)).policy;
}

/** Starts the policy's MCP servers just long enough to list their tools. */
async function upstreamTools(gate: OpenGate): Promise<Definitions> {
  const { definitions, servers } = await (await import('../mcp/inspect.js')).surveyUpstreams(gate);
  const failure = servers.find(({ error }) => error)?.error;
  if (failure) throw new GateError('upstream_unavailable', failure);
  return definitions;
}

/**
 * Runs `use` on a gate that has the policy and all the tools that it governs, and records and announces nothing.
 * `needed` names the tools that will be tried, so that no server is started for tools that are known without one.
 */
export async function withDryRunGate<T>(
  flags: DryRunFlags,
  { needed, ...given }: DoorOptions & { readonly needed?: readonly string[] },
  use: (dryRun: DryRunGate) => Promise<T>,
): Promise<T> {
  const file = policyFile(flags);
  const defaults = flags.coding ? hookPreset(projectOf(process.cwd()), import.meta.dirname) : given.defaults;
  const loaded = file ? loadPolicy(file) : flags.coding && defaults ? await policyOfHook(defaults) : undefined;
  const policy = loaded && { ...loaded, document: { ...loaded.document, notify: undefined, audit: undefined } };
  const open = (tools: Definitions): Promise<OpenGate> =>
    openGate({ store: ':memory:', defaults, policy, tools, shortLived: true });
  const ofHost = Object.fromEntries((flags.coding && needed ? needed : []).map((name) => [name, labelsOf(name)]));
  const inCode = { ...ofHost, ...given.tools, ...(flags.tools && (await importTools(flags.tools))) };

  const first = await open(inCode);
  let tools = inCode;
  let defined: string[];
  try {
    const own = first.definitions();
    const areKnown = needed?.every((name) => Object.hasOwn(own, name));
    if (policy?.document.servers && !areKnown) tools = { ...(await upstreamTools(first)), ...inCode };
    defined = Object.keys(first.definitions(tools));
  } finally {
    await first.close();
  }
  const onlyLabelled = Object.keys(policy?.document.tools ?? {}).filter(
    (name) => !name.includes('*') && !defined.includes(name),
  );
  const gate = await open({ ...Object.fromEntries(onlyLabelled.map((name) => [name, {}])), ...tools });
  try {
    return await use({ gate, onlyLabelled });
  } finally {
    await gate.close();
  }
}
