import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { Backlog } from '../../src/doors/mcp/backlog.js';
import { CLI, eventually, jsonOf, machine, statusOf, textOf } from './support.js';

const chattyOn = ({ workshop }) => ({ ...workshop(), args: [resolve('test/mcp/fixtures/chatty.mjs')] });
const frame = (message) => JSON.stringify({ jsonrpc: '2.0', ...message });
const calling = (id, name, args) => ({ id, method: 'tools/call', params: { name, arguments: args } });
const clientInfo = { name: 'test', version: '1' };
const INITIALIZE = {
  id: 0,
  method: 'initialize',
  params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo },
};

/** Opens a session, and gives the function that sends a message in it. Nothing of a response is read until it is asked for. */
async function sessionAt(url) {
  const headers = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    'mcp-protocol-version': '2025-11-25',
  };
  const send = async (message) => {
    const sent = request(url, { method: message ? 'POST' : 'GET', headers, agent: false });
    onTestFinished(() => void sent.destroy());
    return (await once(sent.end(message && frame(message)), 'response'))[0];
  };
  headers['mcp-session-id'] = (await send(INITIALIZE)).headers['mcp-session-id'];
  return send;
}

test('on stdio a server is held back while the client is not reading, and nothing is lost', async () => {
  const user = machine();
  const policy = user.policyFile({ servers: { chatty: chattyOn(user) } });
  const gateway = spawn(process.execPath, [CLI, 'mcp', '--policy', policy], { env: user.env });
  onTestFinished(() => void gateway.kill());
  const send = (message) => gateway.stdin.write(`${frame(message)}\n`);
  send(INITIALIZE);
  await once(gateway.stdout, 'readable');
  send(calling(1, 'chatter', { kind: 'log', count: 10 }));
  await eventually(() => expect(user.journal()).toHaveLength(1));
  send(calling(2, 'chatter', { kind: 'log', count: 1000 }));
  await sleep(1000);
  expect(user.journal()).toHaveLength(1);

  let logs = 0;
  for await (const line of createInterface(gateway.stdout)) {
    const { id, method } = JSON.parse(line);
    if (id === 2) break;
    if (method === 'notifications/message') logs++;
  }
  expect(logs).toBe(1010);
});

test('over HTTP a stream that is not read loses logs, but not its answer, and holds up no other request', async () => {
  const user = machine();
  const send = await sessionAt((await user.http({ servers: { chatty: chattyOn(user) } })).url);
  const logsIn = (events) => events.split('notifications/message').length - 1;
  const stalled = await send(calling(1, 'chatter', { kind: 'log', count: 6000 }));
  await eventually(() => expect(user.journal()).toHaveLength(1));
  expect(logsIn(await text(await send(calling(2, 'chatter', { kind: 'log', count: 500 }))))).toBe(500);
  const events = await text(stalled);
  expect(logsIn(events)).toBeLessThan(5000);
  expect(events).toContain('Done.');
});

test('a server that has stopped reading is sent no more, and works again once it reads', async () => {
  const user = machine();
  const { call } = await (await user.http({ servers: { chatty: chattyOn(user) } })).connect();
  const pid = jsonOf(await call('deafen'));
  const calls = Array.from({ length: 22 }, (_, n) => call('large', { n, padding: 'word '.repeat(200_000) }));
  expect(textOf(await Promise.race(calls))).toContain('was not sent the request');
  process.kill(pid, 'SIGUSR2');
  const statuses = (await Promise.all(calls)).map(statusOf);
  expect(statuses.filter((status) => status === 'ok').length).toBeGreaterThan(16);
  expect(statusOf(await call('large'))).toBe('ok');
});

test('a server has at most 100 requests open at a client', async () => {
  const user = machine();
  let asked = 0;
  const answers = { 'roots/list': () => new Promise(() => asked++) };
  const { call } = await (await user.http({ servers: { chatty: chattyOn(user) } })).connect({ answers });
  await call('chatter', { kind: 'roots', count: 500 });
  await call('large');
  expect(asked).toBe(100);
});

test("a client's unread answers are bounded, and reading them makes room", async () => {
  const backlog = new Backlog(() => {});
  const answer = (id) => backlog.json(frame({ id, result: { text: 'x'.repeat(24e6) } }));
  const [first, , , fourth] = [1, 2, 3, 4].map(answer);
  expect(await fourth.json()).toMatchObject({ id: 4, error: { message: expect.stringContaining('was carried out') } });
  expect((await first.json()).result.text).toHaveLength(24e6);
  expect((await answer(5).json()).result.text).toHaveLength(24e6);
});

test('a stream that is behind gets each notice of a change once', async () => {
  const event = (method, params) => Buffer.from(`data: ${frame({ method: `notifications/${method}`, params })}\n\n`);
  const updates = ['a', 'b', 'a', 'a', 'c'].map((uri) => event('resources/updated', { uri }));
  const source = ReadableStream.from([event('message', { data: 'x'.repeat(5e6) }), ...updates]);
  const headers = { 'content-type': 'text/event-stream' };
  const response = await new Backlog(() => {}).send(new Response(source, { headers }));
  await sleep(0);
  expect((await response.text()).match(/(?<="uri":")\w/g)).toEqual(['a', 'b', 'c']);
});
