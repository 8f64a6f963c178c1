import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { CLI, runCli, testGate } from '../support/gate.js';
import { findProgram } from '../support/programs.js';
import { client, eventually, send, sessionOf, shopTools, signedIn, started } from './support.js';

const python = findProgram('python3');
const LINK = /http:\S+sign-in\S+/;
const token = async (...args) => (await runCli(['token', ...args])).stdout.trim();

async function serve(...args) {
  const program = started(process.execPath, [CLI, 'serve', '--port', '0', ...args]);
  return { ...program, url: await program.printed(/listening on (\S+)\n/) };
}

test("with no policy, the printed link opens the queue of the user's other processes", async () => {
  const gate = await testGate({ store: undefined, tools: shopTools() });
  const { approvalId } = await (await gate.session()).call({ tool: 'pay' });
  const { url, printed, child, exited } = await serve();
  const browser = await signedIn(url, await printed(LINK));
  expect((await browser(`POST /v1/approvals/${approvalId}/approve`)).body.status).toBe('approved');

  const shell = await send(url, 'GET /');
  expect(shell.headers['content-security-policy']).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
  const script = await send(url, `GET /${/assets\/[\w.-]+\.js/.exec(shell.body)[0]}`);
  expect(script.headers['content-type']).toContain('text/javascript');
  expect((await send(url, 'GET /assets/..%2F..%2Fcli.js')).status).toBe(404);

  const second = await runCli(['serve', '--port', new URL(url).port]);
  expect([second.status, second.stderr]).toEqual([1, expect.stringContaining('the port is in use')]);
  child.kill('SIGTERM');
  expect(await exited).toBe(0);
});

test('tokens are issued, listed and revoked', async () => {
  const { url } = await serve();
  const holder = ['--subject', 'ana', '--tenant', 'acme'];
  const agent = client(url, await token('--role', 'agent', '--role', 'SALES', '--expires', '2h', ...holder));
  const browser = await signedIn(url, await token('--role', 'auditor', '--link', '--url', url, ...holder));
  expect((await agent('GET /v1/me')).body).toMatchObject({ subject: 'ana', tenant: 'acme', roles: ['agent', 'SALES'] });
  const listed = JSON.parse(await token('list', '--tenant', 'acme', '--json'));
  expect(listed.map(({ type }) => type)).toEqual(['token', 'console']);
  expect(listed[0].expiresAt - listed[0].issuedAt).toBe(7_200_000);

  const statuses = () => Promise.all([agent, browser].map(async (each) => (await each('GET /v1/me')).status));
  await token('revoke', listed[0].id);
  expect(await statuses()).toEqual([401, 200]);
  await token('revoke', ...holder);
  expect([await statuses(), await token('list', '--tenant', 'acme')]).toEqual([[401, 401], 'No tokens.']);
});

test.each([
  [[], 'give --role'],
  [['--role', 'aprover'], 'needs the role'],
  [['--role', 'agent', '--role', 'approver'], 'two tokens'],
  [['--role', 'agent', '--expires', '999d'], '366 days'],
  [['revoke', 'unknown'], 'there is no token'],
])('token %j says what is wrong', async (args, told) => {
  const { status, stdout, stderr } = await runCli(['token', ...args]);
  expect([status > 0, stdout, stderr]).toEqual([true, '', expect.stringContaining(told)]);
});

test('a shared service prints no link, and restarts with the accepted policy even if the file is broken', async () => {
  const policy = join(
    tempFolder({ 'p.yaml': 'server: { url: "https://gate.example", acceptPolicy: true }' }),
    'p.yaml',
  );
  const first = await serve('--policy', policy);
  await first.printed(/gatelatch token .* --url https:\/\/gate\.example/);
  expect(first.output.stdout).not.toMatch(LINK);
  writeFileSync(policy, 'server: [');
  const { url } = await serve('--policy', policy);
  const auditor = client(url, await token('--role', 'auditor'));
  const { body } = await auditor('GET /v1/policy', undefined, { host: 'gate.example' });
  expect(body.problem).toContain('p.yaml:1');
});

test("a request is announced with a link to the service's own address", async () => {
  const messages = [];
  const chat = createServer(async (request, response) => {
    messages.push((await json(request)).text);
    response.end('ok');
  }).listen(0, '127.0.0.1');
  await once(chat, 'listening');
  onTestFinished(() => void chat.close());
  const policy = {
    server: { url: 'https://gate.example' },
    notify: { channels: { chat: { type: 'slack', url: `http://127.0.0.1:${chat.address().port}/` } } },
    tools: { pay: { effect: 'write', input: { type: 'object' } } },
  };
  const { url } = await serve('--policy', join(tempFolder({ 'p.json': JSON.stringify(policy) }), 'p.json'));
  const agent = client(url, await token('--role', 'agent'));
  const { approvalId } = (await agent(`POST ${await sessionOf(agent)}/before`, { tool: 'pay' })).body;
  const link = `https://gate.example/#/approvals/${approvalId}`;
  await eventually(() => expect(messages).toEqual([expect.stringContaining(link)]));
});

test.runIf(python)('the Python example drives a call through approval', async () => {
  const folder = tempFolder({ 'gatelatch.yaml': readFileSync('examples/python/gatelatch.yaml') });
  const { url } = await serve('--policy', join(folder, 'gatelatch.yaml'));
  const env = { GATELATCH_URL: url, GATELATCH_TOKEN: await token('--role', 'agent') };
  const script = started(python, ['examples/python/approve_call.py'], { env });
  const id = await script.printed(/Waiting for approval (\w+)\n/);
  expect(existsSync(join(folder, 'hello.txt'))).toBe(false);
  await client(url, await token('--role', 'approver'))(`POST /v1/approvals/${id}/approve`);
  expect(await script.exited).toBe(0);
  expect(readFileSync(join(folder, 'hello.txt'), 'utf8')).toBe('Hello from Python.\n');
});

test('the sample leaves four real requests waiting, and nothing behind', async () => {
  const { printed, child, exited } = started(process.execPath, ['examples/sample/main.mjs', '--port', '0']);
  const link = await printed(LINK);
  const workspace = await printed(/at work in (.+)\.\n/);
  const browser = await signedIn(new URL(link).origin, link);
  const { items } = (await browser('GET /v1/approvals?status=pending')).body;
  const [edit, removal, mail] = ['file_write', 'file_delete', 'send_email'].map((name) =>
    items.find(({ tool }) => tool === name),
  );
  expect(edit.preview.diff).toContain('+freeShippingFrom: 35');
  expect(removal.preview.affected.count).toBe(3);
  expect(mail.reasons).toContainEqual(
    expect.objectContaining({ firstSeen: expect.objectContaining({ tool: 'read_page' }) }),
  );

  await browser(`POST /v1/approvals/${removal.id}/approve`);
  await eventually(() => expect(existsSync(join(workspace, 'exports'))).toBe(false));
  child.kill('SIGINT');
  expect([await exited, existsSync(workspace)]).toEqual([0, false]);
});
