// What a call costs in a session that has many requests waiting, or many tools in use.
import assert from 'node:assert/strict';
import { createGate } from '../../dist/index.js';
import { compare, NO_LIMITS, quantile, scratch } from '../measure.mjs';

const input = { type: 'object', properties: { amount: { type: 'integer' } } };
const run = async () => 'Done.';

async function sessionWith(policy, tools, options) {
  const gate = await createGate({ policy: { limits: NO_LIMITS, ...policy }, tools, store: `${scratch()}/gate.db` });
  const session = await gate.session(options);
  await session.turn('Go on.');
  return session;
}

/** Gives a function that files one more request, in a session where `count` wait already. */
async function waiting(count, policy) {
  const session = await sessionWith(policy, { refund: { input, effect: 'write', run } });
  let amount = 0;
  const file = async () => {
    const began = performance.now();
    assert.equal((await session.call({ tool: 'refund', args: { amount: ++amount } })).status, 'pending');
    return (performance.now() - began) * 1000;
  };
  while (amount < count) await file();
  return file;
}

async function using(count, options) {
  const names = Array.from({ length: count }, (_, index) => `tool_${index}`);
  const tools = Object.fromEntries(names.map((name) => [name, { input, effect: 'read', run }]));
  const session = await sessionWith({}, tools, options);
  let calls = 0;
  const call = async () => assert.equal((await session.call({ tool: names[calls++ % count] })).status, 'ok');
  while (calls < 1000) await call();
  return call;
}

export default async function (report) {
  const goal = { within: 1.5 };
  const totals = [{ name: 'daily', tools: ['refund'], sum: 'args.amount', within: '24h', over: 500, risk: 'high' }];
  for (const [note, policy] of [
    ['', {}],
    [', under one running total', { totals }],
  ]) {
    const [many, few] = [await waiting(4950, policy), await waiting(450, policy)];
    const times = [];
    for (let round = 0; round < 100; round++) times.push([await many(), await few()]);
    const [ours, early] = [0, 1].map((side) =>
      quantile(
        times.map((pair) => pair[side]),
        0.5,
      ),
    );
    report({ name: `the 5,000th waiting request${note}`, ours, unit: 'µs', against: ['the 500th', early], goal });
  }
  for (const [note, options] of [
    ['', {}],
    [', and a rate for its token', { credential: 'token' }],
  ]) {
    const { many, few } = await compare({ many: await using(1000, options), few: await using(20, options) });
    report({ name: `a call with 1,000 tools in use${note}`, ours: many, unit: 'µs', against: ['with 20', few], goal });
  }
}
