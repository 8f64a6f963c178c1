import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { runCli } from '../support/gate.js';
import { commandLine, eventually, isRunning, jsonOf, machine, remote, statusOf, textOf } from './support.js';

const script = (source, env) => ({ command: process.execPath, args: ['-e', source], env });
const pidOf = async (call, tool = 'whoami') => jsonOf(await call(tool)).pid;

test('a write in flight when its server dies is uncertain and is not repeated; the server comes back', async () => {
  const { http, workshop } = machine();
  const tools = { '*crash_writing': { risk: 'low' } };
  const { gate, connect } = await http({ servers: { a: workshop(), b: workshop() }, tools, mcp: { startWait: 50 } });
  const { call } = await connect();
  const [first, bystander] = [await pidOf(call, 'a__whoami'), await pidOf(call, 'b__whoami')];

  expect(statusOf(await call('a__crash_writing'))).toBe('uncertain');
  expect(await gate.uncertain.list()).toMatchObject([{ tool: 'a__crash_writing' }]);
  expect(await eventually(() => pidOf(call, 'a__whoami'))).not.toBe(first);
  expect(statusOf(await call('a__crash_writing'))).toBe('denied');
  expect(statusOf(await call('a__crash_reading'))).toBe('failed');
  expect(await pidOf(call, 'b__whoami')).toBe(bystander);
});

test('stray lines are skipped, and a flood of them restarts only that server', async () => {
  const { stdio, workshop } = machine();
  const { call, stderr } = await stdio({
    policy: { servers: { a: workshop(), b: workshop() }, mcp: { startWait: 50 } },
  });
  const [first, bystander] = [await pidOf(call, 'a__whoami'), await pidOf(call, 'b__whoami')];
  expect(statusOf(await call('a__junk', { lines: 50 }))).toBe('ok');
  expect(await pidOf(call, 'a__whoami')).toBe(first);

  expect(statusOf(await call('a__junk', { lines: 2_000_000 }))).toBe('failed');
  expect(stderr()).toContain('lines of junk');
  expect(await eventually(() => pidOf(call, 'a__whoami'))).not.toBe(first);
  expect(await pidOf(call, 'b__whoami')).toBe(bystander);
});

test('a server that is silent, missing or keeps exiting holds no other up, and restarts slow down', async () => {
  const { stdio, workshop, journal } = machine();
  const shop = workshop();
  const servers = {
    shop,
    silent: script('process.stdin.resume()'),
    missing: { command: 'no-such-program' },
    quitter: script('fs.appendFileSync(process.env.JOURNAL, Date.now() + "\\n"); process.exit(4)', shop.env),
  };
  const { call, names, stderr } = await stdio({ policy: { servers, mcp: { startWait: 0.1 } } });
  await eventually(async () => expect(await names()).toContain('shop__echo'));
  expect(statusOf(await call('shop__echo', { text: 'Hello.' }))).toBe('ok');

  await eventually(() => expect(journal().length).toBeGreaterThanOrEqual(5));
  const starts = journal().map(Number);
  for (const [index, least] of [200, 400, 800, 1600].entries())
    expect(starts[index + 1] - starts[index]).toBeGreaterThanOrEqual(least);
  expect(stderr()).toContain('there is no program `no-such-program`');
  expect(stderr().match(/`quitter` exited with status 4/g)).toHaveLength(1);
});

test.each(['legacy', 'modern'])('a remote %s server may go down and come back', async (era) => {
  const { http, workshop, journal } = machine();
  const { url, child, port } = await remote(workshop(era));
  const tools = { send: { risk: 'low' }, hang: { effect: 'write', risk: 'low' } };
  const { call } = await (await http({ servers: { shop: { url } }, tools })).connect();
  const cutOff = call('hang');
  await eventually(() => expect(journal()).toEqual(['hanging']));
  child.kill('SIGKILL');
  await once(child, 'exit');
  expect(statusOf(await cutOff)).toBe('uncertain');
  expect(statusOf(await call('echo', { text: 'Anyone?' }))).toBe('failed');

  await remote(workshop(era), port);
  await eventually(async () => expect(statusOf(await call('echo', { text: 'Hello.' }))).toBe('ok'));
  expect(statusOf(await call('send', { to: 'ops' }))).toBe('ok');
  expect(journal()).toEqual(['hanging', 'send ops']);
});

test('a restarted server is subscribed again', async () => {
  const { http, workshop, journal } = machine();
  const { client, call } = await (await http({ servers: { shop: workshop() } })).connect();
  await client.subscribeResource({ uri: 'notes://today' });
  await call('crash_reading');
  await eventually(() => expect(journal()).toEqual(Array(2).fill('resources/subscribe notes://today')));
});

describe.skipIf(process.platform === 'win32')('no child outlives the gateway', () => {
  test.each(['the end of its input', 'SIGTERM', 'SIGKILL'])('after %s', async (ending) => {
    const { stdio, workshop } = machine();
    // A wrapper, as `npx` is, around a server that heeds neither the end of its input nor SIGTERM.
    const { command, args, env } = workshop('legacy', { STUBBORN: '1' });
    const shop = { command: 'sh', args: ['-c', '"$@"; true', 'sh', command, ...args], env };
    const { call, client, transport } = await stdio({ policy: { servers: { shop } } });
    const [gateway, server] = [transport.pid, await pidOf(call)];
    expect(isRunning(server)).toBe(true);
    if (ending.startsWith('SIG')) process.kill(gateway, ending);
    else await client.close();
    await eventually(() => expect([gateway, server].filter(isRunning)).toEqual([]));
  });
});

test('requests that were piped in are answered although the input has ended, and junk among them is skipped', async () => {
  const { env, workshop } = machine();
  const clientInfo = { name: 'pipe', version: '1' };
  const input = [
    { id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } },
    { method: 'notifications/initialized' },
    { id: 2, method: 'tools/call', params: { name: 'echo', arguments: { text: 'Hello.' } } },
  ].map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\r\n`);
  const { status, stdout } = await runCli(['mcp', ...commandLine(workshop())], {
    env,
    input: `\ufeff${input.join('junk\n')}`.trimEnd(),
  });
  const answers = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect([status, textOf(answers.at(-1).result)]).toEqual([0, expect.stringContaining('Hello.')]);
});

test('the command stops with a reason when it has nothing to serve, or its one server cannot start', async () => {
  expect(await runCli(['mcp'])).toMatchObject({ status: 2, stderr: expect.stringContaining('nothing to serve') });
  for (const sdk of ['v1', 'modern']) {
    const connecting = machine().stdio({ sdk, args: ['--', 'no-such-program'] });
    await expect(connecting.then(() => 'connected')).rejects.toThrow(sdk === 'v1' ? 'no program `no-such-' : undefined);
  }
});
