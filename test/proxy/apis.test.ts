// The makers' own clients, through the proxy, on each API, whole and streamed.
import { describe, expect, test, vi } from 'vitest';
import { UNTRUSTED_NOTICE } from '../../src/index.js';
import { by } from '../support/gate.js';
import { INBOX, LABELS, REFUND, SECRET, startShop, WEATHER, WIPE } from './shop.js';
import { APIS, REAL_KEY } from './support.js';

const WAYS = Object.keys(APIS).flatMap((name) => ['create', 'stream'].map((how) => [name, how]));
const historyIn = ({ body }) => body.messages ?? body.input;

describe.each(WAYS)('%s, %s', (name, how) => {
  const api = APIS[name];
  const start = (steps, more = {}) => startShop(steps, { api, how, ...more });

  test('allowed calls run, and the model reads screened results, in the same bytes after a restart', async () => {
    const shop = await start([{ text: 'Looking.', calls: WEATHER }, INBOX, 'Sunny.']);
    expect(await shop.agent.send('Weather, then mail')).toBe('Sunny.');
    expect(shop.agent.ran).toEqual([WEATHER, INBOX]);
    expect(shop.model.seen[2].results[0]).toMatch(
      /^<untrusted:(\w+)>\n\{"city":"Oslo","degrees":21\}\n<\/untrusted:\1>$/,
    );
    await shop.restart();
    await shop.agent.send('Thanks');

    const { requests } = shop.upstream;
    expect(JSON.stringify(historyIn(requests[3]).slice(0, -2))).toBe(JSON.stringify(historyIn(requests[2])));
    expect(requests[3].text).toContain(UNTRUSTED_NOTICE);
    expect(requests[3].text).not.toContain(SECRET);
    expect(Object.keys(shop.model.seen[0].tools)).toEqual(Object.keys(LABELS).filter((tool) => tool !== 'payroll'));
    expect(JSON.stringify(requests[0].headers)).toContain(REAL_KEY);
    expect(JSON.stringify(requests[0].headers)).not.toContain(shop.token);
    expect(await shop.gate.sessions.list()).toHaveLength(1);
    expect(await shop.logged('call.ok')).toHaveLength(2);
    expect(await shop.logged('content.observed')).toEqual([]);
    expect((await shop.logged('usage.reported')).map(({ tokens }) => tokens)).toEqual([15, 15, 15, 15]);
  });

  test('a refused call never reaches the program, and the model is told why, then and later', async () => {
    const shop = await start([{ text: 'Wiping.', calls: WIPE }, ['payroll', {}], 'I may not.']);
    expect(await shop.agent.send('Wipe it')).toMatch(/^Wiping\.\s*I may not\.$/);
    await shop.agent.send('Why not?');
    expect(shop.agent.ran).toEqual([]);
    expect(shop.model.seen[3].results).toEqual([
      expect.stringContaining('critical'),
      expect.stringContaining('there is no tool'),
    ]);
    expect(historyIn(shop.upstream.requests[3]).slice(0, -2)).toEqual(historyIn(shop.upstream.requests[2]));
    expect(await shop.gate.sessions.list()).toHaveLength(1);
  });

  test('a conversation goes on with its replies after an erasure', async () => {
    const shop = await start([WIPE, 'Not for Ann Lee.']);
    await shop.agent.send('Wipe it');
    expect((await shop.gate.audit.erase({ matching: 'Ann Lee', by: 'operator' })).records).toEqual({
      'door-record': 1,
    });
    await shop.agent.send('Why not?');
    expect(shop.upstream.requests[2].text).toContain('Not for Ann Lee.');
    expect(shop.model.seen[2].results).toEqual([]);
  });

  test('a model that insists is stopped after `retries`', async () => {
    const shop = await start([WIPE, WIPE, WIPE], { policy: { proxy: { retries: 1 } } });
    expect(await shop.agent.send('Wipe it')).toContain('`wipe`: Refused, and not run');
    expect(shop.model.seen).toHaveLength(2);
  });

  test('of parallel calls the program gets those that pass, with checked arguments, once none waits', async () => {
    const shop = await start([[WIPE, ['orders', { year: 2026 }], REFUND]]);
    const sending = shop.agent.send('All three');
    await shop.nextRequest();
    expect(await shop.logged('call.started')).toEqual([]);
    await shop.approve({ args: { amount: 100 } });
    await sending;
    expect(shop.agent.ran).toEqual([
      ['orders', { year: 2026, customer: 'customer-1' }],
      ['refund', { amount: 100 }],
    ]);
    expect(shop.model.seen[1].results).toEqual([
      expect.stringContaining('critical'),
      expect.stringContaining('none'),
      expect.stringMatching(/100[\s\S]*refunded/),
    ]);
    expect(shop.upstream.requests[1].text).not.toContain('customer-1');
  });

  test("a person's no is the model's to read", async () => {
    const shop = await start([REFUND, 'Sorry.']);
    const sending = shop.agent.send('Refund');
    await shop.gate.approvals.reject((await shop.nextRequest()).id, { by, reason: 'too late' });
    expect(await sending).toBe('Sorry.');
    expect(shop.model.told).toContain('too late');
    expect(shop.agent.ran).toEqual([]);
  });

  test("the SDK's retry joins a call that waits over a restart, and it runs once", async () => {
    const shop = await start([{ text: how === 'create' ? 'Refunding.' : undefined, calls: REFUND }], { maxRetries: 5 });
    // A stream that has begun is retried by the program, not by its SDK.
    const sending = shop.agent.send('Refund').catch(() => shop.agent.send(shop.agent.history.pop().content));
    await shop.nextRequest();
    await shop.restart();
    await shop.approve();
    expect(await sending).toBe('Done.');
    expect(shop.agent.ran).toEqual([REFUND]);
    expect(shop.model.seen).toHaveLength(2);
    expect(await shop.gate.approvals.list()).toHaveLength(1);
    expect(await shop.logged('call.ok')).toHaveLength(1);
  });

  test('a reply that ran out of tokens gives no call', async () => {
    const shop = await start([{ text: 'Looking.', calls: WEATHER, cutOff: true }]);
    await shop.agent.send('Weather');
    expect(shop.agent.ran).toEqual([]);
    expect(await shop.logged('call.denied')).toMatchObject([{ reasons: [{ code: 'reply_cut_off' }] }]);
  });

  test("a spent budget stops the model's calls, whatever comes next", async () => {
    const shop = await start(['One.', 'Two.'], { policy: { limits: { run: { tokens: 20 } } }, maxRetries: 2 });
    await shop.agent.send('One');
    await shop.agent.send('Two');
    await expect(shop.agent.send('Three')).rejects.toMatchObject({
      status: 429,
      message: expect.stringContaining('limits.run.tokens'),
    });
    await expect(shop.agent.send('Four')).rejects.toMatchObject({ status: 429 });
    expect(shop.model.seen).toHaveLength(2);
  });

  if (how !== 'stream') return;

  test('a stream that breaks off is an error, and gives no call', async () => {
    const shop = await start([{ text: 'Looking.', calls: WEATHER, broken: true }]);
    await expect(shop.agent.send('Weather')).rejects.toThrow('stream ended before the reply did');
    expect(await shop.logged('call.started')).toEqual([]);
  });

  test('text streams at once, and a call only when the reply is whole', async () => {
    let resume: () => void;
    const shop = await start([
      { text: 'Looking.', calls: WEATHER, pause: new Promise((resolve) => (resume = resolve)) },
    ]);
    let received = '';
    shop.agent.history.push({ role: 'user', content: 'Weather' });
    const agent = Object.assign(shop.newAgent({ how: 'create' }), { history: shop.agent.history });
    const reading = agent.ask({ stream: true }).then(async (stream) => {
      for await (const event of stream) received += JSON.stringify(event);
    });
    await vi.waitFor(() => expect(received).toContain('ing.'), 10_000);
    expect(received).not.toContain('call_1_0');
    resume();
    await reading;
    expect(received).toContain('Oslo');
  });
});
