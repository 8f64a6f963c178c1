// One driver for each door. A driver plays the agent's host, and waits for a person as long as it takes.
//   call(tool, args) gives what the model is told; names() gives what it is shown, where the door lists tools.
import { onTestFinished } from 'vitest';
import { z } from 'zod';
import { startServer } from '../../src/doors/http/index.js';
import { serveGate, UncertainError } from '../../src/index.js';
import { drivers as ai } from '../adapters/drivers/ai.js';
import { drivers as langchain } from '../adapters/drivers/langchain.js';
import { drivers as modelApis } from '../adapters/drivers/model-apis.js';
import { drivers as agents } from '../adapters/drivers/openai-agents.js';
import { mapValues, script } from '../adapters/script.js';
import { connectTo, textOf } from '../mcp/support.js';
import { APIS, agentOn, script as modelScript, testUpstream } from '../proxy/support.js';
import { client, sessionOf } from '../server/support.js';
import { runCli } from '../support/gate.js';

const wait = 50_000;
const WORDS = 'Do the chores.';
const namesIn = (tools) => tools.map(({ name }) => name);

/** Runs a tool as its host would, and gives the report of that. */
async function runAsHost({ tools }, tool, args) {
  try {
    return { result: await tools[tool].run(args) };
  } catch (error) {
    return { error: error.message, uncertain: error instanceof UncertainError };
  }
}

const inTwoHalves = (world, before, after) => async (tool, args) => {
  const cleared = await before({ tool, args });
  if (!cleared.args) return cleared.text;
  return (await after({ callId: cleared.callId, ...(await runAsHost(world, tool, cleared.args)) })).text;
};

async function library({ gate, principal }) {
  const session = await gate.session({ principal });
  await session.turn(WORDS);
  return {
    session,
    call: async (tool, args) => (await session.call({ tool, args }, { wait })).text,
    names: async () => namesIn(await session.tools()),
  };
}

async function libraryInHalves(world) {
  const { session, names } = await library(world);
  return { names, call: inTwoHalves(world, (proposal) => session.before(proposal, { wait }), session.after) };
}

async function served({ gate, principal }) {
  const server = await serveGate(gate, { port: 0, logLevel: 'silent' });
  onTestFinished(() => server.close());
  const { token } = await server.token({ ...principal, roles: ['agent'] });
  return { url: server.url, token };
}

async function http(world) {
  const { url, token } = await served(world);
  const agent = client(url, token);
  const session = await sessionOf(agent);
  const post = async (route, body) => (await agent(`POST ${session}/${route}`, body)).body;
  await post('turns', { text: WORDS });
  return {
    post,
    call: async (tool, args) => (await post('calls', { tool, args, wait })).text,
    names: async () => namesIn((await agent(`GET ${session}/tools`)).body.items),
  };
}

async function httpInHalves(world) {
  const { post, names } = await http(world);
  const before = (proposal) => post('before', { ...proposal, wait });
  return { names, call: inTwoHalves(world, before, (report) => post('after', report)) };
}

const mcp = (sdk) => async (world) => {
  const { url, token } = await served(world);
  const { call, names } = await connectTo(`${url}/mcp`, { authorization: `Bearer ${token}` }, { sdk });
  return { names, call: (tool, args) => call(tool, args).then(textOf, (error) => error.message) };
};

const adapter = (open) => async (world) => {
  const session = await world.gate.session({ principal: world.principal });
  const specs = mapValues(world.tools, ({ input, run }) => ({ schema: z.fromJSONSchema(input), execute: run }));
  let count = 0;
  async function play(...steps) {
    const model = script(...steps);
    await (await open(session, specs, model, { wait })).send(WORDS);
    return model;
  }
  return {
    call: (tool, args) =>
      play([tool, args, `call_${++count}`]).then(
        (model) => model.told,
        (error) => error.message,
      ),
    names: async () => Object.keys((await play('Done.')).seen[0].tools),
  };
};

/** One conversation, which the proxy follows by its history alone. */
const proxy =
  (api, how) =>
  async ({ gate, tools, principal }) => {
    const model = modelScript();
    const upstreams = { model: { url: (await testUpstream(model)).url } };
    const server = await startServer(gate, { port: 0, logLevel: 'silent' }, { upstreams });
    onTestFinished(() => server.close());
    const { token } = await server.token({ ...principal, roles: ['agent'] });
    const own = mapValues(tools, ({ input, run }) => [input, run]);
    const agent = agentOn({ url: `${server.url}/proxy/model`, token }, own, { api, how });
    return {
      call(tool, args) {
        model.steps.push([tool, args]);
        return agent.send(WORDS).then(
          () => model.told,
          (error) => error.message,
        );
      },
      names: () => agent.send(WORDS).then(() => Object.keys(model.seen.at(-1).tools)),
    };
  };

const hook = (host) => async (world) => {
  const { home, policy, project } = world;
  let count = 0;
  async function send(event) {
    const input = JSON.stringify({ session_id: 'one', cwd: project, permission_mode: 'default', ...event });
    const options = { input, cwd: project, env: { GATELATCH_HOME: home, CLAUDE_PROJECT_DIR: project } };
    const { status, stdout, stderr } = await runCli(['hook', host, '--policy', policy], options);
    return status === 0 ? stdout : stderr;
  }
  await send({ hook_event_name: 'UserPromptSubmit', prompt: WORDS });
  return {
    async call(tool, args) {
      const call = { tool_name: tool, tool_input: args, tool_use_id: `call-${++count}` };
      const objection = await send({ hook_event_name: 'PreToolUse', ...call });
      if (objection) return objection;
      const { result } = await runAsHost(world, tool, args);
      return (await send({ hook_event_name: 'PostToolUse', ...call, tool_response: result })) || result;
    },
  };
};

const first = (drivers) => Object.values(drivers)[0];

/** Doors whose host reports when it cannot tell what became of a write. */
export const REPORTING_DOORS = {
  library,
  'library, before and after': libraryInHalves,
  'HTTP API': http,
  'HTTP API, before and after': httpInHalves,
  'MCP, 2025': mcp('v1'),
  'MCP, 2026': mcp('modern'),
  'AI SDK': adapter(first(ai)),
  'OpenAI Agents': adapter(first(agents)),
  LangChain: adapter(first(langchain)),
  OpenAI: adapter(first(modelApis)),
  Anthropic: adapter(Object.values(modelApis).at(-1)),
};

export const DOORS = {
  ...REPORTING_DOORS,
  'proxy, Chat Completions': proxy(APIS['Chat Completions'], 'create'),
  'proxy, Responses, streamed': proxy(APIS.Responses, 'stream'),
  'proxy, Messages, streamed': proxy(APIS.Messages, 'stream'),
  'Claude Code hook': hook('claude-code'),
  'Codex hook': hook('codex'),
};
