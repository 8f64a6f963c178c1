// The largest heap over a fifth of the work, and over all of it. Caches empty in steps, so one sample would say little.
import assert from 'node:assert/strict';
import { createGate } from '../../dist/index.js';
import { inFlight, NO_LIMITS, scratch } from '../measure.mjs';

const SAMPLES = 100;

function heapMegabytes() {
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 2 ** 20;
}

export default async function (report) {
  const tools = {
    lookup: { effect: 'read', run: ({ order }) => `Order ${order} has shipped.` },
    notify: { risk: 'medium', run: () => {} },
  };
  const gate = await createGate({ policy: { limits: NO_LIMITS }, tools, store: `${scratch()}/gate.db` });
  const call = async (session, order) =>
    assert.equal((await session.call({ tool: 'lookup', args: { order } })).status, 'ok');
  const growth = async (name, total, action) => {
    const heaps = [];
    for (let done = 0; done < total; done += total / SAMPLES) {
      await inFlight(64, total / SAMPLES, (count) => action(done + count));
      heaps.push(heapMegabytes());
    }
    report({
      name,
      ours: Math.max(...heaps),
      unit: 'MB',
      against: ['over the first fifth', Math.max(...heaps.slice(0, SAMPLES / 5))],
      goal: { within: 1.25 },
    });
  };

  const one = await gate.session();
  await growth('largest heap over a million calls', 1_000_000, (order) => call(one, order));
  await growth('largest heap over 100,000 sessions', 100_000, async (order) => {
    const session = await gate.session();
    await session.turn(`Tell customer-${order} where the order is.`);
    await call(session, order);
    assert.equal((await session.check({ tool: 'notify', args: { to: `customer-${order}` } })).verdict, 'allow');
  });
  report({ name: 'resident memory at the end', ours: process.memoryUsage.rss() / 2 ** 20, unit: 'MB' });
  await gate.close();
}
