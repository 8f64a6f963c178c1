// The vendors' own clients, whose `fetch` is answered by the script.
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { z } from 'zod';
import { guard as guardAnthropic } from '../../../src/doors/adapters/anthropic.js';
import { guard as guardOpenAI } from '../../../src/doors/adapters/openai.js';
import { stored } from '../script.js';

const eventStream = (events) =>
  new Response(
    events.map((event) => `event: ${event.type ?? 'message'}\ndata: ${JSON.stringify(event)}\n\n`).join(''),
    {
      headers: { 'content-type': 'text/event-stream' },
    },
  );

function clientOf(Client, api, script) {
  const fetch = async (_url, { body }) => {
    const request = JSON.parse(body);
    const tools = Object.fromEntries((request.tools ?? []).map(api.schemaOf));
    const reply = api.reply(script.next({ tools, results: api.results(request) }));
    return request.stream ? eventStream(api.events(reply)) : Response.json(reply);
  };
  return new Client({ apiKey: 'unused', baseURL: 'http://model.invalid', fetch });
}

const chatCall = ({ id, tool, args }) => ({
  id,
  type: 'function',
  function: { name: tool, arguments: JSON.stringify(args) },
});
export const chat = {
  guard: guardOpenAI,
  Client: OpenAI,
  tool: (name, parameters) => ({ type: 'function', function: { name, parameters } }),
  schemaOf: ({ function: { name, parameters } }) => [name, parameters],
  request: (messages) => ({ model: 'mock', messages }),
  results: ({ messages }) => messages.flatMap(({ role, content }) => (role === 'tool' ? content : [])),
  reply: ({ id, text = null, calls, cutOff }) => ({
    id,
    choices: [
      {
        index: 0,
        finish_reason: cutOff ? 'length' : 'stop',
        message: { role: 'assistant', content: text, tool_calls: calls.map(chatCall) },
      },
    ],
    usage: { total_tokens: 15 },
  }),
  events({ choices: [{ message, ...choice }], ...reply }) {
    const delta = { ...message, tool_calls: message.tool_calls.map((call, index) => ({ index, ...call })) };
    return [{ ...reply, choices: [{ ...choice, delta }] }];
  },
  create: (client, request) => client.chat.completions.create(request),
  stream: (client, request) => client.chat.completions.stream(request).finalChatCompletion(),
  said: ({ choices }) => [choices[0].message],
  old: (tool, content) => [
    { role: 'assistant', tool_calls: [chatCall({ id: 'old', tool, args: {} })] },
    { role: 'tool', tool_call_id: 'old', content },
  ],
};

const functionCall = ({ id, tool, args }) => ({
  type: 'function_call',
  id: `item_${id}`,
  call_id: id,
  name: tool,
  arguments: JSON.stringify(args),
});
export const responses = {
  guard: guardOpenAI,
  Client: OpenAI,
  tool: (name, parameters) => ({ type: 'function', name, parameters, strict: false }),
  schemaOf: ({ name, parameters }) => [name, parameters],
  request: (input) => ({ model: 'mock', input }),
  results: ({ input }) => input.flatMap(({ type, output }) => (type === 'function_call_output' ? output : [])),
  reply: ({ id, text, calls, cutOff }) => ({
    id,
    status: cutOff ? 'incomplete' : 'completed',
    object: 'response',
    output: text
      ? [{ type: 'message', id: `item_${id}`, role: 'assistant', content: [{ type: 'output_text', text }] }]
      : calls.map(functionCall),
    usage: { total_tokens: 15 },
  }),
  events: (response) => [
    { type: 'response.created', response: { ...response, output: [] } },
    { type: 'response.completed', response },
  ],
  create: (client, request) => client.responses.create(request),
  stream: (client, request) => client.responses.stream(request).finalResponse(),
  said: ({ output }) => output,
  old: (tool, output) => [
    functionCall({ id: 'old', tool, args: {} }),
    { type: 'function_call_output', call_id: 'old', output },
  ],
};

const toolUse = ({ id, tool, args }) => ({ type: 'tool_use', id, name: tool, input: args });
export const messages = {
  guard: guardAnthropic,
  Client: Anthropic,
  tool: (name, input_schema) => ({ name, input_schema }),
  schemaOf: ({ name, input_schema }) => [name, input_schema],
  request: (messages) => ({ model: 'mock', max_tokens: 100, messages }),
  results: ({ messages }) =>
    messages
      .flatMap(({ content }) => content)
      .flatMap(({ type, content }) => (type === 'tool_result' ? [content] : [])),
  reply: ({ id, text, calls, cutOff }) => ({
    id,
    stop_reason: cutOff ? 'max_tokens' : 'tool_use',
    role: 'assistant',
    content: text ? [{ type: 'text', text }] : calls.map(toolUse),
    usage: { input_tokens: 4, cache_read_input_tokens: 3, cache_creation_input_tokens: 3, output_tokens: 5 },
  }),
  events: (message) => [
    { type: 'message_start', message: { ...message, content: [] } },
    ...message.content.flatMap((content_block, index) => [
      { type: 'content_block_start', index, content_block },
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_stop' },
  ],
  create: (client, request) => client.messages.create(request),
  stream: (client, request) => client.messages.stream(request).finalMessage(),
  said: ({ content }) => [{ role: 'assistant', content }],
  old: (tool, content) => [
    { role: 'assistant', content: [toolUse({ id: 'old', tool, args: {} })] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'old', content }] },
  ],
};

const driver = (api, ask) =>
  async function open(session, specs, script, options) {
    const client = clientOf(api.Client, api, script);
    const tools = Object.entries(specs).map(([name, { schema }]) =>
      api.tool(name, z.toJSONSchema(schema, { io: 'input' })),
    );
    const guarded = await api.guard(session, { tools, run: (name, args) => specs[name].execute(args) }, options);
    async function step(history) {
      const request = await guarded.prepare(api.request(history));
      return answer({ history, request, reply: await api[ask](client, request) });
    }
    async function answer({ history, request, reply }) {
      const { results, pending } = await guarded.answer(request, reply);
      if (pending.length > 0) return stored({ history, request, reply, paused: pending.length });
      const longer = [...history, ...api.said(reply), ...results];
      return results.length > 0 ? step(longer) : stored({ history: longer, paused: 0 });
    }
    return {
      send: (text, state?) => step([...(state?.history ?? []), { role: 'user', content: text }]),
      resume: answer,
      history: (tool, text) => ({ history: [{ role: 'user', content: 'Hello' }, ...api.old(tool, text)] }),
    };
  };

export const drivers = {
  'Chat Completions': driver(chat, 'create'),
  'Chat Completions, streamed': driver(chat, 'stream'),
  Responses: driver(responses, 'create'),
  'Responses, streamed': driver(responses, 'stream'),
  'Anthropic Messages': driver(messages, 'create'),
  'Anthropic Messages, streamed': driver(messages, 'stream'),
};
