import { expect, test } from 'vitest';
import { by, codesOf } from '../support/gate.js';
import { desk, LOOKUP, refundOf } from './desk.js';

const refusal = (pattern) => ({ code: 'invalid_input', message: expect.stringMatching(pattern) });

test('a misspelt option never means its default', async () => {
  const { gate, session } = await desk();
  const slips = [
    [() => gate.session({ principle: by }), /`principal`/],
    [() => gate.session({ principal: { ...by, tenantId: 'a' } }), /`tenant`/],
    [() => gate.halt({ sessionId: session.id }, { by }), /`session`/],
    [() => gate.halt(session.id, { by }), /an object/],
    [() => gate.sessions.extend(session.id, { by, calls: 5 }), /`turn`/],
    [() => gate.sessions.extend(session.id, { by, turn: { call: 5 } }), /`calls`/],
    [() => gate.approvals.list({ status: 'pendng' }), /`pending`/],
  ];
  for (const [slip, pattern] of slips) await expect(slip()).rejects.toMatchObject(refusal(pattern));
  expect(await gate.halts()).toEqual([]);
  const user = { ...by, tenant: 'a', tenantId: 7, email: 'ann@example.com' };
  expect((await gate.session({ principal: user })).principal.tenant).toBe('a');
});

test('a grant cannot end in the past, as one given in seconds would', async () => {
  const { gate, session } = await desk();
  const { approvalId } = await session.call(refundOf(5));
  const approve = (until) => gate.approvals.approve(approvalId, { by, always: 'tool', until });
  const tomorrow = Date.now() + 86_400_000;
  await expect(approve(tomorrow / 1000)).rejects.toMatchObject(refusal(/milliseconds/));
  expect((await approve(tomorrow)).status).toBe('approved');
});

test('a tool never runs with arguments that were lost or rounded on the way', async () => {
  const { session, runs } = await desk();
  expect(codesOf(await session.call({ tool: 'lookup', arguments: { order: 1 } }))).toEqual(['invalid_arguments']);
  for (const digits of ['9007199254740991', '9007199254740993'])
    await session.call({ tool: 'lookup', args: `{"order": ${digits}}` });
  expect(runs.lookup).toEqual([{ order: 9007199254740991 }, { order: 9007199254740993n }]);
});

test('a plain object that a tool throws is told by its message', async () => {
  const run = () => Promise.reject({ status: 404, message: 'no such order', request: 'all of it' });
  const { session } = await desk({ lookup: { run } });
  expect((await session.call(LOOKUP)).text).toBe('The call failed: 404 no such order');
});

test('a repeat is told when the look-up finds that the first try took effect', async () => {
  const refund = { risk: 'low', timeout: 0.01, run: () => new Promise(() => {}), lookUp: () => 'done' };
  const { session } = await desk({ refund });
  expect((await session.call(refundOf(5))).status).toBe('uncertain');
  expect(await session.call(refundOf(5))).toMatchObject({
    status: 'denied',
    text: expect.stringMatching(/took effect/),
  });
});

test('what the host does to a decision, an outcome or a request changes nothing in the gate', async () => {
  const run = (_, { context }) => ({ notes: [context.notes.pop()] });
  const { gate, session } = await desk({ refund: { approver: 'A', run }, session: { context: { notes: ['n'] } } });
  (await session.check(refundOf(5))).approverRoles.shift();
  const onPending = (approval) => approval.approverRoles.shift();
  const { approvalId, decision } = await session.call(refundOf(5, 'c'), { onPending });
  decision.approverRoles.shift();
  (await session.request(refundOf(5, 'c'))).approverRoles.shift();
  expect((await session.check(refundOf(6))).approverRoles).toEqual(['A']);
  await expect(gate.approvals.approve(approvalId, { by })).rejects.toMatchObject({ code: 'approver_role_missing' });

  const approve = (id) => gate.approvals.approve(id, { by: { ...by, roles: ['A'] } });
  await approve(approvalId);
  for (let count = 0; count < 3; count++) expect((await session.call(refundOf(5, 'c'))).value.notes.pop()).toBe('n');
  await approve((await session.call(refundOf(6))).approvalId);
  expect((await session.call(refundOf(6))).value).toEqual({ notes: ['n'] });
});
