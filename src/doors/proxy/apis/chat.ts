// OpenAI Chat Completions.
import type OpenAI from 'openai';
import { parsedJson } from '../../../base/json.js';
import { textOf } from '../../adapters/common/present.js';
import { chatEntries, readCompletion, toolFormat } from '../../adapters/model-api/openai-shapes.js';
import { type Json, parse, totalUsage } from '../json.js';
import { type Api, joinedText, resultText, withNotice, withText } from './api.js';
import { ChatRelay, PARAGRAPH, withoutCalls } from './chat-stream.js';

const messageOf = (reply: Json): Json => reply.choices[0]?.message ?? {};

const withArguments = (call: Json, args: string): Json =>
  call.type === 'custom'
    ? { ...call, custom: { ...call.custom, input: parse(args).input } }
    : { ...call, function: { ...call.function, arguments: args } };

function noticed(messages: readonly Json[]): Json[] {
  const [first, ...rest] = messages;
  if (first?.role === 'system' || first?.role === 'developer')
    return [{ ...first, content: withNotice(first.content) }, ...rest];
  return [{ role: 'system', content: withNotice('') }, ...messages];
}

export const chat: Api = {
  tools: toolFormat as unknown as Api['tools'],
  unsupported({ functions, n, tools }) {
    if (functions?.length) return 'the deprecated `functions` (use `tools`)';
    return n > 1 && tools?.length ? '`n` above 1 together with `tools`' : undefined;
  },
  otherTools: (request) => (request.web_search_options || request.enable_search ? ['web_search'] : []),
  items: ({ messages }) => messages,
  modelText: ({ role, content }) => (role === 'assistant' ? joinedText(content) : undefined),
  entries(item) {
    if (item.role === 'tool' || item.role === 'function')
      return [{ is: 'result', id: item.tool_call_id ?? item.name, value: resultText(item.content) }];
    // Frameworks give a name to the messages of their other agents.
    return item.role === 'user' && item.name
      ? [{ is: 'outside', source: String(item.name), text: textOf(item.content) }]
      : chatEntries(item as OpenAI.Chat.ChatCompletionMessageParam);
  },
  withResults: (item, next) => ({ ...item, content: withText(item.content, next()) }),
  write: (request, items, notice) => ({
    ...request,
    messages: notice ? noticed(items) : items,
    ...(request.stream && { stream_options: { ...request.stream_options, include_usage: true } }),
  }),
  read: (reply) => readCompletion(reply as OpenAI.Chat.ChatCompletion),
  output(reply) {
    const { tool_calls: calls, ...message } = messageOf(reply);
    // Some upstreams refuse a history in which arguments do not parse.
    const readable = (call: Json): Json =>
      call.function && !parsedJson(String(call.function.arguments)) ? withArguments(call, '{}') : call;
    return [{ ...message, ...(calls?.length && { tool_calls: calls.map(readable) }) }];
  },
  refusals: (refusals) => refusals.map(({ call, text }) => ({ role: 'tool', tool_call_id: call.id, content: text })),
  closing: (content, last) => ({
    ...last,
    usage: undefined,
    choices: [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content } }],
  }),
  merge(replies, passed) {
    const last = replies.at(-1) as Json;
    const calls = passed.flatMap((args, index) => (args ? withArguments(messageOf(last).tool_calls[index], args) : []));
    const texts = replies.flatMap((reply) => joinedText(messageOf(reply).content) || []);
    const choices = last.choices.map((choice: Json, index: number) => {
      const message = withoutCalls(choice.message);
      if (index === 0 && calls.length > 0) message.tool_calls = calls;
      if (replies.length > 1 && texts.length > 0) message.content = texts.join(PARAGRAPH);
      return { ...choice, message };
    });
    return { ...last, choices, usage: totalUsage(replies) };
  },
  relay: (request) => new ChatRelay(Boolean(request.stream_options?.include_usage)),
};
