// OpenAI Responses.
import { randomBytes } from 'node:crypto';
import type OpenAI from 'openai';
import { readResponse, responseEntries, toolFormat } from '../../adapters/model-api/openai-shapes.js';
import { type Json, parse, totalUsage } from '../json.js';
import { type Api, joinedText, withNotice, withText } from './api.js';
import { checkOffered, isCall, ResponsesRelay } from './responses-stream.js';

const itemsOf = ({ input }: Json): Json[] =>
  typeof input === 'string' ? [{ role: 'user', content: input }] : (input ?? []);
const conversationOf = ({ conversation }: Json): string | undefined => conversation?.id ?? conversation ?? undefined;

const withArguments = (item: Json, args: string): Json =>
  item.type === 'function_call' ? { ...item, arguments: args } : { ...item, input: parse(args).input };

export const responses: Api = {
  tools: toolFormat as unknown as Api['tools'],
  unsupported: ({ background }) => (background ? '`background`' : undefined),
  otherTools: (request) => [
    // A stored prompt has tools of its own, which the request does not show.
    ...(request.prompt?.id ? ['stored_prompt'] : []),
    ...itemsOf(request)
      .flatMap(({ tools }) => tools ?? [])
      .flatMap(({ type }: Json) => (['function', 'custom', 'namespace', undefined].includes(type) ? [] : type)),
  ],
  items: itemsOf,
  modelText({ role, type = '', content }) {
    if (role) return role === 'assistant' ? joinedText(content) : undefined;
    return type === 'reasoning' || type.endsWith('_call') ? '' : undefined;
  },
  // What these hold is with the upstream, or encrypted.
  entries: (item) =>
    item.type === 'compaction' || item.type === 'item_reference' || !(item.type ?? item.role)
      ? [{ is: 'outside', source: 'a history that the gate could not read', text: '' }]
      : responseEntries([item as OpenAI.Responses.ResponseInputItem]),
  withResults: (item, next) => ({ ...item, output: withText(item.output, next()) }),
  write: (request, items, notice) => ({
    ...request,
    ...(items.length > 0 && { input: items }),
    ...(notice && { instructions: withNotice(request.instructions) }),
  }),
  read(reply, request) {
    for (const item of reply.output) checkOffered(item, request);
    return readResponse(reply as OpenAI.Responses.Response);
  },
  // An upstream that stores nothing cannot look up reasoning by its id.
  output: ({ output }, { store }) =>
    output.filter(
      (item: Json) => store !== false || item.type !== 'reasoning' || item.encrypted_content || item.content,
    ),
  refusals: (refusals) =>
    refusals.map(({ call, text }) => ({ type: `${call.type}_output`, call_id: call.id, output: text })),
  closing(text, last) {
    const content = [{ type: 'output_text', text, annotations: [] }];
    const id = `msg_${randomBytes(16).toString('hex')}`;
    return {
      ...last,
      usage: undefined,
      output: [{ type: 'message', id, role: 'assistant', status: 'completed', content }],
    };
  },
  merge(replies, passed, request) {
    const last = replies.at(-1) as Json;
    const said = replies.flatMap(({ output }) => output.filter((item: Json) => !isCall(item)));
    const calls = last.output.filter(isCall).flatMap((item: Json, index: number) => {
      const args = passed[index];
      return args ? withArguments(item, args) : [];
    });
    const instructions = last.instructions && (request.instructions ?? null);
    return { ...last, instructions, output: [...said, ...calls], usage: totalUsage(replies) };
  },
  relay: (request) => new ResponsesRelay(request),
  state: {
    continued: (request) => conversationOf(request) ?? request.previous_response_id ?? undefined,
    // A stream starts under the first reply's id, and ends under the last one's.
    names(request, replies) {
      const ids = request.store === false ? [] : [replies[0]?.id, replies.at(-1)?.id];
      return [conversationOf(request), ...ids].filter(Boolean);
    },
    grows: (request) => conversationOf(request) !== undefined,
    after: (request, id) => (request.previous_response_id ? { ...request, previous_response_id: id } : request),
  },
};
