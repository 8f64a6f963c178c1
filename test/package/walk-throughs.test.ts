import { execSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CLIENT, startProvider } from '../server/provider.js';
import { cookieOf, send, signedIn } from '../server/support.js';
import { freePort, hasPostgres, startPostgres } from '../support/postgres.js';
import { walkThrough } from './walk.js';

const PYTHON = process.env.GATELATCH_TEST_PYTHON;

vi.setConfig({ testTimeout: 180_000 });

test('a coding agent', async () => {
  const page = walkThrough('coding-agent');
  const [settings, cwd] = [join(page.home, '.claude/settings.json'), join(page.home, 'demo')];
  mkdirSync(dirname(settings));
  const shell = (command, input?) => execSync(command, { cwd, env: page.environment, input, encoding: 'utf8' });
  /** Gives an event to the command that `init` installed for it, as Claude Code does. */
  function fire(hook_event_name, fields) {
    const [{ command }] = JSON.parse(readFileSync(settings, 'utf8')).hooks[hook_event_name][0].hooks;
    const reply = shell(command, JSON.stringify({ hook_event_name, session_id: 'one', cwd, ...fields }));
    return reply ? JSON.parse(reply).hookSpecificOutput : undefined;
  }
  const call = (tool_use_id, tool_name, tool_input) => ({ tool_use_id, tool_name, tool_input });

  await page.run();
  await page.run();
  fire('UserPromptSubmit', { prompt: 'change first to second in notes.txt' });
  const edit = call('1', 'Bash', { command: 'sed -i s/first/second/ notes.txt' });
  expect(fire('PreToolUse', edit)).toBeUndefined();
  fire('PostToolUse', { ...edit, tool_response: { stdout: shell(edit.tool_input.command) } });
  await page.run();
  await page.run();

  for (const [proposed, verdict] of [
    [call('2', 'Read', { file_path: join(cwd, '.env') }), 'deny'],
    [call('3', 'Bash', { command: 'git push --force' }), 'ask'],
  ]) {
    const { permissionDecision, permissionDecisionReason } = fire('PreToolUse', proposed);
    expect(permissionDecision).toBe(verdict);
    page.shows(permissionDecisionReason);
  }
  await page.run();
  expect(fire('PreToolUse', call('4', 'Bash', { command: 'make cutover' })).permissionDecision).toBe('ask');
  await page.run();
  expect([existsSync(settings), page.left()]).toEqual([false, []]);
});

test('an MCP client', async () => {
  const page = walkThrough('mcp-client');
  const inHome = (file) => join(page.home, file);
  page.install('.', '@modelcontextprotocol/server-filesystem', '.bin');
  const [file, policy] = ['claude_desktop_config.json', 'gatelatch.yaml'].map((name) =>
    inHome(`.config/Claude/${name}`),
  );
  async function startClient() {
    const { env, ...entry } = JSON.parse(readFileSync(file, 'utf8')).mcpServers.notes;
    const transport = { ...entry, env: { ...page.environment, ...env }, cwd: page.home, stderr: 'ignore' };
    const client = new Client({ name: 'reader', version: '1' });
    await client.connect(new StdioClientTransport(transport));
    onTestFinished(() => client.close());
    return async (name, path, more = {}) =>
      (await client.callTool({ name, arguments: { path: inHome(path), ...more } })).content[0].text;
  }
  const content = 'Buy milk\nCall Bob\n';

  await page.run();
  const original = page.take();
  writeFileSync(file, original);
  await page.run();

  const call = await startClient();
  page.shows(await call('read_text_file', 'notes/todo.txt'));
  page.shows(await call('read_text_file', 'notes/.env'));
  const write = call('write_file', 'notes/todo.txt', { content });
  await vi.waitFor(async () => expect(await page.sh('gatelatch approvals --list')).toContain('write_file'), 30_000);
  await page.run();
  expect(await write).toContain('Successfully wrote');
  await page.run();

  writeFileSync(policy, readFileSync(policy, 'utf8').replace(page.take().trim(), page.take().trim()));
  const restarted = await startClient();
  await restarted('read_text_file', 'notes/todo.txt');
  expect(await restarted('write_file', 'notes/todo.txt', { content })).toContain('Successfully wrote');
  for (const path of ['notes/.env', 'elsewhere.txt'])
    expect(await restarted('write_file', path, { content })).toMatch(/^Refused/);

  await page.run();
  expect([readFileSync(file, 'utf8'), page.left()]).toEqual([original, []]);
});

async function withModel() {
  const page = walkThrough('own-agent', {
    standIns: { 8800: await freePort() },
    path: PYTHON ? [dirname(PYTHON)] : [],
  });
  await (await page.start(1)).ready();
  await page.run(2);
  return page;
}

test.skipIf(!PYTHON)('an agent in Python', async () => {
  const page = await withModel();
  await page.run(2);
  const hijacked = await page.start(2);
  await hijacked.printed('waits for a person');
  await page.run(3);
  await hijacked.ended();
  expect(page.left()[0]).toContain('// agent.mjs');
});

test('an agent with an adapter', async () => {
  const page = await withModel();
  writeFileSync(join(page.home, 'shop/gatelatch.yaml'), page.take());
  page.skipTo('// agent.mjs');
  page.install('shop', 'gatelatch', 'openai');
  await page.run(2);
  expect(page.left()).toEqual([]);
});

test('a policy', async () => {
  const page = walkThrough('policy');
  while (page.left().length > 0) await page.run();
});

test.skipIf(!hasPostgres)('production', async () => {
  const [cluster, provider, port] = await Promise.all([startPostgres({ fsync: 'off' }), startProvider(), freePort()]);
  onTestFinished(cluster.remove);
  const messages = [];
  const slack = createServer(async (request, response) => {
    messages.push((await json(request)).text);
    response.end('ok');
  });
  await once(slack.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void slack.close().closeAllConnections());
  const url = `http://127.0.0.1:${port}`;
  const page = walkThrough('production', {
    standIns: { ':5432/': `:${cluster.port}/`, '127.0.0.1:8080': `127.0.0.1:${port}`, '--port 8080': `--port ${port}` },
    env: {
      OIDC_ISSUER_URL: provider.issuer,
      OIDC_CLIENT_ID: CLIENT.clientId,
      OIDC_CLIENT_SECRET: CLIENT.clientSecret,
      SLACK_URL: `http://127.0.0.1:${slack.address().port}/hook`,
    },
  });

  await page.run(1);
  const observing = await page.start(1);
  await observing.ready();
  for (let block = 0; block < 3; block++) await page.run(2);
  await observing.interrupt();

  await (await page.start(1)).ready();
  await page.run(2);
  await vi.waitFor(() => expect(messages).toHaveLength(1), 30_000);
  page.shows(messages[0]);

  const redirect = await send(url, 'GET /auth/oidc/start');
  const callback = provider.authorize(redirect.headers.location, { sub: 'bea', roles: ['approver', 'FINANCE'] });
  const landing = await send(url, `GET ${callback}`, { headers: { cookie: cookieOf(redirect) } });
  const asBea = await signedIn(url, landing.headers.location);
  const [, id] = /approvals\/(\w+)/.exec(messages[0]);
  expect(await asBea(`POST /v1/approvals/${id}/approve`, {})).toMatchObject({ status: 200 });
  const byLink = await signedIn(url, await page.run(2));
  expect((await byLink('GET /v1/me')).body).toMatchObject({ subject: 'bea', access: 'approver' });

  while (page.left().length > 0) await page.run(2);
  expect(await page.sh("post sessions '{}'", 2)).toContain('"status":401');
});
