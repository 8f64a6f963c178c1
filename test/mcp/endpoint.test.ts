import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadPolicy } from '../../src/policy/load.js';
import { eventually, isRunning, jsonOf, machine, statusOf, textOf } from './support.js';

const as = (subject, more) => ({ principal: { subject, ...more } });
const PING = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' });
const post = (url, body, headers) =>
  fetch(url, {
    method: 'POST',
    body,
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers },
  });

test("a session is its opener's alone, and ends with its server on DELETE", async () => {
  const { http, workshop } = machine();
  const { url, connect } = await http({ servers: { shop: workshop() } });
  const owner = as('owner', { roles: ['admin'] });
  const { call, transport } = await connect({ caller: owner });
  const { sessionId } = transport;
  const ping = async (caller) =>
    (await post(url, PING, { 'mcp-session-id': sessionId, 'x-caller': JSON.stringify(caller) })).status;
  const others = [as('other', { roles: ['admin'] }), as('owner'), as('owner', { roles: ['admin'], tenant: 'b' })];
  expect(await Promise.all([owner, ...others].map(ping))).toEqual([200, 404, 404, 404]);

  const { pid } = jsonOf(await call('whoami'));
  await transport.terminateSession();
  await eventually(() => expect(isRunning(pid)).toBe(false));
  expect(await ping(owner)).toBe(404);
});

test('a malformed request gets a JSON-RPC error, and starts no server', async () => {
  const { http, workshop, journal } = machine();
  const shop = { ...workshop(), args: ['-e', 'fs.appendFileSync(process.env.JOURNAL, "started")'] };
  const { url } = await http({ servers: { shop } });
  const modern = { 'mcp-protocol-version': '2026-07-28' };
  for (const [body, headers] of [['{'], [''], ['null'], ['[]'], [PING], [PING, modern], ['7', modern]]) {
    const response = await post(url, body, headers);
    expect([response.status, (await response.json()).error.code < 0]).toEqual([400, true]);
  }
  expect(journal()).toEqual([]);
});

test('exposure follows the principal across clients and eras, and touches no other principal', async () => {
  const { http, workshop } = machine();
  const tools = { send: { risk: 'medium', output: 'trusted' } };
  const { connect } = await http({ servers: { shop: workshop() }, tools, mcp: { hold: 0 } });
  await (await connect({ caller: as('reader') })).call('echo', { text: 'From outside.' });
  const sendAs = async (caller) =>
    statusOf(await (await connect({ sdk: 'modern', caller })).call('send', { to: 'a@b.example' }));
  expect([await sendAs(as('reader')), await sendAs(as('other'))]).toEqual(['pending', 'ok']);
});

test('a client past `maxClients` gets 429 and ends no session, until one has left or hung up', async () => {
  const { http, workshop } = machine();
  const { connect } = await http({ servers: { shop: workshop() }, mcp: { maxClients: 1 } });
  const first = await connect();
  const { pid } = jsonOf(await first.call('whoami'));
  await expect(connect()).rejects.toMatchObject({ status: 429, message: expect.stringContaining('mcp.maxClients') });
  expect(await (await connect({ caller: as('other') })).names()).toContain('echo');
  expect(jsonOf(await first.call('whoami')).pid).toBe(pid);

  await first.transport.terminateSession();
  const second = await connect();
  const own = jsonOf(await second.call('whoami')).pid;
  await second.client.close();
  await eventually(connect);
  await eventually(() => expect(isRunning(own)).toBe(false));
});

test('a reloaded policy reaches the clients that are open', async () => {
  const { http, workshop, policyFile } = machine();
  const servers = { shop: { ...workshop(), cwd: '/' } };
  const { gate, connect } = await http({ servers });
  const { names, call } = await connect({ sdk: 'modern' });
  expect(await names()).toContain('echo');
  await gate.reload(loadPolicy(policyFile({ servers, tools: { echo: { role: 'admin' } } })));
  expect(await names()).not.toContain('echo');
  expect(statusOf(await call('echo', { text: 'Hello.' }))).toBe('denied');
});

test("built-in tools and HTTP actions are served beside a server's", async () => {
  const backend = createServer((request, response) =>
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ asked: request.url })),
  );
  await new Promise((listening) => backend.listen(0, '127.0.0.1', listening).unref());
  const { folder, stdio, workshop } = machine({ 'a.txt': 'Alpha.' });
  const order_status = {
    effect: 'read',
    input: { type: 'object', properties: { id: { type: 'string' } } },
    http: { method: 'GET', url: `http://127.0.0.1:${backend.address().port}/orders/{id}` },
  };
  const policy = {
    groups: ['files', 'shop'],
    workspace: folder,
    servers: { shop: workshop() },
    tools: { order_status },
  };
  const { call, names } = await stdio({ policy });
  expect(await names()).toEqual(expect.arrayContaining(['file_read', 'order_status', 'echo']));
  expect(statusOf(await call('file_write', { path: 'b.txt', content: 'Beta.' }))).toBe('ok');
  expect(readFileSync(join(folder, 'b.txt'), 'utf8')).toBe('Beta.');
  expect(textOf(await call('file_read', { path: 'a.txt' }))).toContain('Alpha.');
  expect(textOf(await call('order_status', { id: 'A7' }))).toContain('/orders/A7');
  backend.close();
});

test('a quick call is answered as JSON, and a slow one as a stream that its cancellation ends', async () => {
  const { http, workshop } = machine();
  const { url, connect } = await http({ servers: { shop: workshop() } });
  const { sessionId, protocolVersion } = (await connect()).transport;
  const headers = { 'mcp-session-id': sessionId, 'mcp-protocol-version': protocolVersion };
  const send = (message, more) => post(url, JSON.stringify({ jsonrpc: '2.0', ...message }), { ...headers, ...more });
  const echo = { id: 'quick', method: 'tools/call', params: { name: 'echo', arguments: { text: 'Hello.' } } };
  await eventually(async () => expect(textOf((await (await send(echo)).json()).result)).toContain('Hello.'));
  const refused = [
    send(echo, { accept: 'text/html' }),
    send(echo, { 'mcp-protocol-version': '2025-01-01' }),
    send({ ...echo, id: {} }),
  ];
  expect((await Promise.all(refused)).map(({ status }) => status)).toEqual([406, 400, 400]);

  const slow = await send({ id: 'slow', method: 'tools/call', params: { name: 'hang' } });
  expect(slow.headers.get('content-type')).toBe('text/event-stream');
  await send({ method: 'notifications/cancelled', params: { requestId: 'slow' } });
  expect(await slow.text()).not.toContain('result');
});
