// A write that may have taken effect never runs again unasked.
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { UncertainError } from '../../src/index.js';
import { tempFolder } from '../support/folders.js';
import { by, codesOf, PACKAGE_URL, runNode } from '../support/gate.js';
import { desk, refundOf } from './desk.js';

test('a write whose result the store will not take is listed as uncertain, and holds back its repeat', async () => {
  const store = join(tempFolder(), 'gate.db');
  let runs = 0;
  const run = () => {
    if (runs++ === 0) other.exec('BEGIN IMMEDIATE');
    return 'paid';
  };
  const { gate, session } = await desk({ store, refund: { risk: 'low', run } });
  const other = new Database(store);
  onTestFinished(() => void other.close());

  const { status, callId } = await session.call(refundOf(5, 'a'));
  other.exec('ROLLBACK');
  expect([status, codesOf(await session.call(refundOf(5, 'b'))), runs]).toEqual(['uncertain', ['unsettled_action'], 1]);
  expect(await gate.uncertain.list()).toMatchObject([
    { callId, cause: expect.stringContaining('could not be recorded') },
  ]);
  expect((await session.call(refundOf(6))).status).toBe('ok');
});

test('an action that runs in another process holds back its twin until it has ended', async () => {
  const store = join(tempFolder(), 'gate.db');
  const { gate, session, runs } = await desk({ store, refund: { risk: 'low' } });
  const program = `const { createGate, UncertainError } = await import('${PACKAGE_URL}');
    const run = () => new Promise((_, reject) => setTimeout(() => reject(new UncertainError('cut')), 700));
    const gate = await createGate({ store: process.argv[1], tools: { refund: { risk: 'low', run } } });
    await (await gate.session()).call({ tool: 'refund', args: { amount: 5 } });
    await gate.close();`;
  const other = runNode(['--input-type=module', '-e', program, store]);
  await expect.poll(() => gate.audit.query({ event: 'call.started' }), { timeout: 30_000 }).toHaveLength(1);
  expect(codesOf(await session.call(refundOf(5), { wait: 30_000 }))).toEqual(['unsettled_action']);
  expect([runs.refund, (await other).status]).toEqual([[], 0]);
});

test('identical writes of one process run side by side', async () => {
  const { session, runs } = await desk({ refund: { risk: 'low' } });
  await Promise.all([1, 2, 3].map(() => session.call(refundOf(5))));
  expect(runs.refund).toHaveLength(3);
});

test.each(['enforce', 'observe'])(
  'once settled as done, a repeat is told so, and a deliberate second one asks (mode: %s)',
  async (mode) => {
    let runs = 0;
    const run = () => (runs++ === 0 ? Promise.reject(new UncertainError('the line dropped')) : 'paid');
    const { gate, session } = await desk({ policy: { mode }, refund: { risk: 'low', run } });
    const { callId } = await session.call(refundOf(5));
    await gate.uncertain.settle(callId, { by, as: 'done' });

    const later = await gate.session();
    const told = await later.call(refundOf(5));
    expect([told.status, codesOf(told)[0], told.text]).toEqual([
      'denied',
      'already_done',
      expect.stringContaining('took effect'),
    ]);
    const { approvalId } = await later.call(refundOf(5));
    expect((await gate.approvals.get(approvalId)).reasons[0].message).toContain(callId);
    expect(runs).toBe(1);
    await gate.approvals.approve(approvalId, { by });
    expect([(await later.call(refundOf(5))).status, (await later.call(refundOf(5))).status, runs]).toEqual([
      'ok',
      'ok',
      3,
    ]);
  },
);
