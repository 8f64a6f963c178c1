import { expect, test } from 'vitest';
import { by, codesOf } from '../support/gate.js';
import { desk, LOOKUP, refundOf } from './desk.js';

const mode = 'observe';

test('what would ask runs, and is logged with its reasons', async () => {
  const rules = [{ name: 'large', tools: ['refund'], when: 'args.amount > 9', approver: 'A' }];
  const { gate, session, runs } = await desk({ policy: { mode, rules } });
  expect(await session.check(refundOf(10))).toMatchObject({ verdict: 'allow', risk: 'high', observed: true });
  expect(await session.request(refundOf(10))).toBeUndefined();
  expect([(await session.call(refundOf(10))).status, runs.refund.length]).toEqual(['ok', 1]);
  await session.call(LOOKUP);
  const [read, write] = await gate.audit.query({ event: 'call.ok' });
  expect([read.observed, write.observed, write.reasons[0].rule]).toEqual([undefined, true, 'large']);
  expect(await gate.approvals.count()).toBe(0);
});

test('what would hit a limit runs, and is logged', async () => {
  const lookup = { run: () => Promise.reject(new Error('no such order')) };
  const { gate, session } = await desk({ lookup, policy: { mode, limits: { rate: { total: 1 }, loop: 2 } } });
  for (let count = 0; count < 3; count++) expect((await session.call(LOOKUP)).status).toBe('failed');
  expect(await gate.audit.query({ event: 'limit.shadow' })).toMatchObject([
    { code: 'loop_detected' },
    { code: 'rate_limited' },
  ]);
});

test("critical calls, secret files, the gate's own files, halts and a tool's own demand still hold", async () => {
  const rules = [{ name: 'huge', tools: ['refund'], when: 'args.amount > 99', risk: 'critical' }];
  const { gate, session, runs } = await desk({ policy: { mode, rules }, lookup: { input: undefined } });
  const read = (path) => session.call({ tool: 'lookup', args: { path } });
  const outcomes = [
    await session.call(refundOf(100)),
    await read('~/.ssh/id_rsa'),
    await read(`${process.env.GATELATCH_HOME}/gate.db`),
  ];
  expect(outcomes.map(({ status }) => status)).toEqual(['denied', 'denied', 'denied']);
  expect((await session.call({ ...refundOf(1), needsApproval: true })).status).toBe('pending');
  await gate.halt({ session: session.id }, { by });
  expect([codesOf(await session.call(refundOf(2)))[0], runs]).toEqual(['halted', { lookup: [], refund: [] }]);
});
