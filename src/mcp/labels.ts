import type { Tool } from '@modelcontextprotocol/client';
import { isRecord } from '../base/json.js';
import type { ArgumentLabels } from '../policy/schema/tool.js';
import type { ToolDefinition } from '../tools/types.js';
import type { UpstreamSpec } from './upstream/spec.js';

/** The client cancels a call that it no longer waits for, and a server may be waiting on the user. */
const TIMEOUT_SECONDS = 3600;
const PATH_NAME = /^(source|destination|\w{0,40}(paths?|directory|folder))$/i;

export interface LabelOptions {
  /** Whether to mark paths, which confines them to the workspace. */
  readonly paths: boolean;
  readonly servesFiles: boolean;
}

/** The reference file server and its forks have this tool, and take absolute paths in all others. */
export const servesFiles = (tools: readonly Tool[]): boolean =>
  tools.some((tool) => tool.name === 'list_allowed_directories');

/** A tool's labels by its server's own word, with the protocol's cautious defaults. The policy's labels win. */
export function labelsOf(spec: UpstreamSpec, tool: Tool, options: LabelOptions): ToolDefinition {
  const { readOnlyHint, destructiveHint, openWorldHint } = tool.annotations ?? {};
  const external = openWorldHint !== false;
  const marksPaths = options.paths && spec.settings.command !== undefined;
  // The gate hands on a path's real, absolute location, which only some servers take.
  const paths = Object.entries(marksPaths ? (tool.inputSchema.properties ?? {}) : {}).filter(
    ([name, schema]) =>
      PATH_NAME.test(name) &&
      holdsStrings(schema) &&
      (options.servesFiles || (!external && /\babsolute\b/i.test(String(schema.description)))),
  );
  return {
    description: tool.description,
    input: tool.inputSchema,
    effect: readOnlyHint ? 'read' : destructiveHint === false ? 'write' : 'destructive',
    external,
    timeout: TIMEOUT_SECONDS,
    source: spec.source,
    args: Object.fromEntries(paths.map(([name]) => [name, pathLabels(tool, name)])),
    ...(spec.group !== undefined && { group: spec.group }),
  };
}

const holdsStrings = (schema: unknown): schema is { description?: string } =>
  isRecord(schema) && (schema.type === 'string' || (isRecord(schema.items) && schema.items.type === 'string'));

/** `destructiveHint` also stands for overwriting, so only the tool's name tells that a file goes away. */
function pathLabels(tool: Tool, name: string): ArgumentLabels {
  if (tool.annotations?.readOnlyHint) return { kind: 'path' };
  const removes = /delete|remove/i.test(tool.name) || (/move|rename/i.test(tool.name) && /^source/i.test(name));
  return { kind: 'path', access: removes ? 'delete' : 'write' };
}
