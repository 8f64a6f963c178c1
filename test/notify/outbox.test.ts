import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { channelStatus } from '../../src/approvals/notify/index.js';
import { composeMessage } from '../../src/approvals/notify/message.js';
import { loopback } from '../actions/loopback.js';
import { tempFolder } from '../support/folders.js';
import { eventually, node, noticeOf } from './support.js';

const secret = `whsec_${Buffer.alloc(32, 'a').toString('base64')}`;
const accepting = () => loopback(() => ({ errcode: 0 }));
const wecom = (server, more = {}) => ({ type: 'wecom', url: `${server.url}/?key=URLKEY`, perMinute: 200, ...more });
const announced = (server) => server.requests.flatMap(({ body }) => body.match(/(?<=approvals\/)\w+/g));
const ids = (count) => Array.from({ length: count }, (_, index) => `ap${index}`);
const sharedStore = () => join(tempFolder(), 'gate.db');

test('nodes that share a store announce each request once, at one rate', async () => {
  const server = await loopback(() => ({}));
  const location = sharedStore();
  const channels = { ops: { type: 'webhook', url: server.url, secret, perMinute: 1200 } };
  const nodes = [await node(channels, { location }), await node(channels, { location })];
  await Promise.all(ids(12).map((approvalId, index) => nodes[index % 2].file({ approvalId })));
  await nodes[0].reaches({ waiting: 0 });
  expect(announced(server).sort()).toEqual(ids(12).sort());
  const gaps = server.requests.slice(1).map(({ at }, index) => at - server.requests[index].at);
  expect(Math.min(...gaps)).toBeGreaterThan(45);
});

test('requests that come faster than the rate share a message', async () => {
  const server = await accepting();
  const { file, reaches } = await node({ ops: wecom(server) });
  await file({ approvalId: 'first' });
  await reaches({ waiting: 0 });
  await Promise.all(ids(150).map((approvalId) => file({ approvalId })));
  await reaches({ waiting: 0 });
  expect(server.requests).toHaveLength(2);
  expect(server.requests[1].body).toMatch(/150 requests need approval.*and \d+ more: https:\/\/console/);
});

test.each([
  ['dingtalk', () => ({ errcode: 130101 })],
  ['slack', (_, response) => response.writeHead(429, { 'retry-after': '60' }).end()],
  ['dingtalk', () => ({ errcode: 90030 })],
  ['slack', (_, response) => response.writeHead(503, { 'retry-after': 'Fri, 01 Jan 2100 00:00:00 GMT' }).end()],
  ['slack', (_, response) => response.writeHead(410).end()],
])('a %s channel that asks for a pause gets it, from every node', async (type, respond) => {
  const server = await loopback(respond);
  const location = sharedStore();
  const channels = { ops: { type, url: server.url, perMinute: 60_000 } };
  const first = await node(channels, { location });
  await first.file();
  await first.reaches({ failing: true });
  const second = await node(channels, { location });
  await second.file({ approvalId: 'ap2' });
  await second.notifier.close();
  expect(server.requests).toHaveLength(1);
});

test('an event that is refused holds up no other', async () => {
  const server = await loopback(({ body }, response) => response.writeHead(body.includes('bad') ? 400 : 200).end());
  const { file, reaches } = await node({ ops: { type: 'webhook', url: server.url, secret } });
  await file({ approvalId: 'bad' });
  await file({ approvalId: 'good' });
  await reaches({ waiting: 1, lastSentAt: expect.any(Number) });
  expect(announced(server)).toContain('good');
});

test('an expired request is counted, not sent', async () => {
  const server = await accepting();
  const { file, reaches } = await node({ ops: wecom(server) });
  await file({ approvalId: 'late', expiresAt: Date.now() - 1 });
  await file({ approvalId: 'fresh' });
  await reaches({ waiting: 0, missed: 1 });
  expect(announced(server)).toEqual(['fresh']);
});

test('items outlast their process, and only a policy with that very channel sends them', async () => {
  const [server, other] = [await accepting(), await accepting()];
  const location = sharedStore();
  await (await node({ ops: wecom(server) }, { location, start: false })).file();
  await (await node({ ops: wecom(other) }, { location })).notifier.close();
  expect([...server.requests, ...other.requests]).toEqual([]);
  await node({ ops: wecom(server) }, { location });
  await eventually(() => expect(announced(server)).toEqual(['ap1']));
});

test("a channel gets only its tenants' requests, and a tenant sees only its own status", async () => {
  const [all, acme] = [await accepting(), await accepting()];
  const { file, store, notifier } = await node({ all: wecom(all), acme: wecom(acme, { tenants: ['acme'] }) });
  await file({ approvalId: 'a' });
  await file({ approvalId: 'g', tenant: 'globex' });
  await notifier.close();
  expect([announced(all), announced(acme)]).toEqual([['a', 'g'], ['a']]);
  expect(await channelStatus(store, 'globex')).toMatchObject([{ name: 'all', tenant: 'globex' }]);
});

test('a channel that hangs holds up no other, and closing gives up on it', async () => {
  const [stuck, fine] = [await loopback(() => {}), await accepting()];
  const { file, store, notifier } = await node({ stuck: wecom(stuck, { perMinute: 1 }), fine: wecom(fine) });
  await file();
  await eventually(() => expect(announced(fine)).toEqual(['ap1']));
  await notifier.close();
  expect((await channelStatus(store))[1]).toMatchObject({ name: 'stuck', error: 'no answer in time', waiting: 1 });
}, 15_000);

test('the store holds no address or secret', async () => {
  const server = await loopback(({ url }) => ({ errcode: 310000, errmsg: url }));
  const folder = tempFolder();
  const channel = wecom(server, { type: 'dingtalk', secret: 'BOTSECRET' });
  const { file, reaches } = await node({ ops: channel }, { location: join(folder, 'gate.db') });
  await file();
  await reaches({ failing: true });
  const stored = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'latin1'));
  expect(stored.join()).toContain('issue_refund');
  expect(stored.join()).not.toMatch(/URLKEY|BOTSECRET|127\.0\.0\.1/);
});

test('any message fits its limit, is well formed and links to the console', () => {
  const words = fc.string({ unit: fc.oneof(fc.constantFrom('<', '@', '\n', '://'), fc.string({ unit: 'binary' })) });
  const notice = fc.record({
    tool: words,
    subject: words,
    args: fc.dictionary(words, words),
    reasons: fc.array(words),
  });
  const property = fc.property(fc.array(notice, { minLength: 1 }), (notices) => {
    const style = { consoleUrl: 'https://console.test', keyword: '关键词', maxBytes: 2048 };
    const message = composeMessage(notices.map(noticeOf), Date.now(), style);
    expect(Buffer.byteLength(message)).toBeLessThanOrEqual(2048);
    expect(message.isWellFormed()).toBe(true);
    expect(message).toContain('https://console.test/#/approvals');
    expect(message.replaceAll('https://console.test', '')).not.toMatch(/[<>@]|:\/\//);
  });
  fc.assert(property);
});
