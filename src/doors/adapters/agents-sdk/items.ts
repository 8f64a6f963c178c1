import type { AgentInputItem } from '@openai/agents';
import { type HistoryEntry, userEntries } from '../common/history.js';
import { type Block, textOf } from '../common/present.js';

/** The results of tools that are not functions. */
const OTHER_RESULT = /^hosted_tool_call$|_call_(result|output)$/;

export function entriesOf(items: readonly AgentInputItem[]): HistoryEntry[] {
  return items.flatMap((item): HistoryEntry | HistoryEntry[] => {
    if ('role' in item) return item.role === 'user' ? userEntries(item.content) : [];
    if (item.type === 'function_call') return { is: 'call', id: item.callId, tool: item.name, args: item.arguments };
    if (item.type === 'function_call_result') {
      const { callId: id, output } = item;
      return { is: 'result', id, value: typeof output === 'string' ? output : textOf([output].flat() as Block[]) };
    }
    if (!OTHER_RESULT.test(item.type ?? '')) return [];
    const { name = item.type, output = '' } = item as { name?: string; output?: unknown };
    return { is: 'outside', source: String(name), text: typeof output === 'string' ? output : JSON.stringify(output) };
  });
}
