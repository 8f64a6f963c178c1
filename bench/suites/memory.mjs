// The heap after a fifth of the work, and after all of it.
import assert from 'node:assert/strict';
import { createGate } from '../../dist/index.js';
import { inFlight, NO_LIMITS, scratch } from '../measure.mjs';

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
    await inFlight(64, total * 0.2, action);
    const early = heapMegabytes();
    await inFlight(64, total * 0.8, (count) => action(total + count));
    report({
      name,
      ours: heapMegabytes(),
      unit: 'MB',
      against: ['after a fifth of them', early],
      goal: { within: 1.25 },
    });
  };

  const one = await gate.session();
  await growth('heap after a million calls', 1_000_000, (order) => call(one, order));
  await growth('heap after 100,000 sessions', 100_000, async (order) => {
    const session = await gate.session();
    await session.turn(`Tell customer-${order} where the order is.`);
    await call(session, order);
    assert.equal((await session.check({ tool: 'notify', args: { to: `customer-${order}` } })).verdict, 'allow');
  });
  report({ name: 'resident memory at the end', ours: process.memoryUsage.rss() / 2 ** 20, unit: 'MB' });
  await gate.close();
}
