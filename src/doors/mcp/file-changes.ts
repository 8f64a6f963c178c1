import { ToolFailure } from '../../base/errors.js';
import { isRecord } from '../../base/json.js';
import type { Args } from '../../base/types.js';
import type { ToolDefinition } from '../../decide/definition.js';
import { unattended } from './exchange.js';
import { type ServerResult, sendCall, type Target } from './send-call.js';

/** What the approver is shown of a local file server's `edit_file`. The gate works out the diff of a write itself. */
export function filePreview(target: Target): ToolDefinition['preview'] {
  const { name, inputSchema } = target.tool;
  const hasDryRun = name === 'edit_file' && isRecord(inputSchema.properties?.dryRun);
  return hasDryRun ? (args, { signal }) => previewEdits(target, args, signal) : undefined;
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
