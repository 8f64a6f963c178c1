// Anthropic Messages.
import type Anthropic from '@anthropic-ai/sdk';
import { isRecord } from '../../../base/json.js';
import { messageEntries, readMessage, toolFormat } from '../../adapters/model-api/anthropic-shapes.js';
import { type Json, parse, totalUsage } from '../json.js';
import { type Api, type Entry, joinedText, resultText, withNotice, withText } from './api.js';
import { isCall, MessagesRelay } from './messages-stream.js';

const blocksOf = ({ content }: Json): Json[] => (Array.isArray(content) ? content : [{ type: 'text', text: content }]);
const isResult = ({ type }: Json): boolean => type === 'tool_result';

/** All the results of a reply belong in one message, so the gate's refusals join the program's next one. */
function joined(items: readonly Json[]): Json[] {
  return items.flatMap(({ ofGate, ...item }, index) => {
    const before = items[index - 1];
    if (ofGate && items[index + 1]?.role === 'user') return [];
    return before?.ofGate && item.role === 'user' ? { ...item, content: [...before.content, ...blocksOf(item)] } : item;
  });
}

export const messages: Api = {
  tools: toolFormat as unknown as Api['tools'],
  unsupported: () => undefined,
  otherTools: (request) => (request.mcp_servers?.length ? ['mcp_toolset'] : []),
  items: (request) => request.messages,
  modelText: ({ role, content }) => (role === 'assistant' ? joinedText(content) : undefined),
  entries(item) {
    const results = blocksOf(item).filter(isResult);
    return messageEntries([item as Anthropic.MessageParam]).map((entry): Entry => {
      const block = entry.is === 'result' && results.shift();
      return block ? { ...entry, value: resultText(block.content), failed: block.is_error } : entry;
    });
  },
  withResults: (item, next) => ({
    ...item,
    content: blocksOf(item).map((block) =>
      isResult(block) ? { ...block, content: withText(block.content, next()) } : block,
    ),
  }),
  write: (request, items, notice) => ({
    ...request,
    messages: joined(items),
    ...(notice && { system: withNotice(request.system) }),
  }),
  read: (reply, request) => readMessage(reply as Anthropic.Message, request.tools),
  output: ({ content }) => [
    {
      role: 'assistant',
      content: content.map((block: Json) =>
        isCall(block) && !isRecord(block.input) ? { ...block, input: {} } : block,
      ),
    },
  ],
  refusals(refusals) {
    const content = refusals.map(({ call, text }) => {
      return { type: 'tool_result', tool_use_id: call.id, content: text, is_error: true };
    });
    return content.length > 0 ? [{ role: 'user', content, ofGate: true }] : [];
  },
  closing: (text, last) => ({ ...last, content: [{ type: 'text', text }], stop_reason: 'end_turn', usage: undefined }),
  merge(replies, passed) {
    const last = replies.at(-1) as Json;
    const said = replies.flatMap(({ content }) => content.filter((block: Json) => !isCall(block)));
    const calls = last.content.filter(isCall).flatMap((block: Json, index: number) => {
      const args = passed[index];
      return args ? { ...block, input: parse(args) } : [];
    });
    return { ...last, content: [...said, ...calls], usage: totalUsage(replies) };
  },
  relay: () => new MessagesRelay(),
};
