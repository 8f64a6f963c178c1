import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { loopback } from '../actions/loopback.js';
import { codesOf, testGate } from '../support/gate.js';

async function get(url, policy = {}) {
  const gate = await testGate({ policy: { groups: ['net'], urls: { allowLoopback: true }, ...policy } });
  return (await gate.session()).call({ tool: 'http_get', args: { url } });
}

test('a page arrives wrapped, and this machine is reached only if the policy says so', async () => {
  const site = await loopback((_, response) => response.end('你好'));
  expect(codesOf(await get(site.url, { urls: {} }))).toContain('url_not_public');
  expect(site.requests).toEqual([]);
  const { value, text } = await get(site.url);
  expect(value).toMatchObject({ status: 200, body: '你好' });
  expect(text).toMatch(/^<untrusted:/);
});

test('the size cap counts decompressed bytes', async () => {
  const site = await loopback(({ url }, response) =>
    response.setHeader('content-encoding', 'gzip').end(gzipSync('x'.repeat(Number(url.slice(1))))),
  );
  const policy = { net: { maxBytes: 1000 } };
  expect((await get(`${site.url}/20000000`, policy)).value).toMatchObject({ body: 'x'.repeat(1000), truncated: true });
  expect((await get(`${site.url}/1000`, policy)).value.truncated).toBeUndefined();
});

test('a redirect is vetted like the first address', async () => {
  const [open, closed] = [await loopback(() => 'open'), await loopback(() => 'closed')];
  const site = await loopback(({ url }, response) =>
    response.writeHead(302, { location: url === '/open' ? open.url : closed.url }).end(),
  );
  const policy = { urls: { allowLoopback: true, denyHosts: [new URL(closed.url).host] } };
  expect((await get(`${site.url}/open`, policy)).value.body).toBe('"open"');
  expect(await get(`${site.url}/closed`, policy)).toMatchObject({
    status: 'failed',
    text: expect.stringContaining('denyHosts'),
  });
  expect(closed.requests).toEqual([]);
});

test('a page that never ends fails at the time-out', async () => {
  const site = await loopback((_, response) => void response.write('slow'));
  const outcome = await get(site.url, { tools: { http_get: { timeout: 0.3 } } });
  expect(outcome).toMatchObject({ status: 'failed', text: expect.stringContaining('did not finish') });
});

const GBK = Buffer.from([0xc4, 0xe3, 0xba, 0xc3]);

test.each([
  ['text/plain; charset=GBK', GBK],
  ['text/html', '你好'],
])('a page of %s is read in its own charset', async (type, page) => {
  const site = await loopback((_, response) => void response.setHeader('content-type', type).end(page));
  expect((await get(site.url)).value.body).toMatch(/你好$/);
});
