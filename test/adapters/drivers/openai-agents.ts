import { Agent, RunState, setTracingDisabled, tool, Usage } from '@openai/agents';
import { guard } from '../../../src/doors/adapters/openai-agents.js';
import { stored } from '../script.js';

setTracingDisabled(true);

export function mockModel(script) {
  const reply = ({ tools, input }) => {
    const results = [input].flat().filter(({ type }) => type === 'function_call_result');
    const { id, text, calls, cutOff } = script.next({
      tools: Object.fromEntries(tools.map(({ name, parameters }) => [name, parameters])),
      results: results.map(({ output }) => output.text ?? output),
    });
    const output = text
      ? [{ type: 'message', role: 'assistant', status: 'completed', content: [{ type: 'output_text', text }] }]
      : calls.map(({ id, tool, args }) => {
          return { type: 'function_call', callId: id, name: tool, arguments: JSON.stringify(args) };
        });
    return {
      id,
      output,
      providerData: { status: cutOff ? 'incomplete' : 'completed' },
      usage: new Usage({ requests: 1, inputTokens: 10, outputTokens: 5, totalTokens: 15 }),
    };
  };
  return {
    getResponse: async (request) => reply(request),
    async *getStreamedResponse(request) {
      yield { type: 'response_done', response: reply(request) };
    },
  };
}

export const toolsOf = (specs) =>
  Object.entries(specs).map(([name, { schema, ...rest }]) =>
    tool({ name, description: '', parameters: schema, ...rest }),
  );

const driver = (stream) =>
  async function open(session, specs, script, options) {
    const original = new Agent({ name: 'assistant', model: mockModel(script), tools: toolsOf(specs) });
    const { agent, run } = await guard(session, original, options);
    async function finish(input) {
      const result = await run(agent, input, { stream, maxTurns: 30 });
      await result.completed;
      return stored({ items: result.history, saved: result.state.toString(), paused: result.interruptions.length });
    }
    async function answer({ saved }, verb) {
      const state = await RunState.fromString(agent, saved);
      for (const item of state.getInterruptions()) state[verb](item);
      return finish(state);
    }
    return {
      send: (text, state?) => finish(state ? [...state.items, { role: 'user', content: text }] : text),
      resume: (state) => answer(state, 'approve'),
      decline: (state) => answer(state, 'reject'),
      history: (name, text) => ({
        items: [
          { role: 'user', content: 'Hello' },
          { type: 'function_call', callId: 'old', name, arguments: '{}' },
          { type: 'function_call_result', callId: 'old', name, status: 'completed', output: { type: 'text', text } },
        ],
      }),
    };
  };

export const drivers = { run: driver(false), 'run with stream': driver(true) };
