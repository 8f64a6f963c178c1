import { expect, test } from 'vitest';
import { codesOf, objectOf, testGate } from '../support/gate.js';
import { desk, refundOf } from './desk.js';

test.each([
  [{ effect: 'read' }, 'allow', 'low'],
  [{}, 'ask', 'high'],
  [{ effect: 'destructive' }, 'ask', 'high'],
  [{ risk: 'medium' }, 'allow', 'medium'],
  [{ risk: 'critical' }, 'deny', 'critical'],
  [{ risk: { write: 'low' } }, 'allow', 'low'],
  [{ effect: 'destructive', risk: { write: 'critical' } }, 'deny', 'critical'],
])('a tool labelled %j gets %s', async (refund, verdict, risk) => {
  const { session } = await desk({ refund });
  expect(await session.check(refundOf(1))).toMatchObject({ verdict, risk });
});

test.each([
  [{ risk: 'medium' }, 'touch a', 'allow'],
  [{ risk: 'medium' }, 'git reset --hard', 'ask'],
  [{ risk: { write: 'medium', destructive: 'medium' } }, 'git reset --hard', 'allow'],
  [{ effect: 'read', risk: 'low' }, 'touch a', 'ask'],
  [{}, 'git status', 'allow'],
])('a shell tool labelled %j, given %s, gets %s', async (labels, command, verdict) => {
  const shell = { input: objectOf({ command: { type: 'string' } }), args: { command: { kind: 'shell' } }, ...labels };
  const gate = await testGate({ tools: { shell }, policy: { workspace: process.env.HOME } });
  expect((await (await gate.session()).check({ tool: 'shell', args: { command } })).verdict).toBe(verdict);
});

test("the policy's labels win over the tool's", async () => {
  const { session } = await desk({ refund: { risk: 'low' }, policy: { tools: { 'ref*': { risk: 'critical' } } } });
  expect((await session.check(refundOf(1))).verdict).toBe('deny');
});

test('rules raise the risk and add approvers by amount and by tier', async () => {
  const rules = [
    { name: 'large', tools: ['refund'], when: 'args.amount * 2 > 200', approver: 'MANAGER' },
    { name: 'huge', tools: ['refund'], when: 'args.amount > 1000', risk: 'critical' },
    { name: 'trial', when: 'context.?tier.orValue("") == "trial" && agent.re2("^desk")', approver: ['FRAUD'] },
  ];
  const { gate, session } = await desk({ refund: { risk: 'medium' }, policy: { rules } });
  expect((await session.check(refundOf(100))).verdict).toBe('allow');
  expect(await session.check(refundOf(101))).toMatchObject({ verdict: 'ask', approverRoles: ['MANAGER'] });
  expect((await session.check(refundOf(1001))).verdict).toBe('deny');
  const trial = await gate.session({ agent: 'desk-1', context: { tier: 'trial' } });
  expect((await trial.check(refundOf(101))).approverRoles).toEqual(['FRAUD', 'MANAGER']);
});

test('a rule that throws denies', async () => {
  const rules = [{ name: 'tier', when: 'context.tier == "trial"', risk: 'high' }];
  const { gate, session, runs } = await desk({ refund: { risk: 'low' }, policy: { rules } });
  const refused = await session.call(refundOf(1));
  expect([refused.status, ...codesOf(refused), runs.refund.length]).toEqual(['denied', 'rule_error', 0]);
  expect((await (await gate.session({ context: { tier: 'paid' } })).call(refundOf(1))).status).toBe('ok');
});

test('with no labels, no tool reaches the state folder or runs an approving command', async () => {
  const session = await (await testGate({ tools: { any: { effect: 'read' } } })).session();
  const verdictOf = async (args) => (await session.check({ tool: 'any', args })).verdict;
  expect(await verdictOf({ path: `${process.env.GATELATCH_HOME}/gate.db` })).toBe('deny');
  expect(await verdictOf({ path: `${process.env.HOME}/gate.db` })).toBe('allow');
  expect(await verdictOf({ command: 'npx gatelatch approve 42' })).toBe('deny');
  expect(await verdictOf({ command: 'gatelatch', args: ['approve', '42'] })).toBe('deny');
  expect(await verdictOf({ command: 'grep gatelatch README.md' })).toBe('allow');
});
