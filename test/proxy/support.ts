// A scripted upstream, the proxy in front of it, and a plain agent loop on the makers' own clients.
import { join } from 'node:path';
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { onTestFinished, vi } from 'vitest';
import { serveGate } from '../../src/index.js';
import { chat, messages, responses } from '../adapters/drivers/model-apis.js';
import { tempFolder } from '../support/folders.js';
import { by, testGate } from '../support/gate.js';
import { startUpstream } from './upstream.js';

export const REAL_KEY = 'real-upstream-key-0123456789';

/** Each step is a text, a call `[tool, args]`, a list of calls, or `{ calls, ...more }` as `startUpstream` describes. */
export function script(...steps) {
  const seen = [];
  return {
    seen,
    steps,
    get told() {
      return seen.at(-1).results.at(-1);
    },
    next(request) {
      const number = seen.push(request);
      const step = steps.shift() ?? 'Done.';
      const given = typeof step === 'string' ? { text: step } : Array.isArray(step) ? { calls: step } : step;
      const listed = typeof given.calls?.[0] === 'string' ? [given.calls] : (given.calls ?? []);
      const calls = listed.map(([tool, args, id], index) => ({ id: id ?? `call_${number}_${index}`, tool, args }));
      return { id: `reply_${number}`, ...given, calls };
    },
  };
}

export async function testUpstream(model) {
  const upstream = await startUpstream(model);
  onTestFinished(upstream.close);
  return upstream;
}

/** `restart` keeps only the store and the port. `url` is the base URL for a client, and `token` its key. */
export async function startProxy(model, { policy = {}, store = join(tempFolder(), 'gate.db'), holder = {} } = {}) {
  const upstream = await testUpstream(model);
  const proxy = { upstreams: { model: { url: `${upstream.url}/v1`, apiKey: REAL_KEY } }, ...policy.proxy };
  const world = { model, upstream };
  world.restart = async () => {
    const port = world.server ? Number(new URL(world.server.url).port) : 0;
    await world.server?.close();
    await world.gate?.close();
    world.gate = await testGate({ store, policy: { ...policy, proxy } });
    const server = await serveGate(world.gate, { port, logLevel: process.env.PROXY_LOG ?? 'silent' });
    onTestFinished(() => server.close());
    world.server = server;
  };
  await world.restart();
  world.url = `${world.server.url}/proxy/model`;
  world.token = (await world.server.token({ subject: 'customer-1', roles: ['agent'], ...holder })).token;
  world.waiting = () => world.gate.approvals.list({ status: 'pending' });
  world.nextRequest = () => vi.waitUntil(async () => (await world.waiting())[0], { timeout: 30_000, interval: 20 });
  world.approve = async (more = {}) => world.gate.approvals.approve((await world.nextRequest()).id, { by, ...more });
  world.logged = async (event) =>
    (await world.gate.audit.query({ limit: 1000 })).filter((entry) => entry.event === event);
  return world;
}

const parsed = (id, tool, text) => ({ id, tool, args: JSON.parse(text) });
export const APIS = {
  'Chat Completions': {
    ...chat,
    Client: OpenAI,
    calls: ({ choices }) =>
      (choices[0].message.tool_calls ?? []).map(({ id, function: f }) => parsed(id, f.name, f.arguments)),
    text: ({ choices }) => choices[0].message.content ?? '',
    answers: (done) => done.map(([tool_call_id, content]) => ({ role: 'tool', tool_call_id, content })),
  },
  Responses: {
    ...responses,
    Client: OpenAI,
    calls: ({ output }) =>
      output.flatMap((item) => (item.type === 'function_call' ? parsed(item.call_id, item.name, item.arguments) : [])),
    text: ({ output }) => output.flatMap(({ content = [] }) => content.map(({ text }) => text)).join(''),
    answers: (done) => done.map(([call_id, output]) => ({ type: 'function_call_output', call_id, output })),
  },
  Messages: {
    ...messages,
    Client: Anthropic,
    calls: ({ content }) =>
      content.flatMap(({ type, id, name, input }) => (type === 'tool_use' ? { id, tool: name, args: input } : [])),
    text: ({ content }) => content.map(({ text = '' }) => text).join(''),
    answers: (done) => [
      { role: 'user', content: done.map(([tool_use_id, content]) => ({ type: 'tool_result', tool_use_id, content })) },
    ],
  },
};

/** An agent that knows nothing of the gate. `tools` maps a name to `[schema, run]`. `how` is `create` or `stream`. */
export function agentOn({ url, token }, tools, { api = APIS['Chat Completions'], how = 'create', ...options } = {}) {
  const client = new api.Client({ baseURL: url, apiKey: token, maxRetries: 0, ...options });
  const offered = Object.entries(tools).map(([name, [schema]]) => api.tool(name, schema));
  const agent = {
    client,
    history: [],
    ran: [],
    ask: (more = {}) => api[how](client, { ...api.request(agent.history), tools: offered, ...more }),
    /** Goes round until the model calls no tool, and gives its last text. */
    async send(text) {
      agent.history.push({ role: 'user', content: text });
      for (;;) {
        const reply = await agent.ask();
        agent.history.push(...api.said(reply));
        const done = [];
        for (const { id, tool, args } of api.calls(reply)) {
          agent.ran.push([tool, args]);
          const result = await tools[tool][1](args);
          done.push([id, typeof result === 'string' ? result : JSON.stringify(result)]);
        }
        if (done.length === 0) return api.text(reply);
        agent.history.push(...api.answers(done));
      }
    },
  };
  return agent;
}
