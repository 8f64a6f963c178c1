import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, onTestFinished, test } from 'vitest';
import { actionKeys, verifyExport } from '../../src/index.js';
import { tempFolder } from '../support/folders.js';
import { client, eventually, follow, send, sessionOf, shopTools, testServer } from './support.js';

async function desk(options = {}) {
  const ran = [];
  const world = await testServer({ tools: shopTools(ran), ...options });
  const [agent, approver] = await Promise.all([world.as('agent'), world.as('approver')]);
  const path = await sessionOf(agent);
  const call = async (proposal, at = path) => (await agent(`POST ${at}/calls`, proposal)).body;
  return { ...world, ran, agent, approver, path, call };
}

test("a waiting call runs once, when it is approved in the token's name", async () => {
  const { approver, call, ran } = await desk();
  const { events } = await follow(approver);
  const proposal = { id: 'one', tool: 'pay', args: { note: 'rent' }, wait: 1e12 };
  const waiting = call(proposal);
  const { approvalId } = await eventually(() => events[0] ?? expect.fail());
  const approve = (body?) => approver(`POST /v1/approvals/${approvalId}/approve`, body);

  expect((await approve({ by: { subject: 'boss' } })).body.detail).toContain('unknown key `by`');
  expect((await approve()).body.decidedBy.subject).toBe('an-approver');
  expect((await waiting).status).toBe('ok');
  expect(await call(proposal)).toEqual(await waiting);
  expect(ran).toEqual([{ note: 'rent' }]);
  expect(await approve()).toMatchObject({ status: 409, body: { code: 'approval_closed' } });
});

test('an approver needs the role that the tool names', async () => {
  const { as, approver, call } = await desk({ policy: { tools: { pay: { approver: 'FINANCE' } } } });
  const approve = `POST /v1/approvals/${(await call({ tool: 'pay' })).approvalId}/approve`;
  expect(await approver(approve)).toMatchObject({ status: 403, body: { code: 'approver_role_missing' } });
  expect((await (await as(['approver', 'FINANCE']))(approve)).status).toBe(200);
});

test('a client that leaves keeps its request', async () => {
  const { agent, approver, call, path, url, gate } = await desk();
  const leave = new AbortController();
  const body = JSON.stringify({ tool: 'pay', wait: 60_000 });
  const sent = fetch(`${url}${path}/calls`, { method: 'POST', headers: agent.headers, body, signal: leave.signal });
  const { id } = await eventually(async () => (await gate.approvals.list())[0] ?? expect.fail());
  leave.abort();
  await expect(sent).rejects.toThrow();
  await eventually(async () => expect((await approver('GET /metrics')).body).toContain('status="pending"'));
  await approver(`POST /v1/approvals/${id}/approve`);
  expect(await call({ tool: 'pay' })).toMatchObject({ status: 'ok', approvalId: id });
});

test('a host runs a tool itself, between before and after', async () => {
  const { agent, path } = await desk({
    policy: { tools: { fetch_page: { effect: 'read', input: { type: 'object' } } } },
    tools: {},
  });
  const cleared = await agent(`POST ${path}/before`, { id: 'a', tool: 'fetch_page', args: '{"page":1}' });
  expect(cleared.body).toMatchObject({ status: 'ok', args: { page: 1 } });
  expect((await agent(`POST ${path}/after`, { id: 'a', result: 'hi' })).body.text).toMatch(/^<untrusted:\w+>\nhi/);
  expect((await agent(`POST ${path}/after`, { id: 'b', result: 'hi' })).status).toBe(404);
});

test('events resume from Last-Event-ID, and reach only their own tenant and agent', async () => {
  const { as, agent, approver, call } = await desk();
  const others = await Promise.all([as('agent', { subject: 'other' }), as('approver', { tenant: 'rival' })]);
  const [own, neighbours, rivals] = await Promise.all([agent, ...others].map((each) => follow(each)));
  const { approvalId } = await call({ tool: 'pay', args: { note: 'private' } });
  await approver(`POST /v1/approvals/${approvalId}/reject`);
  await eventually(() => expect(own.events.map(({ status }) => status)).toEqual(['pending', 'rejected']));
  expect(JSON.stringify(own.events)).not.toContain('private');

  const resumed = await follow(approver, { 'last-event-id': own.events[0].id });
  await eventually(() => expect(resumed.events).toEqual([own.events[1]]));
  await others[0](`POST ${await sessionOf(others[0], { id: 'theirs' })}/calls`, { tool: 'pay' });
  await others[1]('POST /v1/halts');
  await eventually(() => expect(neighbours.events.map(({ session }) => session)).toEqual(['theirs']));
  await eventually(() => expect(rivals.events.map(({ type }) => type)).toEqual(['halt']));
});

test('one token may hold only so many streams', async () => {
  const { approver, as } = await desk();
  const streams = await Promise.all(Array.from({ length: 33 }, () => follow(approver)));
  expect(streams.map(({ status }) => status).sort()).toEqual([...Array(32).fill(200), 429]);
  expect((await follow(await as('approver'))).status).toBe(200);
});

test('pages hold each item once, and end early when items are large', async () => {
  const { approver, call } = await desk();
  const notes = ['a', 'b', 'c'.repeat(5_000_000), 'd', 'e', 'f', 'g', 'h'];
  for (const note of notes) await call({ tool: 'pay', args: { note } });
  const pagesOf = async (list) => {
    const pages = [(await approver(`GET ${list}`)).body];
    while (pages.at(-1).next) pages.push((await approver(`GET ${list}&after=${pages.at(-1).next}`)).body);
    return pages.map(({ items }) => items);
  };
  const pages = await pagesOf('/v1/approvals?status=pending&limit=4');
  expect(
    pages
      .flat()
      .map(({ args }) => args.note.length)
      .sort(),
  ).toEqual(notes.map(({ length }) => length).sort());
  expect(pages.find((page) => page.some(({ args }) => args.note.length > 1)).at(-1).args.note[0]).toBe('c');
  expect(new Set((await pagesOf('/v1/audit?event=call.pending&limit=3')).flat().map(({ seq }) => seq)).size).toBe(8);
});

test('a long page joins several reads, and the last page says so', async () => {
  const { approver, gate } = await desk();
  await Promise.all(Array.from({ length: 129 }, () => gate.session()));
  const first = (await approver('GET /v1/sessions?limit=120')).body;
  const last = (await approver(`GET /v1/sessions?limit=120&after=${first.next}`)).body;
  expect([first.items.length, last.items.length, last.next]).toEqual([120, 10, undefined]);
  expect(new Set([...first.items, ...last.items].map(({ id }) => id)).size).toBe(130);
});

test('a halt that names both a session and an agent is refused, not half done', async () => {
  const { approver, path } = await desk();
  const session = path.split('/').at(-1);
  expect((await approver('POST /v1/halts', { session, agent: 'support' })).body.detail).toContain('not both');
  expect((await approver('GET /v1/halts')).body.items).toEqual([]);
  expect((await approver('POST /v1/halts', { session })).status).toBe(204);
});

test('bad input is a problem that names its cause', async () => {
  const { agent, approver, path } = await desk();
  const chunked = { 'transfer-encoding': 'chunked' };
  for (const [answer, status, detail] of [
    [agent(`POST ${path}/calls`, '{"tool":'), 400, 'not JSON'],
    [agent(`POST ${path}/calls`, Buffer.from('{"tool":"\xff"}', 'latin1')), 400, 'UTF-8'],
    [agent(`POST ${path}/calls`, { tool: 'look', arg: {} }), 400, 'did you mean `args`'],
    [agent(`POST ${path}/calls`, {}), 400, 'tool: is required'],
    [agent(`POST ${path}/calls`, 'null'), 400, 'the body'],
    [agent('POST /v1/sessions', { principal: { subject: 'boss' } }), 400, 'unknown key `principal`'],
    [agent(`POST ${path}/calls`, undefined, { 'content-length': 2 ** 25 + 1 }), 413, 'at most'],
    [agent(`POST ${path}/usage`, `${' '.repeat(70_000)}{}`, chunked), 413, 'at most'],
    [agent(`GET ${path}/calls`), 405, 'takes POST'],
    [agent('GET /v2'), 404, 'no such route'],
    [agent('GET /v1/sessions/%00%ff/tools'), 404, 'no session'],
    [agent('GET /v1/me', undefined, { host: 'a b' }), 400, 'malformed'],
    [approver('GET /v1/approvals?limit=0'), 400, 'limit'],
    [approver('GET /v1/approvals?after=x'), 400, '`after`'],
    [approver('GET /v1/audit?after=x'), 400, '`after`'],
    [approver('GET /v1/audit?tenant=other'), 400, 'unknown key `tenant`'],
    [approver('POST /v1/halts', { sesion: 'typo' }), 400, 'did you mean `session`'],
    [approver('POST /v1/undo', {}), 400, 'either'],
  ]) {
    expect((await answer).body).toMatchObject({ status, detail: expect.stringContaining(detail) });
  }
  expect((await agent(`POST ${path}/calls`, '\ufeff{"tool":\r\n"look"}', chunked)).body.status).toBe('ok');
  const deep = `{"tool":"look","args":{"note":${'['.repeat(200_000)}${']'.repeat(200_000)}}}`;
  expect((await agent(`POST ${path}/calls`, deep)).body.status).toBe('denied');
});

test('a timeline marks what can be undone, and an export verifies', async () => {
  const workspace = tempFolder({ 'a.txt': 'old' });
  const { approver, call, path, gate } = await desk({ policy: { groups: ['files'], workspace } });
  const { callId } = await call({ tool: 'file_write', args: { path: 'a.txt', content: 'new' } });
  const isUndoable = async () =>
    (await approver(`GET ${path}/timeline`)).body.items.some((entry) => entry.callId === callId && entry.undoable);
  expect(await isUndoable()).toBe(true);
  const spared = await approver('POST /v1/undo', { callId, except: [join(workspace, 'a.txt')] });
  expect([spared.body.detail, await isUndoable()]).toEqual([expect.stringContaining('left out'), true]);
  await approver('POST /v1/undo', { callId, keepEdited: true });
  expect((await approver(`GET ${path}/timeline`)).body.items.find((entry) => entry.callId === callId).undone).toBe(
    true,
  );
  expect([readFileSync(join(workspace, 'a.txt'), 'utf8'), await isUndoable()]).toEqual(['old', false]);

  const lines = (await approver('GET /v1/audit/export')).body.trimEnd().split('\n');
  expect(await verifyExport(lines, gate.audit.publicKey())).toMatchObject({ ok: true });
  expect(lines.at(-2)).toContain('audit.exported');
});

test('the overview counts each entry once', async () => {
  const limits = { rate: { perTool: 2 }, rollout: { mode: 'shadow' } };
  const { approver, call } = await desk({ policy: { limits } });
  const overview = async (range) => (await approver(`GET /v1/overview?range=${range}`)).body;
  await call({ tool: 'look' });
  await Promise.all([overview('hour'), overview('day')]);
  for (const tool of ['look', 'look', 'missing']) await call({ tool });
  await approver(`POST /v1/approvals/${(await call({ tool: 'pay' })).approvalId}/approve`);
  await call({ tool: 'pay' });
  for (const range of ['hour', 'day', 'week']) {
    const { calls, ...rest } = await overview(range);
    const total = (status) => calls.reduce((sum, bucket) => sum + bucket[status], 0);
    expect(['ok', 'pending', 'denied'].map(total)).toEqual([4, 1, 1]);
    expect(rest).toMatchObject({
      refusals: [{ layer: 'admit', count: 1 }],
      approvals: { approved: 1, rejected: 0, wait: { count: 1 } },
      shadow: [{ code: 'rate_limited', count: 1 }],
      latency: { count: 5 },
      partial: false,
    });
  }
});

test.each(['legacy', 'auto'])('/mcp serves a client (%s) as the subject of its token', async (mode) => {
  const { url, agent, gate } = await desk();
  const mcp = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  const requestInit = { headers: agent.headers };
  await mcp.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
  onTestFinished(() => mcp.close());
  expect((await mcp.callTool({ name: 'look', arguments: {} })).content[0].text).toContain('seen');
  expect(await gate.audit.query({ event: 'call.ok' })).toMatchObject([{ subject: 'an-agent', tool: 'look' }]);
});

test('/.well-known names the resource and the keys of actions', async () => {
  const { url } = await testServer({ policy: { server: { url: 'https://gate.example', hosts: ['Inner'] } } });
  const anyone = client(url, { host: 'gate.example', origin: 'https://gate.example' });
  const challenge = (await anyone('POST /mcp')).headers['www-authenticate'];
  const metadata = new URL(/resource_metadata="(.+)"/.exec(challenge)[1]);
  expect((await anyone(`GET ${metadata.pathname}`)).body.resource).toBe('https://gate.example/mcp');
  expect((await anyone('GET /.well-known/jwks.json')).body).toEqual(await actionKeys());
  expect((await send(url, 'GET /healthz', { headers: { host: 'inner:80' } })).body).toEqual({ ok: true });
});
