// What each proxy adds to a call of one stdio server, over calling that server directly. The gate runs with all of its
// checks and its log on disk; the others check nothing.
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CLI, clientOn, file, node, onHttp, policyFile, serve } from '../mcp/support.mjs';
import { inFlight, quantile } from '../measure.mjs';

const SERVER = file('bench/mcp/server.mjs');
const policyFor = (moreTools) => ({ servers: { bench: { command: node, args: [SERVER, String(moreTools)] } } });

const onStdio = (...args) => clientOn(new StdioClientTransport({ command: node, args, env: process.env }));

function stdioCommands(moreTools) {
  const direct = [SERVER, String(moreTools)];
  const floor = [file('bench/mcp/pass-through.mjs'), node, ...direct];
  return { direct, floor, ours: [CLI, 'mcp', '--policy', policyFile(policyFor(moreTools))] };
}

async function stdioClients(moreTools) {
  const clients = {};
  for (const [name, args] of Object.entries(stdioCommands(moreTools))) clients[name] = await onStdio(...args);
  return clients;
}

/** Milliseconds from starting each command to its first list of tools. */
async function startUp(moreTools) {
  const commands = Object.entries(stdioCommands(moreTools));
  const samples = commands.map(() => []);
  for (let round = 0; round < 5; round++) {
    for (const [index, [, args]] of commands.entries()) {
      const began = performance.now();
      const client = await onStdio(...args);
      const { tools } = await client.listTools();
      samples[index].push(performance.now() - began);
      await client.close();
      if (tools.length <= moreTools) throw new Error(`only ${tools.length} tools were listed`);
    }
  }
  return Object.fromEntries(commands.map(([name], index) => [name, quantile(samples[index], 0.5)]));
}

async function httpClients() {
  const bin = (name) => file(`bench/node_modules/.bin/${name}`);
  const superFlags = ['--outputTransport', 'streamableHttp', '--stateful', '--logLevel', 'none'];
  const [ours, mcpProxy, supergateway] = await Promise.all([
    serve(policyFor(0)),
    onHttp((port) => [bin('mcp-proxy'), ...port, '--host', '127.0.0.1', '--', node, SERVER]),
    onHttp((port) => [
      ...['--import', new URL('../mcp/loopback.mjs', import.meta.url).href, bin('supergateway')],
      ...[...port, ...superFlags, '--stdio', `"${node}" "${SERVER}"`],
    ]),
  ]);
  const modern = { pin: '2026-07-28' };
  return {
    legacy: {
      ours: await ours.connect(),
      mcpProxy: await mcpProxy.connect(),
      supergateway: await supergateway.connect(),
    },
    modern: { oursModern: await ours.connect(modern), mcpProxyModern: await mcpProxy.connect(modern) },
  };
}

/** The median call's milliseconds over the `direct` client's. The clients take turns, so that noise hits all alike. */
async function added(clients, action, { warmUp = 2, turn = 100, rounds = 15 } = {}) {
  const entries = Object.entries(clients).map(([name, client]) => ({ name, run: () => action(client), times: [] }));
  // The client's `fetch` keeps a listener for each request until a full collection.
  for (let left = warmUp; left > 0; left -= 1000) {
    for (const { run } of entries) await inFlight(1, Math.min(left, 1000), run);
    globalThis.gc();
  }
  for (let round = 0; round < rounds; round++) {
    for (const { run, times } of entries) times.push(...(await inFlight(1, turn, run)).latencies);
  }
  const median = Object.fromEntries(entries.map(({ name, times }) => [name, quantile(times, 0.5) / 1000]));
  return Object.fromEntries(entries.map(({ name }) => [name, median[name] - median.direct]));
}

async function call(client, name, args, leastLength) {
  const { isError, content } = await client.callTool({ name, arguments: args });
  if (isError || content[0].text.length < leastLength) throw new Error(`${name} failed: ${content[0].text}`);
}

let calls = 0;
const echo = (client, name = 'echo') => call(client, name, { text: `Order A-${calls++} left the depot today.` }, 30);
const large = (client) => call(client, 'large', { bytes: 5e6 }, 5e6);
const closeAll = (clients) => Promise.all(Object.values(clients).map((client) => client.close()));

export default async function (report) {
  const say = (name, ours, against, goal) => report({ name, ours, unit: 'ms', against, goal });
  const overFloor = (name, { ours, floor }, goal) => say(name, ours, ['an unguarded pass-through', floor], goal);

  const few = await stdioClients(0);
  overFloor('added to a call on stdio', await added(few, echo, { warmUp: 3000 }), { within: 2 });
  overFloor('added to a 5 MB result on stdio', await added(few, large, { turn: 1, rounds: 7 }));

  const { legacy, modern } = await httpClients();
  const web = await added({ direct: few.direct, ...legacy, ...modern }, echo, { warmUp: 2000, turn: 50 });
  say('added to a call over HTTP', web.ours, ['mcp-proxy', web.mcpProxy], { faster: 2 });
  say('added to a call over HTTP', web.ours, ['supergateway', web.supergateway], { faster: 2 });
  say('added to a modern call over HTTP', web.oursModern, ['mcp-proxy', web.mcpProxyModern], { faster: 2 });
  const bulk = await added({ direct: few.direct, ...legacy }, large, { turn: 1, rounds: 7 });
  say('added to a 5 MB result over HTTP', bulk.ours, ['the faster peer', Math.min(bulk.mcpProxy, bulk.supergateway)]);
  await closeAll({ ...legacy, ...modern });
  await closeAll(few);

  const many = await stdioClients(1000);
  const inTurn = (count) => (client) => echo(client, `lookup_${calls % count}`);
  const ofMany = await added(many, inTurn(20), { warmUp: 3000 });
  overFloor('added to a call with 1,000 tools, 20 of them in use', ofMany, { within: 2 });
  // The rate limit keeps a count for each tool that was called in the last minute.
  overFloor('added to a call with 1,000 tools, all in use', await added(many, inTurn(1000), { warmUp: 2000 }));
  await closeAll(many);

  overFloor('from start to the first list', await startUp(0));
  overFloor('from start to the first list of 1,000 tools', await startUp(1000));
}
