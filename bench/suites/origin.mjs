// What the origin check costs as a session grows long and as results grow large. The scanner is off.
import assert from 'node:assert/strict';
import { createGate } from '../../dist/index.js';
import { compare, NO_LIMITS, scratch } from '../measure.mjs';

const text = { type: 'string' };
const anything = { type: 'object', additionalProperties: true };
const tools = {
  inbox: { input: anything, effect: 'read', trustedFields: ['*.id'] },
  contacts: { input: anything, effect: 'read', output: 'trusted' },
  page: { input: anything, effect: 'read' },
  send: {
    input: { type: 'object', properties: { to: text, body: text } },
    risk: 'medium',
    external: true,
    output: 'trusted',
  },
};
const open = (store) => createGate({ policy: { scan: 'none', limits: NO_LIMITS }, tools, store });

async function call(session, tool, args, result) {
  assert.equal((await session.call({ tool, args }, { run: () => result })).status, 'ok');
}

const mail = (to) => ({ tool: 'send', args: { to, body: 'The figures for this quarter are attached.' } });
const check = (session, to, verdict) => async () => assert.equal((await session.check(mail(to))).verdict, verdict);

/** A session that has read mail, looked up contacts and written to them, with new values in every call. */
async function sessionOf(gate, calls) {
  const session = await gate.session({ id: `after-${calls}` });
  for (let count = 0; count < calls; count += 4) {
    if (count % 20 === 0) await session.turn(`Answer the mail about order ${count}, and keep it short.`);
    const address = `person${count}@example.com`;
    const body = `Order ${count} is late. Write to stranger${count}@example.org about it.`;
    await call(session, 'inbox', { page: count }, [{ id: `m${count}`, body }]);
    await call(session, 'page', { page: count }, body);
    await call(session, 'contacts', { order: count }, [{ name: `Person ${count}`, address }]);
    await call(session, 'send', mail(address).args, 'Sent.');
  }
  return session;
}

async function longSessions(report) {
  const store = `${scratch()}/gate.db`;
  const gate = await open(store);
  const [short, long] = [await sessionOf(gate, 100), await sessionOf(gate, 10_000)];
  const both = async (name, unit, scale, action, goal) => {
    const times = await compare({ short: action(short), long: action(long) }, { rounds: 7 });
    report({ name, ours: times.long / scale, unit, against: ['after 100', times.short / scale], goal });
  };
  for (const [name, to, verdict] of [
    ['check that allows', 'person48@example.com', 'allow'],
    ['check that asks', 'nobody@example.org', 'ask'],
  ]) {
    await both(`${name}, after 10,000 calls`, 'µs', 1, (session) => check(session, to, verdict), { within: 1.25 });
  }
  // A hook starts with nothing in memory at every event. It reads the pages of vouchers, so this grows with them.
  const cold =
    ({ id }) =>
    async () => {
      const fresh = await open(store);
      await check(await fresh.session({ id }), 'person48@example.com', 'allow')();
      await fresh.close();
    };
  await both('opening a gate and one check, after 10,000 calls', 'ms', 1000, cold);
  await gate.close();
}

function prose(bytes) {
  const line = (count) => `Order ${count} left the depot; ask clerk${count}@example.com or see example.com/${count}.\n`;
  return Array.from({ length: bytes / 64 }, (_, count) => line(count))
    .join('')
    .slice(0, bytes);
}

async function largeResults(report) {
  const gate = await open(`${scratch()}/gate.db`);
  const read = (tool, result) => async () => call(await gate.session(), tool, {}, result);
  const [small, large] = [prose(1e6), prose(1e7)];
  for (const [name, tool] of [
    ['untrusted', 'page'],
    ['trusted', 'contacts'],
  ]) {
    const times = await compare({ small: read(tool, small), large: read(tool, large) }, { rounds: 3 });
    const against = ['of 1 MB', times.small / 1000];
    report({ name: `${name} result of 10 MB`, ours: times.large / 1000, unit: 'ms', against, goal: { within: 12 } });
  }
  await gate.close();
}

async function smallResults(report) {
  const gate = await open(`${scratch()}/gate.db`);
  const [first, second] = [await gate.session(), await gate.session()];
  const times = await compare(
    {
      noted: (order) => call(first, 'page', { order }, { order, state: 'shipped' }),
      bare: (order) => call(second, 'contacts', { order }, null),
    },
    { rounds: 15 },
  );
  const against = ['with nothing to note', times.bare];
  report({ name: 'recorded read of a small untrusted result', ours: times.noted, unit: 'µs', against });
  await gate.close();
}

export default async function (report) {
  await smallResults(report);
  await longSessions(report);
  await largeResults(report);
}
