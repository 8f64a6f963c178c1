import type { ModelMessage, ToolResultPart } from 'ai';
import { type HistoryEntry, userEntries } from '../common/history.js';
import { textOf } from '../common/present.js';

function contentOf({ output }: ToolResultPart): unknown {
  if (output.type === 'execution-denied') return undefined;
  return output.type === 'content' ? textOf(output.value) : output.value;
}

export interface Conversation {
  readonly entries: readonly HistoryEntry[];
  /** The calls that were paused and have no result yet, with their input as the model wrote it. */
  readonly paused: ReadonlyMap<string, unknown>;
}

export function conversationOf(messages: readonly ModelMessage[]): Conversation {
  const entries: HistoryEntry[] = [];
  const calls = new Map<string, Extract<HistoryEntry, { is: 'call' }>>();
  const paused = new Map<string, unknown>();
  for (const message of messages) {
    if (message.role === 'user') entries.push(...userEntries(message.content));
    if (message.role === 'user' || typeof message.content === 'string') continue;
    for (const part of message.content) {
      if (part.type === 'tool-call') {
        const call = { is: 'call', id: part.toolCallId, tool: part.toolName, args: part.input } as const;
        calls.set(call.id, call);
        entries.push(call);
      } else if (part.type === 'tool-approval-request') {
        const call = calls.get(part.toolCallId);
        const args = 'inputSchemaInput' in part ? part.inputSchemaInput : call?.args;
        paused.set(part.toolCallId, args);
        if (call) entries.push({ ...call, args });
      } else if (part.type === 'tool-result') {
        paused.delete(part.toolCallId);
        entries.push({ is: 'result', id: part.toolCallId, value: contentOf(part) });
      }
    }
  }
  return { entries, paused };
}
