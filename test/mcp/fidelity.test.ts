// What works without the gateway works through it.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, machine, remote, statusOf, TOKEN, textOf } from './support.js';

const ledger = { command: process.execPath, args: [resolve('test/mcp/fixtures/ledger.mjs')] };
const ID = '7312345678901234567';
const ARGS = `{"id":${ID},"ref":"${ID}"}`;
const clientInfo = { name: 'test', version: '1' };
const frame = (id, method, params) => `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":${params}}`;
const INITIALIZE = frame(
  0,
  'initialize',
  JSON.stringify({ protocolVersion: '2025-11-25', capabilities: {}, clientInfo }),
);

test('long integers stay exact on stdio: in the schema, the arguments, the result, the request and the log', async () => {
  const { env, policyFile, gate } = machine();
  const policy = policyFile({ servers: { ledger }, mcp: { hold: 0 } });
  const child = spawn(process.execPath, [CLI, 'mcp', '--policy', policy], { env, stdio: ['pipe', 'pipe', 'ignore'] });
  onTestFinished(() => void child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const send = async (line) => {
    child.stdin.write(`${line}\n`);
    for (;;) {
      const { value } = await lines.next();
      if (!JSON.parse(value).method) return value;
    }
  };
  const close = (args) => send(frame(2, 'tools/call', `{"name":"close","arguments":${args}}`));
  await send(INITIALIZE);
  expect(await send(frame(1, 'tools/list', '{}'))).toContain('"maximum":9223372036854775807');

  await close(ARGS);
  const { approvals, audit } = await gate();
  const [request] = await approvals.list();
  expect(request.args.id).toBe(ID);
  await approvals.approve(request.id, { by: { subject: 'ann' } });
  // The next id rounds to the same double, and is not covered by the approval.
  expect(await close(ARGS.replace('567,', '568,'))).toContain('"status":"pending"');
  const answer = await close(ARGS);
  expect(answer).toContain(`"structuredContent":${ARGS}`);
  expect(textOf(JSON.parse(answer).result)).toContain(ARGS);
  expect(JSON.stringify(await audit.query({ tool: 'close' }))).toContain(`"id":"${ID}"`);
  expect(await close('null')).toContain('"status":"pending"');
});

test('and over HTTP on both sides, in both eras, where a rule compares them exactly', async () => {
  const rules = [{ name: 'keep', when: 'args.id == 7312345678901234568', risk: 'critical' }];
  const servers = { ledger: { url: (await remote(ledger)).url, protocol: 'legacy' } };
  const { url } = await machine().http({ servers, rules, tools: { close: { risk: 'low', external: false } } });
  const post = (body, headers = {}) =>
    fetch(url, {
      method: 'POST',
      body,
      headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers },
    });
  const session = { 'mcp-session-id': (await post(INITIALIZE)).headers.get('mcp-session-id') };
  const modern = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call', 'mcp-name': 'close' };
  const envelope =
    ',"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}';
  const close = async (args, headers, more = '') =>
    (await post(frame(1, 'tools/call', `{"name":"close","arguments":${args}${more}}`), headers)).text();
  const answers = [
    await close(ARGS, session),
    await close(ARGS, { ...session, 'mcp-protocol-version': '2025-11-25' }),
    await close(ARGS, modern, envelope),
  ];
  for (const answer of answers) expect(answer).toContain(`"structuredContent":${ARGS}`);
  expect(await close(ARGS.replace('567,', '568,'), session)).toContain('rule_matched');
});

test("a server's schema refuses no more than the server would, and the operator's is enforced in full", async () => {
  const { folder, workshop, stdio } = machine();
  const properties = {
    meta: { type: 'object', properties: {} },
    at: { type: 'string', format: 'date-time' },
    link: { type: 'string', format: 'uri' },
    count: { type: 'int' },
    item: { $ref: '#/$defs/Missing' },
    name: { type: 'string' },
    result: { type: 'object' },
  };
  const tool = (name, more) => ({
    name,
    annotations: { readOnlyHint: true, openWorldHint: false },
    inputSchema: { type: 'object', properties: more },
  });
  const TOOLS = join(folder, 'tools.json');
  const broken = tool('broken', { name: { type: 'string', pattern: '(' } });
  writeFileSync(TOOLS, JSON.stringify([tool('book', properties), tool('strict', properties), broken]));
  const input = { type: 'object', properties: { at: properties.at, result: {} } };
  const policy = { servers: { shop: workshop('legacy', { TOOLS }) }, tools: { 'stric*': { input } } };
  const { call, stderr } = await stdio({ policy });
  const status = async (name, args) => statusOf(await call(name, { ...args, result: { content: [] } }));

  const at = '2026-01-02T10:00:00';
  expect(await status('book', { meta: { any: 1 }, at, link: 'https://example.com/会议', count: 2, item: {} })).toBe(
    'ok',
  );
  expect([await status('book', { name: 1 }), await status('book', { other: 1 })]).toEqual(['denied', 'denied']);
  expect([await status('strict', { at }), await status('strict', { at: `${at}Z` })]).toEqual(['denied', 'ok']);
  expect(await status('broken', {})).toBe('denied');
  await expect.poll(stderr).toContain('the schema of `broken` cannot be used');
});

test('JSON text keeps its long integers when it is redacted or cut to a `result` schema', async () => {
  const { http, workshop } = machine();
  const result = { type: 'object', properties: { id: { type: 'integer' } } };
  const tools = { echo: { trustedFields: ['id'] }, reply: { result } };
  const { call } = await (await http({ servers: { shop: workshop() }, tools })).connect();
  const text = `{"id":${ID},"token":"${TOKEN}"}`;
  expect(textOf(await call('echo', { text }))).toContain(`{"id":${ID},"token":"[gatelatch:REDACTED`);
  expect(textOf(await call('reply', { result: { content: [{ type: 'text', text }] } }))).toContain(`{"id":${ID}}`);
});
