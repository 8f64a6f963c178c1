import type { JsonSchema } from '../../base/types.js';
import type { ToolDefinition } from '../../decide/definition.js';
import type { ToolEnvironment } from '../environment.js';
import { move, remove, writeText } from './change.js';
import { applyEdit, type Edit } from './edit.js';
import { previewWrite } from './preview.js';
import { listFolder, readText, tooLarge } from './read.js';

const PATH = { type: 'string', minLength: 1, description: 'Absolute, or relative to the workspace.' };

const input = (properties: Record<string, JsonSchema>, optional = {}): JsonSchema => ({
  type: 'object',
  properties: { ...properties, ...optional },
  required: Object.keys(properties),
  additionalProperties: false,
});

/** The `files` group. The gate has judged each path and made it real before a tool sees it. */
export function fileTools(env: ToolEnvironment): Record<string, ToolDefinition> {
  const { maxBytes = 8 * 1024 * 1024, maxEntries = 5000 } = env.policy.document.files ?? {};

  const read: ToolDefinition<{ path: string }> = {
    group: 'files',
    description: 'Read a whole UTF-8 text file in the workspace.',
    effect: 'read',
    input: input({ path: PATH }),
    args: { path: { kind: 'path', access: 'read' } },
    run: ({ path }) => readText(path, maxBytes),
  };

  const list: ToolDefinition<{ path: string }> = {
    group: 'files',
    description: 'List the entries of a folder, with their types and sizes. "." is the workspace.',
    effect: 'read',
    input: input({ path: PATH }),
    args: { path: { kind: 'path', access: 'read' } },
    run: ({ path }) => listFolder(path, maxEntries),
  };

  const write: ToolDefinition<{ path: string; content: string }> = {
    group: 'files',
    description: 'Create a text file, or replace all of its content. Missing folders are created.',
    effect: 'write',
    risk: 'medium',
    input: input({ path: PATH, content: { type: 'string' } }),
    args: { path: { kind: 'path', access: 'write' }, content: { kind: 'text' } },
    normalize(args) {
      if (args.path.endsWith('/')) throw new Error('`path` names a folder; write a file in it, and the folder is made');
      return args;
    },
    check({ content }) {
      const bytes = Buffer.byteLength(content);
      return bytes > maxBytes ? { ok: false, reason: tooLarge('The content', bytes, maxBytes) } : { ok: true };
    },
    preview: ({ path, content }) => previewWrite(path, content, maxBytes),
    run: ({ path, content }, { signal }) => writeText(path, content, signal),
  };

  const edited = async (args: Edit) => applyEdit(await readText(args.path, maxBytes), args, env.screen, maxBytes);
  const edit: ToolDefinition<Edit> = {
    group: 'files',
    description:
      'Replace a piece of text in a file, and keep the rest. `old` must occur exactly once, unless `all` is set.',
    effect: 'write',
    risk: 'medium',
    input: input(
      { path: PATH, old: { type: 'string', minLength: 1 }, new: { type: 'string' } },
      { all: { type: 'boolean' } },
    ),
    args: { path: { kind: 'path', access: 'write' }, old: { kind: 'text' }, new: { kind: 'text' } },
    preview: async (args) => previewWrite(args.path, (await edited(args)).content, maxBytes),
    async run(args, { signal }) {
      const { content, replaced } = await edited(args);
      await writeText(args.path, content, signal);
      return { replaced };
    },
  };

  const rename: ToolDefinition<{ from: string; to: string }> = {
    group: 'files',
    description: 'Move or rename a file or folder. `to` is the full new path, and must not exist.',
    effect: 'write',
    risk: 'medium',
    input: input({ from: PATH, to: PATH }),
    args: { from: { kind: 'path', access: 'delete' }, to: { kind: 'path', access: 'write' } },
    preview: ({ from, to }) => `rename from ${from}\nrename to ${to}\n`,
    run: ({ from, to }, { signal }) => move(from, to, env.path, signal),
  };

  const erase: ToolDefinition<{ path: string }> = {
    group: 'files',
    description: 'Delete one file, or a folder with all that it holds. Wildcards are not expanded.',
    effect: 'destructive',
    input: input({ path: PATH }),
    args: { path: { kind: 'path', access: 'delete' } },
    run: ({ path }, { signal }) => remove(path, signal),
  };

  return {
    file_read: read,
    file_list: list,
    file_write: write,
    file_edit: edit,
    file_move: rename,
    file_delete: erase,
  };
}
