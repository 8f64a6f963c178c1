// A scripted model that speaks Anthropic's Messages, OpenAI's Responses and Gemini's generateContent.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const DONE = 'Done.';
const textOf = (value) =>
  Array.isArray(value)
    ? value.map(textOf).join('\n')
    : typeof value === 'string'
      ? value
      : (value?.text ?? JSON.stringify(value));
const flattened = (tools, prefix = '') =>
  tools.flatMap((tool) => (tool.tools ? flattened(tool.tools, `${tool.name}.`) : prefix + (tool.name ?? tool.type)));

const messages = {
  read(body) {
    const blocks = body.messages.filter(({ role }) => role !== 'assistant').flatMap(({ content }) => content);
    const results = blocks.filter(({ type }) => type === 'tool_result');
    return {
      prompts: blocks.filter((block) => !results.includes(block)),
      results: results.map(({ tool_use_id, content }) => [tool_use_id, content]),
      tools: flattened(body.tools ?? []),
    };
  },
  write({ id, name, input, say }, { model }) {
    const [block, delta] = name
      ? [
          { type: 'tool_use', id, name, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(input) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text: say },
        ];
    const usage = { input_tokens: 1, output_tokens: 1 };
    return [
      {
        type: 'message_start',
        message: { id: `msg_${id}`, type: 'message', role: 'assistant', model, content: [], usage },
      },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: name ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
};

const responses = {
  read: ({ input, tools = [] }) => ({
    prompts: input
      .filter(({ role, type }) => role === 'user' || type === 'agent_message')
      .map(({ content }) => content),
    results: input.filter(({ type }) => type?.endsWith('_output')).map(({ call_id, output }) => [call_id, output]),
    tools: flattened([...tools, ...input.flatMap((item) => (item.type === 'additional_tools' ? item.tools : []))]),
  }),
  write({ id, name, namespace, input, say }) {
    const call =
      typeof input === 'string'
        ? { type: 'custom_tool_call', input }
        : { type: 'function_call', arguments: JSON.stringify(input) };
    const item = name
      ? { call_id: id, name, namespace, ...call }
      : { type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text: say }] };
    const response = { id: `resp_${id}`, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } };
    return [
      { type: 'response.created', response },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response },
    ];
  },
};

const generateContent = {
  read({ contents, tools }) {
    const parts = contents.filter(({ role }) => role === 'user').flatMap((content) => content.parts);
    return {
      prompts: parts.filter(({ text }) => text),
      results: parts.flatMap(({ functionResponse: result }) => (result ? [[result.id, result.response]] : [])),
      tools: flattened(tools?.[0]?.functionDeclarations ?? []),
    };
  },
  write({ id, name, input, say }) {
    const parts = [name ? { functionCall: { id, name, args: input } } : { text: say }];
    return [
      {
        candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }],
        usageMetadata: { totalTokenCount: 2 },
      },
    ];
  },
};

/**
 * Plays `scripts[NAME]` in a conversation whose latest marked prompt holds `[script NAME]`. A script maps each step's
 * name to a call, `{ name, input }`, or to `{ say }`, which ends the turn.
 */
export async function scriptedModel(scripts) {
  const queues = new Map(Object.entries(scripts).map(([name, steps]) => [name, Object.entries(steps)]));
  const stepOfId = new Map();
  /** `results` has what the model was sent for each step, and `step` is the one that it proposed last. */
  const model = { url: '', sent: '', results: {}, offered: new Set(), step: '' };

  function next({ prompts, results, tools }) {
    for (const [id, result] of results) model.results[stepOfId.get(/call_\d+/.exec(id)?.[0])] ??= textOf(result);
    for (const tool of tools) model.offered.add(tool);
    const script = [...textOf(prompts).matchAll(/\[script (\w+)\]/g)].at(-1)?.[1];
    const [step, call = { say: DONE }] = (tools.length > 0 && queues.get(script)?.shift()) || [];
    const id = `call_${stepOfId.size}`;
    stepOfId.set(id, step);
    model.step = step ?? model.step;
    return { id, ...call };
  }

  const server = createServer(async (request, response) => {
    const api = [
      [/\/messages(\?|$)/, messages],
      [/\/responses$/, responses],
      [/:streamGenerateContent/, generateContent],
    ].find(([path]) => path.test(request.url))?.[1];
    const body = await json(request).catch(() => undefined);
    model.sent += `${JSON.stringify(body)}\n`;
    if (!api || !body) return response.writeHead(404).end('{}');
    const events = api.write(next(api.read(body)), body);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(
      events.map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`).join(''),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  model.url = `http://127.0.0.1:${server.address().port}`;
  return model;
}
