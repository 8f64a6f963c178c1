import type { Tool } from '@modelcontextprotocol/client';
import { isRecord } from '../../base/json.js';
import type { ToolDefinition } from '../../decide/definition.js';
import type { ArgumentLabels } from '../../policy/schema/tool.js';
import { PATH_NAME } from './file-server.js';
import type { UpstreamSpec } from './upstream/spec.js';

/** The client cancels a call that it no longer waits for, and a server may be waiting on the user. */
const TIMEOUT_SECONDS = 3600;
export const FREE_TEXT =
  /^(content|body|text|message|description|title|subject|summary|comment|notes?|(old|new)_?(text|str(ing)?))$/i;
const MOST_DEPTH = 4;

export interface LabelOptions {
  /** Whether to mark paths, which confines them to the workspace. */
  readonly paths: boolean;
  readonly servesFiles: boolean;
}

/** Each free-form string in a schema, by dot path. Lists are entered, as the gate does. */
export function* stringsIn(
  schema: unknown,
  path: string[] = [],
  depth = 0,
): Generator<[string[], Record<string, unknown>]> {
  if (!isRecord(schema) || schema.enum || depth > MOST_DEPTH) return;
  if (schema.type === 'string') yield [path, schema];
  yield* stringsIn(schema.items, path, depth + 1);
  for (const [name, child] of Object.entries(isRecord(schema.properties) ? schema.properties : {})) {
    if (/^[\w-]+$/.test(name)) yield* stringsIn(child, [...path, name], depth + 1);
  }
}

/** A tool's labels by its server's own word, with the protocol's cautious defaults. The policy's labels win. */
export function labelsOf(spec: UpstreamSpec, tool: Tool, options: LabelOptions): ToolDefinition {
  const { readOnlyHint, destructiveHint, openWorldHint } = tool.annotations ?? {};
  const external = openWorldHint !== false;
  const isLocal = spec.settings.command !== undefined;
  const onFiles = isLocal && options.servesFiles;
  const contents = [...stringsIn(onFiles && !readOnlyHint && tool.inputSchema)]
    .filter(([path]) => FREE_TEXT.test(path.at(-1) ?? ''))
    .map(([path]) => [path.join('.'), { kind: 'text' }]);
  // The gate hands on a path's real, absolute location, which only some servers take.
  const paths = Object.entries(options.paths && isLocal ? (tool.inputSchema.properties ?? {}) : {}).filter(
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
    onFiles,
    args: Object.fromEntries([...contents, ...paths.map(([name]) => [name, pathLabels(tool, name)])]),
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
