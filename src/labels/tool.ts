import { isRecord } from '../base/json.js';
import type { JsonSchema } from '../base/types.js';
import type { ArgumentLabels, ToolLabels } from '../policy/schema/tool.js';
import { isPathName, isTextName } from './arguments.js';
import { annotatedEffect, type NamedTool } from './effect.js';

const MAX_DEPTH = 4;
export const LIST_FOLDERS = 'list_allowed_directories';

/** An MCP tool, as its server lists it. */
export interface DescribedTool extends NamedTool {
  readonly description?: string;
  readonly inputSchema: JsonSchema;
  readonly annotations?: NamedTool['annotations'] & { readonly openWorldHint?: boolean };
}

export interface LabelOptions {
  /** Whether to mark paths, which confines them to the workspace. */
  readonly paths: boolean;
  /** The server works on this machine's files. */
  readonly onFiles: boolean;
}

/** The reference file server and its forks have this tool, and take absolute paths in all others. */
export const servesFiles = (tools: readonly NamedTool[]): boolean => tools.some(({ name }) => name === LIST_FOLDERS);

/** The argument may be given an absolute path, unlike one such as `filename`. */
export const takesFullPath = (name: string): boolean => isPathName(name) && !/names?$/i.test(name);

export const propertiesOf = ({ properties }: JsonSchema): JsonSchema => (isRecord(properties) ? properties : {});

/** Each free-form string in a schema, by dot path. Lists are entered, as the gate does. */
export function* stringsIn(
  schema: unknown,
  path: string[] = [],
  siblings: JsonSchema = {},
  depth = 0,
): Generator<{ path: string[]; schema: JsonSchema; siblings: JsonSchema; isText: boolean }> {
  if (!isRecord(schema) || schema.enum || depth > MAX_DEPTH) return;
  if ([schema.type].flat().includes('string'))
    yield { path, schema, siblings, isText: isTextName(path.at(-1) ?? '', (name) => name in siblings) };
  for (const branch of [schema.anyOf, schema.oneOf].flat())
    if (isRecord(branch)) yield* stringsIn({ description: schema.description, ...branch }, path, siblings, depth + 1);
  yield* stringsIn(schema.items, path, siblings, depth + 1);
  const properties = propertiesOf(schema);
  for (const [name, child] of Object.entries(properties)) {
    if (/^[\p{L}\d_-]+$/u.test(name)) yield* stringsIn(child, [...path, name], properties, depth + 1);
  }
}

/** A tool's labels by its annotations and schema, with the protocol's cautious defaults. The policy's labels win. */
export function labelsOf(tool: DescribedTool, options: LabelOptions): Pick<ToolLabels, 'effect' | 'external' | 'args'> {
  const effect = annotatedEffect(tool);
  const external = tool.annotations?.openWorldHint !== false;
  const args = new Map<string, ArgumentLabels>();
  for (const { path, isText } of stringsIn(tool.inputSchema)) {
    if (isText && options.onFiles && effect !== 'read') args.set(path.join('.'), { kind: 'text' });
  }
  for (const [name, schema] of Object.entries(propertiesOf(tool.inputSchema))) {
    if (!options.paths || !takesFullPath(name) || !holdsStrings(schema)) continue;
    // The gate passes on a path's real, absolute location, which only some servers accept.
    if (options.onFiles || (!external && /\babsolute\b/i.test(String(schema.description))))
      args.set(name, effect === 'read' ? { kind: 'path' } : { kind: 'path', access: accessOf(tool.name, name) });
  }
  return { effect, external, args: Object.fromEntries(args) };
}

const holdsStrings = (schema: unknown): schema is { description?: string } =>
  isRecord(schema) && (schema.type === 'string' || (isRecord(schema.items) && schema.items.type === 'string'));

/** `destructiveHint` also stands for overwriting, so only the tool's name tells that a file is removed. */
const accessOf = (tool: string, argument: string): 'delete' | 'write' =>
  /delete|remove/i.test(tool) || (/move|rename/i.test(tool) && /^(source|src)/i.test(argument)) ? 'delete' : 'write';
