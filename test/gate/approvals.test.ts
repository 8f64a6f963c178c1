import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { by, codesOf } from '../support/gate.js';
import { desk, LOOKUP, movableClock, refundOf } from './desk.js';

test.each([
  ['an id', 'call-1'],
  ['no id', undefined],
])('one approval is one execution, with %s', async (_, id) => {
  const { gate, session, runs } = await desk();
  const asked = await session.call(refundOf(5, id));
  expect([asked.status, runs.refund]).toEqual(['pending', []]);
  expect(asked.text).not.toContain(asked.approvalId);
  await gate.approvals.approve(asked.approvalId, { by });
  await expect(gate.approvals.approve(asked.approvalId, { by })).rejects.toMatchObject({ code: 'approval_closed' });

  await Promise.all(Array.from({ length: 5 }, () => session.call(refundOf(5, id))));
  expect(runs.refund).toEqual([{ amount: 5 }]);
  expect((await session.call(refundOf(5, id))).status).toBe(id ? 'ok' : 'pending');
  expect(runs.refund).toHaveLength(1);
});

test('an approval is bound to its arguments, session and tenant', async () => {
  const principal = { subject: 'user', tenant: 'acme' };
  const { gate, session, runs } = await desk({ session: { id: 's', principal } });
  const { approvalId } = await session.call(refundOf(5, 'c'));
  await expect(gate.approvals.approve(approvalId, { by: { ...by, tenant: 'other' } })).rejects.toMatchObject({
    code: 'not_found',
  });
  await gate.approvals.approve(approvalId, { by: { ...by, tenant: 'acme' } });

  expect(codesOf(await session.call(refundOf(6, 'c')))).toContain('id_reused');
  for (const other of [{ principal }, { id: 's', principal: { ...principal, tenant: 'other' } }]) {
    expect((await (await gate.session(other)).call(refundOf(5, 'c'))).status).toBe('pending');
  }
  expect(runs.refund).toEqual([]);
  expect((await session.call(refundOf(5, 'c'))).status).toBe('ok');
});

test('the approver needs every role that the tool and its rules name, and may have to be someone else', async () => {
  const policy = { rules: [{ name: 'large', when: 'args.amount > 9', tools: ['refund'], approver: 'B' }] };
  const { gate, session } = await desk({ policy, refund: { approver: 'A', otherApprover: true } });
  const { approvalId } = await session.call(refundOf(10));
  const approve = (subject, roles) => gate.approvals.approve(approvalId, { by: { subject, roles } });
  await expect(approve('manager', ['C'])).rejects.toMatchObject({ name: 'GateError', code: 'approver_role_missing' });
  await expect(gate.approvals.reject(approvalId, { by })).rejects.toMatchObject({ code: 'approver_role_missing' });
  await expect(approve(session.principal.subject, ['A', 'B'])).rejects.toMatchObject({ code: 'self_approval' });
  expect((await approve('manager', ['A'])).status).toBe('pending');
  expect((await approve('manager', ['A', 'B'])).status).toBe('approved');
});

test('a rejected id stays rejected after a restart under a looser policy, and the request can be made anew', async () => {
  const options = { store: join(tempFolder(), 'gate.db'), session: { id: 's' } };
  const first = await desk(options);
  await first.gate.approvals.reject((await first.session.call(refundOf(5, 'c'))).approvalId, {
    by,
    reason: 'Too much.',
  });
  expect((await first.session.call(refundOf(5, 'c'))).text).toBe(
    'Refused, and not run: a person rejected this call: Too much.',
  );
  expect((await first.session.call(refundOf(5))).status).toBe('pending');
  await first.gate.close();

  const { session, runs } = await desk({ ...options, refund: { risk: 'low' } });
  expect([codesOf(await session.call(refundOf(5, 'c'))), runs.refund]).toEqual([['approval_rejected'], []]);
  expect((await session.call(refundOf(5, 'd'))).status).toBe('ok');
});

test('with no id a rejection is told once, and asking over and over trips the loop breaker', async () => {
  const { gate, session } = await desk();
  for (let round = 0; round < 3; round++) {
    await gate.approvals.reject((await session.call(refundOf(5))).approvalId, { by });
    expect(codesOf(await session.call(refundOf(5)))).toContain('approval_rejected');
  }
  expect(codesOf(await session.call(refundOf(5)))).toContain('loop_detected');
});

test('silence expires, and so does an approval left unspent', async () => {
  const pass = movableClock();
  const { gate, session, runs } = await desk();
  const [silent, unspent] = [await session.call(refundOf(1, 'a')), await session.call(refundOf(2, 'b'))];
  pass(299);
  await gate.approvals.approve(unspent.approvalId, { by });
  pass(1);
  expect(await gate.approvals.list({ status: 'pending' })).toEqual([]);
  await expect(gate.approvals.approve(silent.approvalId, { by })).rejects.toThrow('expired');
  expect(codesOf(await session.call(refundOf(1, 'a')))).toContain('approval_expired');
  pass(299);
  expect(codesOf(await session.call(refundOf(2, 'b')))).toContain('approval_expired');
  expect(runs.refund).toEqual([]);
});

test('a waiting call wakes on its answer, on expiry, and when its own wait is over', async () => {
  const { gate, session } = await desk({ refund: { timeout: 0.05 } });
  const later = ({ id }) => setTimeout(() => gate.approvals.approve(id, { by }), 150);
  expect((await session.call(refundOf(1), { wait: 50_000, onPending: later })).status).toBe('ok');
  expect((await session.call(refundOf(2), { wait: 20 })).status).toBe('pending');
  const brief = await desk({ policy: { approvals: { timeout: 0.05 } } });
  expect(codesOf(await brief.session.call(refundOf(1), { wait: 50_000 }))).toContain('approval_expired');
});

test('cancelling withdraws the request, while leaving or closing keeps it', async () => {
  const { gate, session, runs } = await desk();
  const interrupted = (amount, option) => {
    const controller = new AbortController();
    return session.call(refundOf(amount), {
      wait: 50_000,
      [option]: controller.signal,
      onPending: () => setTimeout(() => controller.abort(), 10),
    });
  };
  const cancelled = await interrupted(1, 'signal');
  expect(codesOf(cancelled)).toContain('cancelled');
  await expect(gate.approvals.approve(cancelled.approvalId, { by })).rejects.toThrow('withdrawn');
  expect((await interrupted(2, 'leave')).status).toBe('pending');
  expect(await gate.approvals.count({ status: 'pending' })).toBe(1);
  const closing = await session.call(refundOf(3), {
    wait: 50_000,
    onPending: () => setTimeout(() => gate.close(), 10),
  });
  expect([closing.status, runs.refund]).toEqual(['pending', []]);
});

test('an approval does not survive a policy that wants another approver', async () => {
  const options = { store: join(tempFolder(), 'gate.db'), session: { id: 's' } };
  const before = await desk(options);
  await before.gate.approvals.approve((await before.session.call(refundOf(5, 'c'))).approvalId, { by });
  const { session, runs } = await desk({ ...options, refund: { approver: 'MANAGER' } });
  const again = await session.call(refundOf(5, 'c'));
  expect([again.status, again.decision.approverRoles, runs.refund]).toEqual(['pending', ['MANAGER'], []]);
});

test('`request` files once, runs nothing, and leaves other calls uncounted', async () => {
  const { gate, session, runs } = await desk({ policy: { limits: { rate: { total: 1 } } } });
  expect(await session.request(LOOKUP)).toBeUndefined();
  const { id } = await session.request(refundOf(5, 'c'));
  await gate.approvals.approve(id, { by });
  expect(await session.request(refundOf(5, 'c'))).toMatchObject({ id, status: 'approved' });
  expect(await session.request(refundOf(6, 'd'))).toBeUndefined();
  expect(runs.refund).toEqual([]);
  expect((await session.call(refundOf(5, 'c'))).status).toBe('ok');
  expect(await session.request(refundOf(5, 'c'))).toMatchObject({ id, status: 'spent' });
});

test('events announce a request and its end, and can be read again from an id', async () => {
  const { gate, session } = await desk();
  const { approvalId } = await session.call(refundOf(5));
  await gate.approvals.reject(approvalId, { by });
  const seen = [];
  for await (const { type, data } of gate.events({ after: 0 })) {
    if (seen.push([type, data.approvalId, data.status]) === 2) break;
  }
  expect(seen).toEqual([
    ['interrupt', approvalId, 'pending'],
    ['interrupt.resolved', approvalId, 'rejected'],
  ]);
});

test('a request expires behind any number that have longer to wait', async () => {
  const advance = movableClock();
  const store = join(tempFolder(), 'gate.db');
  const patient = await desk({ store, policy: { approvals: { timeout: 3600 }, limits: { rate: { perTool: 99 } } } });
  for (let amount = 0; amount < 60; amount++) await patient.session.call(refundOf(amount));
  advance(1);
  const { gate, session } = await desk({ store });
  await session.call(refundOf(1));
  expect(await gate.approvals.count({ status: 'pending' })).toBe(61);
  advance(301);
  expect(await gate.approvals.count({ status: 'pending' })).toBe(60);
  advance(3600);
  expect(await gate.approvals.count({ status: 'expired' })).toBe(61);
});
