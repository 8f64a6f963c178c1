import { AIMessage, type BaseMessage, HumanMessage, ToolMessage } from '@langchain/core/messages';
import { isCutOff } from '../common/cut-off.js';
import { type HistoryEntry, userEntries } from '../common/history.js';
import { textOf } from '../common/present.js';

/** Middleware puts its summaries, and a graph its workers' reports, into human messages that it marks or names. */
const isFromUser = ({ name, additional_kwargs: marks }: BaseMessage): boolean => !name && !marks.lc_source;

export function entriesOf(messages: readonly BaseMessage[]): HistoryEntry[] {
  return messages.flatMap((message): HistoryEntry | HistoryEntry[] => {
    const { content } = message;
    if (ToolMessage.isInstance(message)) return { is: 'result', id: message.tool_call_id, value: textOf(content) };
    if (AIMessage.isInstance(message))
      return (message.tool_calls ?? []).map(({ id = '', name, args }) => ({ is: 'call', id, tool: name, args }));
    if (!HumanMessage.isInstance(message)) return [];
    if (isFromUser(message)) return userEntries(content, message.id);
    return { is: 'outside', source: message.name ?? 'a summary', text: textOf(content) };
  });
}

/** Each provider's package keeps the reason under its API's own name, and a stream's in another place. */
export function wasCutOff({ response_metadata, additional_kwargs }: AIMessage): boolean {
  const told: Record<string, unknown> = { ...additional_kwargs, ...response_metadata };
  const reason = told.finish_reason ?? told.finishReason ?? told.stop_reason ?? told.stopReason ?? told.done_reason;
  return isCutOff(reason ?? told.status) || Boolean(told.refusal);
}
