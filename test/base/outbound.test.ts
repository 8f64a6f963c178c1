import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { outboundFetch } from '../../src/base/outbound.js';
import { proxyFor } from '../../src/base/proxy.js';
import { useProxy } from '../support/proxy.js';

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['', 'https://api.corp.test', true],
  ['', 'https://localhost:8443', false],
  ['', 'https://[::1]', false],
  ['a.test, *', 'https://api.corp.test', false],
  ['corp.test', 'https://api.corp.test', false],
  ['.CORP.test', 'https://corp.test', false],
  ['*.corp.test', 'https://api.corp.test', false],
  ['corp.test', 'https://notcorp.test', true],
  ['corp.test:443', 'https://corp.test', false],
  ['corp.test:8443', 'https://corp.test', true],
  ['10.0.0.0/8', 'https://10.2.3.4', false],
  ['10.0.0.0/8,10.0.0.0/99,11.0.0.0/', 'https://11.2.3.4', true],
  ['fd00::/8', 'https://[fd00::1]', false],
  ['[fd00::1]:443', 'https://[fd00::1]', false],
])('with NO_PROXY=%s, %s has a proxy: %s', (exceptions, url, expected) => {
  vi.stubEnv('https_proxy', 'proxy.test:3128');
  vi.stubEnv('NO_PROXY', exceptions);
  expect(proxyFor(new URL(url))?.href).toBe(expected ? 'http://proxy.test:3128/' : undefined);
});

test('each scheme has its own variable, and a bad one is named without its password', () => {
  vi.stubEnv('HTTPS_PROXY', 'ftp://me:hunter2@proxy.test');
  expect(proxyFor(new URL('http://corp.test'))).toBeUndefined();
  expect(() => proxyFor(new URL('https://corp.test'))).toThrow(/^`HTTPS_PROXY` is not an http(?!.*hunter2)/);
});

test('plain http is forwarded with the credentials, and loopback goes direct', async () => {
  const server = createServer((request, reply) => request.pipe(reply.setHeader('x-host', request.headers.host)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { port } = server.address();
  const proxy = await useProxy(port, 'me:p%40ss@');
  const reply = await outboundFetch('http://corp.test/a?b', { method: 'POST', body: 'hello' });
  expect([await reply.text(), reply.headers.get('x-host')]).toEqual(['hello', 'corp.test']);
  expect((await outboundFetch(`http://127.0.0.1:${port}/`)).status).toBe(200);
  expect(proxy.asked).toEqual(['POST http://corp.test/a?b']);
  expect(proxy.authorizations).toEqual([`Basic ${btoa('me:p@ss')}`]);
});

test('https asks for a tunnel, and a refusal fails the request', async () => {
  const proxy = await useProxy();
  await expect(outboundFetch('https://corp.test/secret')).rejects.toThrow();
  expect(proxy.asked).toEqual(['CONNECT corp.test:443']);
});
