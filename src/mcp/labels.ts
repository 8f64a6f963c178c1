import type { Tool } from '@modelcontextprotocol/client';
import { isRecord } from '../base/json.js';
import type { ArgumentLabels } from '../policy/schema/tool.js';
import type { ToolDefinition } from '../tools/types.js';
import type { UpstreamSpec } from './upstream/spec.js';

/** The client cancels a call that it no longer waits for, and a server may be waiting on the user. */
const TIMEOUT_SECONDS = 3600;
const DEEPEST_LABEL = 4;

const TEXT_NAME =
  /^(contents?|text|body|message|description|title|comment|summary|notes?|(old|new)_?(text|str|string|content))$/i;
const PATH_NAME = /^(paths?|source|destination|\w*_?(path|directory|folder))$/i;

export interface LabelOptions {
  /** Whether to mark paths, which confines them to the workspace. */
  readonly paths: boolean;
  /** The server is a file server. */
  readonly servesFiles: boolean;
}

/** The reference file server and its forks have this tool, and take absolute paths in all others. */
export const servesFiles = (tools: readonly Tool[]): boolean =>
  tools.some((tool) => tool.name === 'list_allowed_directories');

/** A tool's labels by its server's own word, with the protocol's cautious defaults. The policy's labels win. */
export function labelsOf(spec: UpstreamSpec, tool: Tool, options: LabelOptions): ToolDefinition {
  const { readOnlyHint, destructiveHint, openWorldHint } = tool.annotations ?? {};
  const external = openWorldHint !== false;
  const local = options.paths && spec.settings.command !== undefined;
  // The gate hands on a path's real, absolute location, which only some servers take.
  const isPath = (name: string, schema: Record<string, unknown>): boolean =>
    local &&
    PATH_NAME.test(name) &&
    (options.servesFiles || (!external && /\babsolute\b/i.test(String(schema.description))));

  const args: Record<string, ArgumentLabels> = {};
  const visit = (schema: unknown, path: readonly string[]): void => {
    if (!isRecord(schema) || path.length > DEEPEST_LABEL) return;
    const name = path.at(-1) ?? '';
    if (schema.type === 'string' || (isRecord(schema.items) && schema.items.type === 'string')) {
      if (TEXT_NAME.test(name)) args[path.join('.')] = { kind: 'text' };
      else if (isPath(name, schema)) args[path.join('.')] = pathLabels(tool, name);
      return;
    }
    visit(schema.items, [...path, '*']);
    for (const [key, child] of Object.entries(isRecord(schema.properties) ? schema.properties : {})) {
      if (/^\w+$/.test(key)) visit(child, [...path, key]);
    }
  };
  visit(tool.inputSchema, []);

  return {
    description: tool.description,
    input: tool.inputSchema,
    effect: readOnlyHint ? 'read' : destructiveHint === false ? 'write' : 'destructive',
    external,
    timeout: TIMEOUT_SECONDS,
    source: spec.source,
    args,
    ...(spec.group !== undefined && { group: spec.group }),
  };
}

/** `destructiveHint` also stands for overwriting, so only the tool's name tells that a file goes away. */
function pathLabels(tool: Tool, name: string): ArgumentLabels {
  if (tool.annotations?.readOnlyHint) return { kind: 'path' };
  const removes = /delete|remove/i.test(tool.name) || (/move|rename/i.test(tool.name) && /^source/i.test(name));
  return { kind: 'path', access: removes ? 'delete' : 'write' };
}
