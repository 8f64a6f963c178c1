// What each adapter adds to one request of a chat server: it opens the session, guards the agent and runs two model steps
// around one tool call. The model answers at once, so the bare figure is the framework's own work.
import assert from 'node:assert/strict';
import { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { AIMessage, HumanMessage, ToolMessage } from '@langchain/core/messages';
import { tool as langchainTool } from '@langchain/core/tools';
import * as agents from '@openai/agents';
import { generateText, stepCountIs, tool } from 'ai';
import { createAgent } from 'langchain';
import { z } from 'zod';
import { guard as guardAi } from '../../dist/adapters/ai.js';
import { guard as guardAnthropic } from '../../dist/adapters/anthropic.js';
import { guard as guardLangchain } from '../../dist/adapters/langchain.js';
import { guard as guardOpenAI } from '../../dist/adapters/openai.js';
import { guard as guardAgents } from '../../dist/adapters/openai-agents.js';
import { createGate } from '../../dist/index.js';
import { compare, NO_LIMITS, scratch } from '../measure.mjs';

const name = 'lookup';
const schema = z.object({ order: z.number() });
const parameters = z.toJSONSchema(schema);
const args = { order: 7 };
const input = JSON.stringify(args);
const RESULT = 'The parcel left the depot on time. '.repeat(10);
const options = { labels: { lookup: { effect: 'read' } } };
let runs = 0;
const execute = async () => ++runs && RESULT;
let ids = 0;
const newId = () => `id-${ids++}`;
const user = (content) => ({ role: 'user', content });

// Each framework gives the messages of one earlier exchange, and `request(history, session?)`.
function aiSdk() {
  const tools = { lookup: tool({ inputSchema: schema, execute }) };
  const call = (toolCallId) => ({ type: 'tool-call', toolCallId, toolName: name, input });
  const model = {
    ...{ specificationVersion: 'v3', provider: 'bench', modelId: 'bench', supportedUrls: {} },
    doGenerate: async ({ prompt }) => ({
      content: [prompt.at(-1).role === 'user' ? call(newId()) : { type: 'text', text: 'Done.' }],
      finishReason: { unified: prompt.at(-1).role === 'user' ? 'tool-calls' : 'stop' },
      usage: { inputTokens: { total: 1 }, outputTokens: { total: 1 } },
      warnings: [],
    }),
  };
  const output = { type: 'text', value: RESULT };
  return {
    exchange: (id) => [
      user(id),
      { role: 'assistant', content: [{ ...call(id), input: args }] },
      { role: 'tool', content: [{ type: 'tool-result', toolCallId: id, toolName: name, output }] },
    ],
    async request(history, session) {
      const settings = session ? await guardAi(session, { tools }, options) : { tools };
      await generateText({ model, messages: [...history, user(newId())], stopWhen: stepCountIs(2), ...settings });
    },
  };
}

function openaiAgents() {
  agents.setTracingDisabled(true);
  const call = (callId) => ({ type: 'function_call', callId, name, arguments: input });
  const done = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] };
  const getResponse = async ({ input: items }) => ({
    output: [items.at(-1).role === 'user' ? call(newId()) : done],
    usage: new agents.Usage({ totalTokens: 2 }),
  });
  const tools = [agents.tool({ name, description: '', parameters: schema, execute })];
  const bare = { agent: new agents.Agent({ name, model: { getResponse }, tools }), run: agents.run };
  return {
    exchange: (callId) => [user(callId), call(callId), { type: 'function_call_result', callId, name, output: RESULT }],
    async request(history, session) {
      const { agent, run } = session ? await guardAgents(session, bare.agent, options) : bare;
      await run(agent, [...history, user(newId())]);
    },
  };
}

function langchain() {
  const calling = (id) => ({ id: `reply-${id}`, content: '', tool_calls: [{ id, name, args }] });
  class Model extends BaseChatModel {
    _llmType() {
      return 'bench';
    }
    bindTools = () => this;
    async _generate(messages) {
      const reply = HumanMessage.isInstance(messages.at(-1)) ? calling(newId()) : { content: 'Done.' };
      return { generations: [{ text: '', message: new AIMessage({ ...reply, usage_metadata: { total_tokens: 2 } }) }] };
    }
  }
  const settings = { model: new Model({}), tools: [langchainTool(execute, { name, schema })] };
  const bare = createAgent(settings);
  const guarded = createAgent({ ...settings, middleware: [guardLangchain(({ context }) => context.session, options)] });
  return {
    exchange: (id) => [
      new HumanMessage({ id, content: id }),
      new AIMessage(calling(id)),
      new ToolMessage({ id: `result-${id}`, tool_call_id: id, content: RESULT }),
    ],
    request: (history, session) =>
      (session ? guarded : bare).invoke({ messages: [...history, user(newId())] }, { context: { session } }),
  };
}

/** A loop of one's own has no framework, so the least that it does is to write each request as JSON. */
function ownLoop(guard, tools, { calling, result, reply }) {
  const bare = {
    prepare: (request) => ({ ...request, tools }),
    answer: async (_request, { id }, calls) => ({ results: calls ? [result(id, await execute())] : [] }),
  };
  return {
    exchange: (id) => [user(id), calling(id), result(id, RESULT)],
    async request(history, session) {
      const loop = session && (await guard(session, { tools, run: execute }, options));
      const messages = [...history, user(newId())];
      for (const calls of [true, false]) {
        const request = await (loop ?? bare).prepare({ messages });
        JSON.stringify(request);
        const id = newId();
        const said = calls ? calling(id) : { role: 'assistant', content: [] };
        const { results } = await (loop ? loop.answer(request, reply(id, said)) : bare.answer(request, { id }, calls));
        messages.push(said, ...results);
      }
    },
  };
}

const FRAMEWORKS = {
  'AI SDK': aiSdk,
  'OpenAI Agents': openaiAgents,
  LangChain: langchain,
  'Chat Completions': () =>
    ownLoop(guardOpenAI, [{ type: 'function', function: { name, parameters } }], {
      calling: (id) => ({
        role: 'assistant',
        tool_calls: [{ id, type: 'function', function: { name, arguments: input } }],
      }),
      result: (id, content) => ({ role: 'tool', tool_call_id: id, content }),
      reply: (id, message) => ({ id, choices: [{ message }], usage: { total_tokens: 2 } }),
    }),
  Anthropic: () =>
    ownLoop(guardAnthropic, [{ name, input_schema: parameters }], {
      calling: (id) => ({ role: 'assistant', content: [{ type: 'tool_use', id, name, input: args }] }),
      result: (id, content) => user([{ type: 'tool_result', tool_use_id: id, content }]),
      reply: (id, { content }) => ({ id, content, usage: { output_tokens: 2 } }),
    }),
};

export default async function (report) {
  const gate = await createGate({ policy: { limits: NO_LIMITS }, store: `${scratch()}/gate.db` });
  for (const [framework, make] of Object.entries(FRAMEWORKS)) {
    const { exchange, request } = make();
    const added = [];
    for (const exchanges of [10, 100]) {
      const history = Array.from({ length: exchanges }, () => exchange(newId())).flat();
      const id = newId();
      const checked = (open) => async () => {
        const before = runs;
        await request(history, await open?.());
        assert.equal(runs, before + 1);
      };
      const { bare, guarded } = await compare(
        { bare: checked(), guarded: checked(() => gate.session({ id })) },
        { rounds: 15, milliseconds: 100 },
      );
      added.push(guarded - bare);
      const title = `${framework}, ${history.length} earlier messages: added to a request`;
      report({ name: title, ours: guarded - bare, unit: 'µs', against: ['the bare request', bare] });
    }
    const against = ['with a tenth of it', added[0]];
    report({ name: `${framework}, long history`, ours: added[1], unit: 'µs', against, goal: { within: 10 } });
  }
  await gate.close();
}
