// Two nodes on one PostgreSQL database, where a transaction may run again and neither node's memory is the other's.
import { describe, expect, onTestFinished, test } from 'vitest';
import { serveGate } from '../../src/index.js';
import { usePostgres } from '../store/backends.js';
import { testGate } from '../support/gate.js';
import { hasPostgres } from '../support/postgres.js';
import { INBOX, mailsUnasked, REFUND, SECRET, startShop, WIPE } from './shop.js';

describe.runIf(hasPostgres)('on two nodes', () => {
  const postgres = usePostgres();

  /** The requests of its agents go to each node in turn. */
  async function startFleet(steps) {
    const store = await postgres.create();
    const origins = [];
    let sent = 0;
    const balanced = (url, init) => fetch(origins[sent++ % 2] + new URL(url).pathname, init);
    const shop = await startShop(steps, { store, fetch: balanced });
    const other = await testGate({ store, home: shop.gate.home, policy: shop.gate.policy.document });
    const server = await serveGate(other, { port: 0, logLevel: 'silent' });
    onTestFinished(() => server.close());
    origins.push(shop.server.url, server.url);
    return shop;
  }

  test('a conversation keeps its session, its bytes and its exposure', async () => {
    const shop = await startFleet([WIPE, 'I may not.']);
    await shop.agent.send('Wipe it');
    expect(await mailsUnasked(shop, shop.agent, 'Mail someone')).toBe(true);
    shop.model.steps.push(INBOX);
    await shop.agent.send('Read the mail');
    expect(await mailsUnasked(shop, shop.agent)).toBe(false);

    const sent = shop.upstream.requests.map(({ body }) => JSON.stringify(body.messages).slice(0, -1));
    expect(sent.filter((text, index) => !text.startsWith(sent[index - 1] ?? ''))).toEqual([]);
    expect(sent.at(-1)).not.toContain(SECRET);
    expect(await shop.gate.sessions.list()).toHaveLength(1);
    expect(await shop.logged('content.observed')).toEqual([]);
  });

  test('a retry on the other node joins the call that waits, and it runs once', async () => {
    const shop = await startFleet([REFUND]);
    const lost = shop.agent.send('Refund').catch((error) => error.status);
    await shop.nextRequest();
    await shop.restart();
    expect(await lost).toBe(503);
    const retry = shop.newAgent();
    await Promise.all([retry.send('Refund'), shop.approve()]);
    expect([retry.ran, shop.model.seen.length]).toEqual([[REFUND], 2]);
    expect(await shop.logged('call.ok')).toHaveLength(1);
  });

  test('of two requests from one reply, only one goes on in its session', async () => {
    const shop = await startFleet(['Hello.']);
    await shop.agent.send('Hello');
    const fork = Object.assign(shop.newAgent(), { history: [...shop.agent.history] });
    await Promise.all([shop.agent.send('Left'), fork.send('Right')]);
    expect(await shop.gate.sessions.list()).toHaveLength(2);
  });
});
