import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { createSafeDispatcher } from '../../src/kinds/url/dispatcher.js';
import { useProxy } from '../support/proxy.js';

const PUBLIC = '93.184.216.34';

/** Whatever address is vetted, the dialer only ever connects to this test's own server. */
async function setUp(answers, settings = {}) {
  const server = createServer((request, response) => {
    const location = new URL(request.url, 'http://x').searchParams.get('to');
    response.writeHead(location ? 302 : 200, { connection: 'close', ...(location && { location }) });
    response.end(request.headers.host);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  const dialled = [];
  const dispatcher = await createSafeDispatcher({
    resolve: async (name) => answers(name),
    async dial(addresses) {
      dialled.push(...addresses);
      const socket = connect(port, '127.0.0.1');
      await once(socket, 'connect');
      return socket;
    },
    ...settings,
  });
  onTestFinished(async () => {
    await dispatcher.destroy();
    server.close();
  });
  const get = (url) =>
    fetch(url, { dispatcher }).then(
      (response) => response.text(),
      (error) => error.cause,
    );
  return { get, dialled, port };
}

test('a name that is rebound is refused, and only the vetted answer is dialled', async () => {
  const answers = [[PUBLIC], ['10.0.0.1']];
  const { get, dialled } = await setUp(() => answers.shift());
  expect(await get('http://shop.example/')).toBe('shop.example');
  expect(await get('http://shop.example/')).toMatchObject({ code: 'url_not_public' });
  expect(dialled).toEqual([PUBLIC]);
});

test.each([[[PUBLIC, '127.0.0.1']], [['::ffff:10.0.0.1']], [['fe80::1%eth0']], [['inner.example']], [[]]])(
  'the answers %j are refused',
  async (answers) => {
    const { get, dialled } = await setUp(() => answers);
    expect((await get('http://shop.example/')).code).toMatch(/^url_/);
    expect(dialled).toEqual([]);
  },
);

test.each([
  ['http://10.0.0.1/', 'url_not_public'],
  ['http://[::1]/', 'url_not_public'],
  ['http://inner.example/', 'url_not_public'],
  ['http://denied.example/', 'url_denied_host'],
])('a redirect to %s is refused', async (target, code) => {
  const answers = (name) => [name === 'inner.example' ? '192.168.0.1' : PUBLIC];
  const { get, dialled } = await setUp(answers, { denyHosts: ['denied.example'] });
  expect(await get(`http://shop.example/?to=${target}`)).toMatchObject({ code });
  expect(dialled).toEqual([PUBLIC]);
  expect(await get('http://shop.example/?to=http://other.example/')).toBe('other.example');
});

test('the refusal of a fake-IP answer names the setting that lifts it', async () => {
  const refusing = await setUp(() => ['198.18.0.7']);
  expect((await refusing.get('http://shop.example/')).message).toContain('`198.18.0.0/15` to `urls.allowRanges`');
  const allowing = await setUp(() => ['198.18.0.7'], { allowRanges: ['198.18.0.0/15'] });
  expect(await allowing.get('http://shop.example/')).toBe('shop.example');
});

test('a listed private host may resolve to a private address, but not to this machine', async () => {
  const answers = (name) => [name === 'wiki.internal' ? '10.0.0.1' : '127.0.0.1'];
  const { get } = await setUp(answers, { privateHosts: ['*.internal'] });
  expect(await get('http://wiki.internal/')).toBe('wiki.internal');
  expect(await get('http://other.internal/')).toMatchObject({ code: 'url_not_public' });
});

test('the default dialer connects to the answer, and starts TLS for https', async () => {
  const { get, port } = await setUp(() => ['127.0.0.1'], { allowLoopback: true, dial: undefined });
  expect(await get(`http://shop.example:${port}/`)).toBe(`shop.example:${port}`);
  expect((await get(`https://shop.example:${port}/`)).code).toMatch(/SSL/);
});

test('a proxy is asked for the vetted address, and never for a private or loopback one', async () => {
  const answers = { 'shop.example': [PUBLIC], 'inner.example': ['10.0.0.1'], 'here.example': ['127.0.0.1'] };
  const { get, dialled, port } = await setUp((name) => answers[name], { allowLoopback: true });
  const proxy = await useProxy(port);
  expect(await get('http://shop.example/?to=http://inner.example/')).toMatchObject({ code: 'url_not_public' });
  expect([await get('http://shop.example/'), await get('http://here.example/')]).toEqual([
    'shop.example',
    'here.example',
  ]);
  expect([proxy.asked, dialled]).toEqual([Array(2).fill(`CONNECT ${PUBLIC}:80`), ['127.0.0.1']]);
});

test('a name that only the proxy can resolve needs `proxyResolves`, under which URLs are still judged', async () => {
  const unknown = () => Promise.reject(new Error('ENOTFOUND'));
  const [strict, trusting] = [await setUp(unknown), await setUp(unknown, { proxyResolves: true })];
  const proxy = await useProxy(trusting.port);
  expect((await strict.get('http://shop.example/')).message).toContain('`net.proxyResolves`');
  expect(await trusting.get('http://shop.example/')).toBe('shop.example');
  expect(await trusting.get('http://10.0.0.1/')).toMatchObject({ code: 'url_not_public' });
  expect(proxy.asked).toEqual(['CONNECT shop.example:80']);
});
