// The model proxy: the time that it adds to a request, beside @portkey-ai/gateway and a plain proxy, and its memory
// under open streams.
import assert from 'node:assert/strict';
import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { createServer } from 'node:net';
import { fileURLToPath } from 'node:url';
import { quantile } from '../measure.mjs';

const PEER = '@portkey-ai/gateway';
const STREAMS = 200;
const agent = new Agent({ keepAlive: true });
const parameters = { type: 'object', properties: { order: { type: 'integer' } }, required: ['order'] };
const toolOf = (name) => ({ type: 'function', function: { name, description: `${name} an order`, parameters } });
const TOOLS = ['lookup', 'cancel', 'refund', 'notify', 'escalate'].map(toolOf);
const MANY_TOOLS = Array.from({ length: 200 }, (_, index) => toolOf(`tool_${index}`));
const question = (count) => ({
  role: 'user',
  content: `Where is order ${count}? I was told that it would be here by now.`,
});
const answer = ({ id }) => ({
  role: 'tool',
  tool_call_id: id,
  content: JSON.stringify({ id, log: 'Scanned at the depot. '.repeat(20) }),
});

async function started(...args) {
  const child = fork(new URL('../proxy/server.mjs', import.meta.url), args, { execArgv: ['--expose-gc'] });
  return { child, ...(await once(child, 'message'))[0] };
}

async function startPeer(upstream) {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  const [loopback, program] = ['mcp/loopback.mjs', `node_modules/${PEER}/build/start-server.js`].map((path) =>
    fileURLToPath(new URL(`../${path}`, import.meta.url)),
  );
  const options = { env: { NODE_ENV: 'production' }, stdio: ['ignore', 'pipe', 'inherit'] };
  const child = spawn(process.execPath, ['--import', loopback, program, `--port=${port}`, '--headless'], options);
  process.once('exit', () => child.kill());
  await once(child.stdout, 'data');
  const headers = { authorization: 'Bearer none', 'x-portkey-provider': 'openai', 'x-portkey-custom-host': upstream };
  return { child, url: `http://127.0.0.1:${port}/v1`, headers };
}

/** Gives the model's message, and the milliseconds to its first text and to its end. */
async function ask({ url, headers }, messages, { model = 'talking', stream = false, tools = TOOLS, onFirst } = {}) {
  const body = JSON.stringify({ model, messages, tools, stream });
  const began = performance.now();
  const sent = request(`${url}/chat/completions`, {
    agent,
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json' },
  });
  const [response] = await once(sent.end(body), 'response');
  let [text, first] = ['', undefined];
  for await (const chunk of response) {
    text += chunk;
    if (first !== undefined || !text.includes('"content":"O')) continue;
    first = performance.now() - began;
    onFirst?.();
  }
  const whole = performance.now() - began;
  assert.equal(response.statusCode, 200, text);
  const content = [...text.matchAll(/"content":"([^"]*)"/g)].map(([, part]) => part).join('');
  return { first, whole, message: stream ? { role: 'assistant', content } : JSON.parse(text).choices[0].message };
}

/** A conversation that went through this target, and stays at `length` messages by dropping its oldest turn. */
function conversation(length, target) {
  const messages = [];
  let turns = 0;
  return async function turn(round) {
    const stream = round % 2 === 0;
    while (messages.length > length - 2) messages.splice(0, 4);
    messages.push(question(++turns));
    const calling = await ask(target, messages, { model: 'calling' });
    messages.push(calling.message, answer(calling.message.tool_calls[0]));
    const talking = await ask(target, messages, { stream });
    messages.push(talking.message);
    return stream
      ? { 'first token': talking.first }
      : { 'whole reply, a call': calling.whole, 'whole reply, text': talking.whole };
  };
}

/** Each request opens a conversation of its own. */
const newConversations = (target) => async (round) => ({
  'first reply, 200 tools': (await ask(target, [question(round)], { tools: MANY_TOOLS })).whole,
  'stream of 2,000 events': (await ask(target, [question(round)], { model: 'long', stream: true })).whole,
});

/** `talk(target)` gives a function that makes one round of requests, and gives their times by name. */
async function latency(report, targets, talk, { rounds, suffix = '', goal }) {
  const talks = Object.entries(targets).map(([name, target]) => [name, talk(target)]);
  const samples = {};
  for (let round = -rounds / 4; round < rounds; round++) {
    for (const [name, turn] of talks) {
      for (const [what, ms] of Object.entries(await turn(round))) {
        samples[what] ??= { direct: [], gate: [], peer: [], plain: [] };
        if (round >= 0) samples[what][name].push(ms);
      }
    }
  }
  for (const [what, times] of Object.entries(samples)) {
    const added = (name) => quantile(times[name], 0.5) - quantile(times.direct, 0.5);
    const beside = { unit: 'ms', against: [PEER, added('peer')] };
    report({ name: `added to the ${what}${suffix}`, ours: added('gate'), ...beside, goal });
    report({ name: '  by a plain proxy', ours: added('plain'), ...beside });
  }
}

async function memory(report, gate, upstream) {
  const sizes = [];
  for (let wave = 0; wave < 15; wave++) {
    const streams = [];
    await Promise.all(
      Array.from(
        { length: STREAMS },
        (_, index) =>
          new Promise((onFirst) =>
            streams.push(ask(gate, [question(`${wave}-${index}`)], { model: 'held', stream: true, onFirst })),
          ),
      ),
    );
    gate.child.send('measure');
    sizes.push((await once(gate.child, 'message'))[0] / 2 ** 20);
    upstream.child.send('release');
    await Promise.all(streams);
  }
  const name = `heap and buffers with ${STREAMS} open streams, the 15th time`;
  report({ name, ours: sizes[14], unit: 'MB', against: ['the 8th time', sizes[7]], goal: { within: 1.1 } });
}

export default async function (report) {
  const upstream = await started('upstream');
  const [gate, plain] = await Promise.all(['gate', 'plain'].map((kind) => started(kind, upstream.url)));
  const targets = { direct: upstream, gate, plain, peer: await startPeer(upstream.url) };
  for (const length of [10, 300]) {
    const options = { rounds: 400, suffix: `, ${length} messages`, goal: { within: 0.5 } };
    await latency(report, targets, (target) => conversation(length, target), options);
  }
  await latency(report, targets, newConversations, { rounds: 40 });
  await memory(report, gate, upstream);
}
