import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { useProxy } from '../support/proxy.js';
import { startAuthority } from './fixtures/authority.mjs';
import { CLI, connectTo, eventually, jsonOf, machine, remote, statusOf } from './support.js';

async function guardedServer(workshop) {
  const authority = await startAuthority((await remote(workshop())).url);
  onTestFinished(authority.close);
  return authority;
}

test("a server gets its own headers, and nothing of the client's", async () => {
  const { http, workshop } = machine();
  const { url } = await remote(workshop('both'));
  const service = await http({ servers: { shop: { url, headers: { 'x-team': 'blue' } } } });
  for (const sdk of ['legacy', 'modern']) {
    const { call } = await connectTo(service.url, { authorization: 'Bearer mine', cookie: 'a=b' }, { sdk });
    const { sent } = jsonOf(await call('whoami'));
    expect([sent['x-team'], sent.authorization, sent.cookie]).toEqual(['blue', undefined, undefined]);
  }
});

test('`gatelatch sign-in` lets a running gateway in, which then refreshes its token', async () => {
  const { stdio, workshop, env, policyFile } = machine();
  const { url, grants, expireTokens } = await guardedServer(workshop);
  const policy = { servers: { shop: { url } } };
  const { names, call, stderr } = await stdio({ policy });
  expect(await names()).toEqual([]);
  expect(stderr()).toContain(`run \`gatelatch sign-in ${url}\``);

  const signIn = spawn(process.execPath, [CLI, 'sign-in', 'shop', '--policy', policyFile(policy)], { env });
  onTestFinished(() => void signIn.kill());
  const exited = once(signIn, 'exit');
  const address = new URL(/http:\S+/.exec((await once(signIn.stdout, 'data'))[0])[0]);
  const forged = await fetch(`${address.searchParams.get('redirect_uri')}?code=forged&state=guess`);
  expect([forged.status, (await fetch(address)).status, (await exited)[0]]).toEqual([404, 200, 0]);
  const saved = join(env.GATELATCH_HOME, 'oauth');
  expect(readdirSync(saved).map((file) => statSync(join(saved, file)).mode & 0o777)).toEqual([0o600]);

  await eventually(async () => expect(await names()).toContain('echo'));
  expireTokens();
  const answers = await Promise.all([1, 2, 3].map((n) => call('echo', { text: `Call ${n}.` })));
  expect(answers.map(statusOf)).toEqual(['ok', 'ok', 'ok']);
  expect(grants).toEqual(['authorization_code', 'refresh_token']);
});

test('client credentials need no sign-in, and wrong ones offer nothing', async () => {
  const { http, workshop } = machine();
  const { url } = await guardedServer(workshop);
  const namesWith = async (clientSecret, issuer = new URL(url).origin) => {
    const oauth = { grant: 'client_credentials', clientId: 'robot', clientSecret, issuer };
    return (await (await http({ servers: { shop: { url, oauth } } })).connect()).names();
  };
  expect(await namesWith('open-sesame')).toContain('echo');
  expect(await namesWith('open-barley')).toEqual([]);
  expect(await namesWith('open-sesame', `${url}/another`)).toEqual([]);
});

test('a write that lacks a scope fails, and the next sign-in asks for that scope too', async () => {
  const { stdio, workshop, env, policyFile, journal, gate } = machine();
  const { url, asked } = await guardedServer(workshop);
  const policy = { servers: { shop: { url, oauth: { scope: 'mail:read' } } }, tools: { send: { risk: 'low' } } };
  const signIn = async () => {
    const child = spawn(process.execPath, [CLI, 'sign-in', 'shop', '--policy', policyFile(policy)], { env });
    onTestFinished(() => void child.kill());
    const exited = once(child, 'exit');
    await fetch(/http:\S+/.exec((await once(child.stdout, 'data'))[0])[0]);
    await exited;
  };
  await signIn();
  const { call, stderr } = await stdio({ policy });
  expect(statusOf(await call('send', { to: 'ann' }))).toBe('failed');
  expect(await (await gate()).uncertain.list()).toEqual([]);
  expect(stderr()).toContain('needs the scope `mail:send`: run `gatelatch sign-in');

  await signIn();
  expect([...asked.values()]).toEqual(['mail:read', 'mail:read mail:send']);
  expect(statusOf(await call('send', { to: 'ann' }))).toBe('ok');
  expect(journal()).toEqual(['send ann']);
});

test('a remote server is reached through the proxy, and a local one is told of it', async () => {
  const { http, workshop } = machine();
  const { port } = await remote(workshop());
  // The fixture answers only to a loopback name, so it refuses what the proxy hands on.
  const proxy = await useProxy(port);
  const servers = { far: { url: 'http://shop.example/mcp', protocol: 'legacy' }, near: workshop() };
  const { call } = await (await http({ servers })).connect();
  expect(proxy.asked).toContain('POST http://shop.example/mcp');
  expect(jsonOf(await call('near__whoami')).variables).toContain('HTTPS_PROXY');
});
