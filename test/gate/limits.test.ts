import { expect, test } from 'vitest';
import { by, codesOf, testGate } from '../support/gate.js';
import { desk, LOOKUP, movableClock, refundOf } from './desk.js';

async function statuses(session, times, proposal = LOOKUP) {
  const all = [];
  for (let count = 0; count < times; count++) all.push((await session.call(proposal)).status);
  return all;
}
const passing = async (...args) => (await statuses(...args)).filter((status) => status === 'ok').length;

test('rates hold per tool and in total, and say when to retry', async () => {
  const pass = movableClock();
  const { session } = await desk({ refund: { risk: 'low' }, policy: { limits: { rate: { perTool: 2, total: 3 } } } });
  expect(await passing(session, 3)).toBe(2);
  pass(20);
  expect(await passing(session, 2, refundOf(1))).toBe(1);
  const refused = await session.call(LOOKUP);
  expect([codesOf(refused), refused.retryAfter]).toEqual([['rate_limited'], 40]);
  pass(39);
  expect(await passing(session, 1)).toBe(0);
  pass(1);
  expect(await passing(session, 3)).toBe(2);
});

test.each(['rate', 'tokenRate'])('with many tools in use, `%s` holds for each of them', async (setting) => {
  const pass = movableClock();
  const names = Array.from({ length: 20 }, (_, index) => `tool_${index}`);
  const tools = Object.fromEntries(names.map((name) => [name, { effect: 'read', run: () => 'Done.' }]));
  const limits = { rate: { perTool: 99 }, [setting]: { perTool: 2 } };
  const session = await (await testGate({ policy: { limits }, tools })).session({ credential: 'a' });
  const round = async (order) => {
    const outcomes = [];
    for (const tool of order) outcomes.push(await session.call({ tool }));
    return [...new Set(outcomes.map(({ status, retryAfter }) => retryAfter ?? status))];
  };
  expect(await round(names)).toEqual(['ok']);
  pass(10);
  expect(await round(names.toReversed())).toEqual(['ok']);
  expect(await round(names)).toEqual([50]);
  expect((await session.limits()).rate.used).toBe(40);
  pass(50);
  expect(await round(names)).toEqual(['ok']);
});

test('new sessions do not escape the rate of their credential', async () => {
  const { gate } = await desk({ policy: { limits: { rate: { total: 2 } } } });
  const fresh = async (credential) => passing(await gate.session({ credential }), 1);
  expect([await fresh('a'), await fresh('a'), await fresh('a'), await fresh('b')]).toEqual([1, 1, 0, 1]);
});

test('0 means the default, and an agent may have its own', async () => {
  const policy = {
    limits: { turn: { calls: 0 }, rate: { perTool: 99 } },
    agents: { plain: {}, tight: { limits: { turn: { calls: 2 } } } },
  };
  const { gate, session } = await desk({ policy, session: { agent: 'plain' } });
  const tight = await gate.session({ agent: 'tight' });
  for (const each of [session, tight]) await each.turn('go');
  expect([await passing(session, 25), await passing(tight, 25)]).toEqual([20, 2]);
});

test('with 1 unit left, 5 parallel calls admit 1', async () => {
  const { session, runs } = await desk({ policy: { limits: { turn: { calls: 3 } } } });
  await session.turn('go');
  await statuses(session, 2);
  const outcomes = await Promise.all(Array.from({ length: 5 }, () => session.call(LOOKUP)));
  expect(outcomes.filter(({ status }) => status === 'ok')).toHaveLength(1);
  expect(runs.lookup).toHaveLength(3);
});

test('a turn budget renews with the turn, a run budget does not, and a person can extend either', async () => {
  const { gate, session } = await desk({ policy: { limits: { turn: { tokens: 100 }, run: { tokens: 150 } } } });
  await session.turn('one', { id: 't1' });
  await session.usage({ tokens: 99, id: 'u1' });
  await session.usage({ tokens: 99, id: 'u1' });
  expect(await passing(session, 1)).toBe(1);
  await session.usage({ tokens: 1 });
  await session.turn('one', { id: 't1' });
  expect((await session.call(LOOKUP)).text).toContain('limits.turn.tokens');
  await gate.sessions.extend(session.id, { by, turn: { tokens: 10 } });
  expect(await passing(session, 1)).toBe(1);

  await session.turn('two');
  await session.usage({ tokens: 50 });
  await session.turn('three');
  expect((await session.call(LOOKUP)).text).toContain('limits.run.tokens');
  await gate.sessions.extend(session.id, { by, run: { tokens: 10 } });
  expect(await passing(session, 1)).toBe(1);
  expect((await session.limits()).run.tokens).toEqual({ used: 150, limit: 160 });
  await expect(session.usage({ tokens: -1 })).rejects.toMatchObject({ code: 'invalid_input' });
});

test("the clock counts the agent's time, but not the user's or an approver's", async () => {
  const pass = movableClock();
  const { gate, session } = await desk();
  await session.turn('one');
  pass(100);
  const { approvalId } = await session.call(refundOf(1));
  pass(250);
  await gate.approvals.approve(approvalId, { by });
  pass(250);
  expect(await passing(session, 1, refundOf(1))).toBe(1);
  pass(19);
  expect(await passing(session, 1)).toBe(1);
  pass(2);
  expect((await session.call(LOOKUP)).text).toContain('limits.turn.seconds');
  pass(86_400);
  await session.turn('two');
  expect(await passing(session, 1)).toBe(1);
  expect((await session.limits()).run.seconds.used).toBe(120);
});

test('the clock stands while the oldest of many requests waits', async () => {
  const pass = movableClock();
  const { gate, session } = await desk({ policy: { limits: { turn: { calls: 99 }, rate: { perTool: 99 } } } });
  await session.turn('go');
  const ids = [];
  for (let amount = 1; amount <= 40; amount++) ids.push((await session.call(refundOf(amount))).approvalId);
  for (let amount = 2; amount <= 40; amount++) {
    await gate.approvals.approve(ids[amount - 1], { by });
    await session.call(refundOf(amount));
  }
  pass(250);
  expect(await passing(session, 1)).toBe(1);
  pass(86_400);
  expect((await session.call(LOOKUP)).text).toContain('limits.turn.seconds');
});

test('asking after a pending call costs nothing', async () => {
  const { gate, session } = await desk({ policy: { limits: { turn: { calls: 1 }, rate: { total: 1 } } } });
  await session.turn('go');
  expect(new Set(await statuses(session, 30, refundOf(1)))).toEqual(new Set(['pending']));
  const [approval, ...others] = await gate.approvals.list();
  await gate.approvals.approve(approval.id, { by });
  expect([others, await passing(session, 1, refundOf(1))]).toEqual([[], 1]);
});

test('the loop breaker stops the same failing call, until something has changed', async () => {
  const lookup = { run: () => Promise.reject(new Error('no such order')) };
  const { session } = await desk({ lookup, refund: { risk: 'low' } });
  expect(await statuses(session, 4)).toEqual(['failed', 'failed', 'failed', 'denied']);
  expect(codesOf(await session.call(LOOKUP))).toEqual(['loop_detected']);
  expect(await statuses(session, 1, { tool: 'lookup', args: { order: 2 } })).toEqual(['failed']);
  await session.call(refundOf(1));
  expect(await statuses(session, 1)).toEqual(['failed']);
});

async function enforcedAmong(tenants, rollout) {
  const { gate } = await desk({ policy: { limits: { rate: { total: 1 }, rollout } } });
  const enforced = [];
  for (const tenant of tenants) {
    if ((await passing(await gate.session({ principal: { subject: 's', tenant } }), 2)) === 1) enforced.push(tenant);
  }
  return { gate, enforced };
}

test('shadow only records, canary enforces its tenants, and a ramp only ever adds tenants', async () => {
  const shadow = await enforcedAmong(['a'], { mode: 'shadow' });
  expect(shadow.enforced).toEqual([]);
  expect(await shadow.gate.audit.query({ event: 'limit.shadow' })).toMatchObject([{ code: 'rate_limited' }]);
  expect((await enforcedAmong(['a', 'b'], { mode: 'canary', tenants: ['b'] })).enforced).toEqual(['b']);

  const tenants = Array.from({ length: 200 }, (_, index) => `t${index}`);
  const at = async (percent) => (await enforcedAmong(tenants, { mode: 'ramp', percent })).enforced;
  const [quarter, half] = [await at(25), await at(50)];
  expect(Math.abs(half.length - 100)).toBeLessThan(25);
  expect(half).toEqual(expect.arrayContaining(quarter));
  expect([(await at(0)).length, (await at(100)).length]).toEqual([0, 200]);
});

const UNKNOWN = { tool: 'nothing', args: {} };

test.each([
  ['an unknown tool', () => UNKNOWN],
  ['bad arguments', (count) => ({ tool: 'lookup', args: { [`field${count}`]: 1 } })],
  ['a critical tool', (count) => refundOf(count)],
])('a model that loops on %s is stopped until the next turn, and the log stays small', async (_, proposalOf) => {
  const { gate, session } = await desk({ refund: { risk: 'critical' } });
  await session.turn('go');
  const codes = [];
  for (let count = 0; count < 900; count++) codes.push(codesOf(await session.call(proposalOf(count)))[0]);
  expect(codes.indexOf('loop_detected')).toBe(100);
  expect(codesOf(await session.call(LOOKUP))).toEqual(['loop_detected']);
  const logged = await gate.audit.query({ event: 'call.denied', limit: 1000 });
  expect([logged.length, logged[0].refusals]).toEqual([110, 612]);
  await session.turn('try something else');
  expect(await passing(session, 1)).toBe(1);
});

test('refusals among calls that run never stop a session', async () => {
  const { session } = await desk({ policy: { limits: { turn: { calls: 999 }, rate: { perTool: 999, total: 999 } } } });
  await session.turn('go');
  await statuses(session, 40, UNKNOWN);
  for (let round = 0; round < 200; round++) {
    expect(codesOf(await session.call(UNKNOWN))).toEqual(['unknown_tool']);
    expect(await passing(session, 1)).toBe(1);
  }
});

test('with no turns a stopped session goes on after a minute, or when a person extends it', async () => {
  const pass = movableClock();
  const { gate, session } = await desk({ policy: { limits: { refusals: 3 } } });
  await statuses(session, 3, UNKNOWN);
  pass(59);
  expect(await passing(session, 1)).toBe(0);
  pass(1);
  expect(await passing(session, 1)).toBe(1);
  await statuses(session, 3, UNKNOWN);
  await gate.sessions.extend(session.id, { by, run: { seconds: 1 } });
  expect(await passing(session, 1)).toBe(1);
});
