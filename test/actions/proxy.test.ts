import { expect, test } from 'vitest';
import { retryAfterMs } from '../../src/base/retry-after.js';
import { useProxy } from '../support/proxy.js';
import { loopback } from './loopback.js';
import { action, errorOf } from './support.js';

test('a write over plain http is forwarded', async () => {
  const server = await loopback(() => ({ done: true }));
  const proxy = await useProxy(Number(new URL(server.url).port));
  expect(await action({ effect: 'write', http: { url: 'http://billing.test/refunds' } }).run()).toEqual({ done: true });
  expect([proxy.asked, server.requests[0].headers.host]).toEqual([
    ['POST http://billing.test/refunds'],
    'billing.test',
  ]);
});

test('a write whose tunnel is refused was not sent', async () => {
  const proxy = await useProxy(undefined, 'me:p%40ss@');
  const error = await errorOf(action({ effect: 'write', http: { url: 'https://billing.test/refunds' } }).run());
  expect(String(error)).toMatch(/^Error: .*proxy_refused.*nothing was sent/);
  expect([proxy.asked, proxy.authorizations]).toEqual([['CONNECT billing.test:443'], [`Basic ${btoa('me:p@ss')}`]]);
});

test('TLS starts inside the tunnel, and a write that fails there was not sent', async () => {
  const plain = await loopback(() => ({}));
  await useProxy(Number(new URL(plain.url).port));
  const error = await errorOf(action({ effect: 'write', http: { url: 'https://billing.test/refunds' } }).run());
  expect(String(error)).toMatch(/^Error: .*(SSL|EPROTO).*nothing was sent/);
  expect(plain.requests).toEqual([]);
});

test('a read is not retried before the date in Retry-After', async () => {
  const later = new Date(Date.now() + 60_000).toUTCString();
  const server = await loopback((_, response) => response.writeHead(503, { 'retry-after': later }).end());
  await errorOf(action({ effect: 'read', http: { url: server.url } }).run());
  expect(server.requests).toHaveLength(1);
  expect(['2', 'Sun, 06 Nov 1994 08:49:37 GMT', 'soon', undefined].map(retryAfterMs)).toEqual([
    2000,
    0,
    undefined,
    undefined,
  ]);
});
