import { generateText, simulateReadableStream, stepCountIs, streamText, ToolLoopAgent, tool } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { guard } from '../../../src/doors/adapters/ai.js';
import { mapValues, stored } from '../script.js';

const usage = { inputTokens: { total: 10 }, outputTokens: { total: 5 } };

export function mockModel(script) {
  const reply = ({ tools = [], prompt }) => {
    const outputs = prompt.flatMap(({ role, content }) => (role === 'tool' ? content.map(({ output }) => output) : []));
    const { text, calls, cutOff } = script.next({
      tools: Object.fromEntries(tools.map(({ name, inputSchema }) => [name, inputSchema])),
      results: outputs.map(({ value, reason }) =>
        typeof value === 'object' ? JSON.stringify(value) : (value ?? reason),
      ),
    });
    const parts = calls.map(({ id, tool, args }) => {
      return { type: 'tool-call', toolCallId: id, toolName: tool, input: JSON.stringify(args) };
    });
    return { text, parts, finishReason: { unified: cutOff ? 'length' : text ? 'stop' : 'tool-calls', raw: undefined } };
  };
  return new MockLanguageModelV3({
    async doGenerate(request) {
      const { text, parts, finishReason } = reply(request);
      return { content: text ? [{ type: 'text', text }] : parts, finishReason, usage, warnings: [] };
    },
    async doStream(request) {
      const { text, parts, finishReason } = reply(request);
      const words = ['start', 'delta', 'end'].map((event) => ({ type: `text-${event}`, id: 'text', delta: text }));
      const chunks = [...(text ? words : parts), { type: 'finish', finishReason, usage }];
      return { stream: simulateReadableStream({ chunks, initialDelayInMs: null, chunkDelayInMs: null }) };
    },
  });
}

/** AI SDK 7 gathers every step's messages under a name of its own. */
export const newMessages = async (result) => (await result.responseMessages) ?? (await result.response).messages;

const driver = (start) =>
  async function open(session, specs, script, options) {
    const tools = mapValues(specs, ({ schema, execute, needsApproval }) =>
      tool({ inputSchema: schema, execute, needsApproval }),
    );
    const guarded = await guard(session, { tools }, options);
    async function run(messages) {
      const result = await start({ model: mockModel(script), stopWhen: stepCountIs(30), ...guarded }, messages);
      const requests = (await result.content).filter(({ type }) => type === 'tool-approval-request');
      return stored({
        messages: [...messages, ...(await newMessages(result))],
        requests: requests.map(({ approvalId }) => approvalId),
        paused: requests.length,
      });
    }
    const answer = ({ messages, requests }, approved) => {
      const content = requests.map((approvalId) => ({ type: 'tool-approval-response', approvalId, approved }));
      return run([...messages, { role: 'tool', content }]);
    };
    return {
      send: (text, state?) => run([...(state?.messages ?? []), { role: 'user', content: text }]),
      resume: (state) => answer(state, true),
      decline: (state) => answer(state, false),
      history: (toolName, value) => ({
        messages: [
          { role: 'user', content: 'Hello' },
          { role: 'assistant', content: [{ type: 'tool-call', toolCallId: 'old', toolName, input: {} }] },
          {
            role: 'tool',
            content: [{ type: 'tool-result', toolCallId: 'old', toolName, output: { type: 'text', value } }],
          },
        ],
      }),
    };
  };

export const drivers = {
  generateText: driver((settings, messages) => generateText({ ...settings, messages })),
  streamText: driver((settings, messages) => streamText({ ...settings, messages })),
  ToolLoopAgent: driver((settings, messages) => new ToolLoopAgent(settings).generate({ messages })),
};
