import { realpath } from 'node:fs/promises';
import { ToolFailure } from '../../base/errors.js';
import { isRecord } from '../../base/json.js';
import type { Args } from '../../base/types.js';
import type { ToolDefinition } from '../../decide/definition.js';
import { previewWrite } from '../../tools/files/preview.js';
import { unattended } from './exchange.js';
import { type ServerResult, sendCall, type Target } from './send-call.js';

const MAX_DIFFED_BYTES = 4 * 1024 * 1024;

/** What the approver is shown of a local file server's `write_file` and `edit_file`. */
export function filePreview(target: Target): ToolDefinition['preview'] {
  const { name, inputSchema } = target.tool;
  if (name === 'write_file') return previewContent;
  const hasDryRun = name === 'edit_file' && isRecord(inputSchema.properties?.dryRun);
  return hasDryRun ? (args, { signal }) => previewEdits(target, args, signal) : undefined;
}

async function previewContent({ path, content, mode }: Args): Promise<string | undefined> {
  // Some forks can also append.
  if (typeof path !== 'string' || typeof content !== 'string' || mode === 'append') return undefined;
  return previewWrite(await realpath(path).catch(() => path), content, MAX_DIFFED_BYTES);
}

/** The server matches edits loosely, by rules of its own, so only its dry run tells what they would change. */
async function previewEdits(target: Target, args: Args, signal: AbortSignal): Promise<string> {
  const { result } = await sendCall(target, { ...args, dryRun: true }, unattended(signal), signal).catch((error) => {
    if (error instanceof ToolFailure) return error.result as ServerResult;
    throw error;
  });
  const text = result.content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
  if (result.isError) return `The server would refuse this edit: ${text}`;
  const start = text.search(/^@@ /m);
  if (start < 0) return 'The edit changes nothing.';
  return `--- ${args.path}\n+++ ${args.path}\n${text.slice(start).replace(/`{3,}\s*$/, '')}`;
}
