// A scripted model on loopback that speaks the three APIs, whole and streamed.
import { once } from 'node:events';
import { createServer } from 'node:http';

const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
const argumentsOf = ({ args }) => (typeof args === 'string' ? args : JSON.stringify(args));
const textIn = (content) => (typeof content === 'string' ? content : content.map(({ text = '' }) => text).join(''));

const chat = {
  tools: ({ tools = [] }) => tools.map(({ function: { name, parameters } }) => [name, parameters]),
  results: ({ messages = [] }) => messages.flatMap(({ role, content }) => (role === 'tool' ? textIn(content) : [])),
  whole({ id, text = null, calls, cutOff }) {
    const tool_calls = calls.map((call) => ({
      id: call.id,
      type: 'function',
      function: { name: call.tool, arguments: argumentsOf(call) },
    }));
    const message = { role: 'assistant', content: text, ...(calls.length > 0 && { tool_calls }) };
    const finish_reason = cutOff ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop';
    const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };
    return {
      id,
      object: 'chat.completion',
      created: 1,
      model: 'mock',
      choices: [{ index: 0, message, finish_reason }],
      usage,
    };
  },
  events({ choices: [{ message, finish_reason }], usage, ...whole }, request) {
    const head = { ...whole, object: 'chat.completion.chunk' };
    const chunk = (delta, finish_reason = null) => ({ ...head, choices: [{ index: 0, delta, finish_reason }] });
    return [
      chunk({ role: 'assistant' }),
      ...(message.content ? halves(message.content).map((content) => chunk({ content })) : []),
      ...(message.tool_calls ?? []).flatMap((call, index) => [
        chunk({ tool_calls: [{ index, ...call, function: { ...call.function, arguments: '' } }] }),
        ...halves(call.function.arguments).map((part) =>
          chunk({ tool_calls: [{ index, function: { arguments: part } }] }),
        ),
      ]),
      'END',
      chunk({}, finish_reason),
      ...(request.stream_options?.include_usage ? [{ ...head, choices: [], usage }] : []),
      '[DONE]',
    ];
  },
};

const responses = {
  tools: ({ tools = [] }) => tools.map(({ type, name = type, parameters }) => [name, parameters]),
  results: ({ input }) =>
    [input].flat().flatMap(({ type, output }) => (type === 'function_call_output' ? textIn(output) : [])),
  whole({ id, text, calls, cutOff, blocks = [] }) {
    const content = [{ type: 'output_text', text, annotations: [] }];
    const output = [
      ...blocks,
      ...(text ? [{ type: 'message', id: `msg_${id}`, role: 'assistant', status: 'completed', content }] : []),
      ...calls.map((call) => ({
        type: 'function_call',
        id: `fc_${call.id}`,
        call_id: call.id,
        name: call.tool,
        arguments: argumentsOf(call),
      })),
    ];
    const usage = { input_tokens: 10, output_tokens: 5, total_tokens: 15 };
    return {
      id,
      object: 'response',
      created_at: 1,
      model: 'mock',
      status: cutOff ? 'incomplete' : 'completed',
      output,
      usage,
    };
  },
  events: (response) => [
    { type: 'response.created', response: { ...response, status: 'in_progress', output: [], usage: null } },
    ...response.output.flatMap((item, output_index) => {
      const at = { item_id: item.id, output_index };
      const [part] = item.content ?? [];
      const blank = part ? { content: [] } : item.arguments ? { arguments: '' } : {};
      return [
        { type: 'response.output_item.added', output_index, item: { ...item, ...blank } },
        ...(part
          ? [{ type: 'response.content_part.added', ...at, content_index: 0, part: { ...part, text: '' } }]
          : []),
        ...(part ? halves(part.text) : []).map((delta) => ({
          type: 'response.output_text.delta',
          ...at,
          content_index: 0,
          delta,
        })),
        ...(item.arguments ? halves(item.arguments) : []).map((delta) => ({
          type: 'response.function_call_arguments.delta',
          ...at,
          delta,
        })),
        { type: 'response.output_item.done', output_index, item },
      ];
    }),
    'END',
    { type: `response.${response.status}`, response },
  ],
};

const messages = {
  tools: ({ tools = [] }) => tools.map(({ type, name = type, input_schema }) => [name, input_schema]),
  results: ({ messages }) =>
    messages
      .flatMap(({ content }) => content)
      .flatMap(({ type, content }) => (type === 'tool_result' ? textIn(content) : [])),
  whole: ({ id, text, calls, cutOff, blocks = [] }) => ({
    ...{ id, type: 'message', role: 'assistant', model: 'mock' },
    content: [
      ...blocks,
      ...(text ? [{ type: 'text', text }] : []),
      ...calls.map(({ id, tool, args }) => ({ type: 'tool_use', id, name: tool, input: args })),
    ],
    stop_reason: cutOff ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn',
    usage: { input_tokens: 4, cache_read_input_tokens: 6, output_tokens: 5 },
  }),
  events: ({ content, stop_reason, usage, ...message }) => [
    {
      type: 'message_start',
      message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
    },
    ...content.flatMap((block, index) => {
      const [blank, deltas] = {
        text: () => [{ text: '' }, halves(block.text).map((text) => ({ type: 'text_delta', text }))],
        tool_use: () => [
          { input: {} },
          halves(argumentsOf({ args: block.input })).map((partial_json) => ({
            type: 'input_json_delta',
            partial_json,
          })),
        ],
        thinking: () => [
          { thinking: '', signature: '' },
          [
            { type: 'thinking_delta', thinking: block.thinking },
            { type: 'signature_delta', signature: block.signature },
          ],
        ],
      }[block.type]();
      return [
        { type: 'content_block_start', index, content_block: { ...block, ...blank } },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ];
    }),
    'END',
    { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: usage.output_tokens } },
    { type: 'message_stop' },
  ],
};

const frame = (data) =>
  `${data.type ? `event: ${data.type}\n` : ''}data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`;

/**
 * `model.next({ tools, results, body })` gives each reply as `{ id, text, calls: [{ id, tool, args }] }`, with any of:
 * `blocks` before the text, `cutOff`, a promise `pause` that a stream awaits before its end, `broken` for a stream that
 * stops there, and `raw: { status, headers, body }` in place of it all. Other routes take only `raw`.
 */
export async function startUpstream(model) {
  const requests = [];
  const server = createServer(async (incoming, outgoing) => {
    const text = Buffer.concat(await incoming.toArray()).toString();
    const body = text ? JSON.parse(text) : {};
    const { url, headers } = incoming;
    if (model.keepsRequests !== false) requests.push({ url, headers, text, body });
    const api = { completions: chat, responses, messages }[url.split('?')[0].split('/').at(-1)];
    const reply = await model.next({
      tools: Object.fromEntries(api?.tools(body) ?? []),
      results: api?.results(body) ?? [],
      body,
    });
    const { raw = body.stream ? undefined : { body: api?.whole(reply) ?? {} } } = reply;
    const type = raw ? 'application/json' : 'text/event-stream';
    outgoing.writeHead(raw?.status ?? 200, {
      'content-type': type,
      'x-ratelimit-remaining-tokens': '99',
      ...raw?.headers,
    });
    if (raw) return void outgoing.end(typeof raw.body === 'string' ? raw.body : JSON.stringify(raw.body));
    for (const data of api.events(api.whole(reply), body)) {
      if (data !== 'END') outgoing.write(frame(data));
      else if (reply.broken) break;
      else await reply.pause;
    }
    outgoing.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => void server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}
