// Running totals, facts, quorums, corrections, sources and observe mode, as what they look through grows.
import assert from 'node:assert/strict';
import { cli, FLAT, growth, LINEAR, openGate } from '../growth.mjs';
import { inFlight } from '../measure.mjs';

const input = { type: 'object', properties: { order: { type: 'integer' }, amount: { type: 'number' } } };
const refund = { input, risk: 'low', output: 'trusted', run: () => 'Refunded.' };
let orders = 0;
const refundOf = (amount) => ({ tool: 'refund', args: { order: ++orders, amount } });

/** One session by the library and one by HTTP. Each takes a proposal and the status that it must get. */
async function callers({ gate, as }) {
  const [session, agent] = [await gate.session(), await as('agent', 'agent')];
  const { id } = await agent('/v1/sessions', {});
  const expecting =
    (call) =>
    async (proposal, status = 'ok') => {
      const outcome = await call(proposal);
      assert.equal(outcome.status, status, outcome.text);
      return outcome;
    };
  return { library: expecting(session.call), HTTP: expecting((body) => agent(`/v1/sessions/${id}/calls`, body)) };
}

const byDoor = (name, doors, action) =>
  Object.fromEntries(Object.entries(doors).map(([door, call]) => [`${name} (${door})`, () => action(call)]));

const total = { tools: ['refund'], sum: 'args.amount', within: '24h', over: 1e12, risk: 'high' };
const TOTALS = {
  totals: [
    { name: 'all', ...total },
    { name: 'per-order', per: 'args.order', ...total },
  ],
  rules: [{ name: 'large', when: 'args.amount > 100', risk: 'high' }],
};

const totalsAfter = (amount, status) => async (size) => {
  const doors = await callers(await openGate(TOTALS, { refund }));
  await inFlight(16, size, () => doors.library(refundOf(amount), status));
  return byDoor('a write under two totals', doors, (call) => call(refundOf(1)));
};

async function facts(size) {
  const lines = Array.from({ length: size }, (_, index) => ({ item: `Part ${index}`, price: index }));
  const policy = {
    tools: { refund: { facts: { order: { tool: 'get_order', args: { order: 'args.order' } } } } },
    rules: [{ name: 'over', tools: ['refund'], when: 'args.amount > facts.order.total', risk: 'critical' }],
  };
  const tools = { refund, get_order: { input, effect: 'read', run: () => ({ total: 50, lines }) } };
  return byDoor('a write with a fact', await callers(await openGate(policy, tools)), (call) => call(refundOf(1)));
}

async function answers(size) {
  const world = await openGate({ tools: { refund: { risk: 'high', quorum: 2 } } }, { refund });
  const { gate, home, as } = world;
  const { library } = await callers(world);
  const ask = async () => (await library(refundOf(500), 'pending')).approvalId;
  await inFlight(16, size, ask);
  const clients = { ann: await as('ann', 'approver'), bo: await as('bo', 'approver') };
  const doors = {
    library: (id, subject, more) => gate.approvals.approve(id, { by: { subject }, ...more }),
    HTTP: (id, subject, more) => clients[subject](`/v1/approvals/${id}/approve`, { ...more }),
  };
  return {
    ...byDoor('a request and its quorum of two', doors, async (approve) => {
      const id = await ask();
      await approve(id, 'ann');
      assert.equal((await approve(id, 'bo')).status, 'approved');
    }),
    ...byDoor('a request and its correction', doors, async (approve) => {
      const id = await ask();
      assert.notEqual((await approve(id, 'ann', { args: refundOf(5).args })).id, id);
    }),
    'a request and its correction (CLI)': async () =>
      cli(home, 'approve', await ask(), '--args', JSON.stringify(refundOf(5).args)),
  };
}

const invite = { input: { type: 'object', properties: { channel: { type: 'string' } } }, run: () => 'Invited.' };

async function sources(size) {
  const channels = Array.from({ length: size }, (_, index) => ({ name: `team-${index}`, topic: `Plans of ${index}` }));
  const tools = {
    channels: { effect: 'read', run: () => channels },
    invite: { ...invite, risk: 'medium', output: 'trusted', args: { channel: { sources: ['channels.*.name'] } } },
  };
  const doors = await callers(await openGate({}, tools));
  return byDoor('a list, and a write that it vouches for', doors, async (call) => {
    await call({ tool: 'channels', args: {} });
    await call({ tool: 'invite', args: { channel: 'team-7' } });
  });
}

async function observed(size) {
  const doors = await callers(await openGate({ mode: 'observe', rules: TOTALS.rules }, { refund }));
  await inFlight(16, size, () => doors.library(refundOf(500)));
  return byDoor('an observed write', doors, (call) => call(refundOf(500)));
}

export default async function (report) {
  await growth(report, { size: 300, of: 'orders refunded', within: FLAT }, totalsAfter(1, 'ok'));
  await growth(report, { size: 100, of: 'requests waiting', within: FLAT }, totalsAfter(500, 'pending'));
  await growth(report, { size: 20, of: 'lines in it', within: LINEAR }, facts);
  await growth(report, { size: 100, of: 'requests waiting', within: FLAT }, answers);
  await growth(report, { size: 50, of: 'rows', within: LINEAR }, sources);
  await growth(report, { size: 300, of: 'before it', within: FLAT }, observed);
}
