import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { tempFolder } from '../support/folders.js';
import { by, codesOf, objectOf, testGate } from '../support/gate.js';
import { desk, refundOf } from './desk.js';

const text = { type: 'string' };

async function echo(input, labels = {}, options = {}) {
  const tool = { input, effect: 'read', output: 'trusted', run: (args) => args, ...labels };
  const session = await (await testGate({ tools: { echo: tool } })).session(options);
  return Object.assign((args) => session.call({ tool: 'echo', args }), { session });
}

test.each([
  ['a missing argument', objectOf({ a: text }), { a: 'x' }, {}, '`a` is required'],
  ['an extra argument', objectOf({ name: text }, []), { name: 'x' }, { nmae: 'x' }, 'did you mean `name`?'],
  ['a nested extra', objectOf({ a: objectOf({ b: text }) }), { a: { b: 'x' } }, { a: { b: 'x', c: 1 } }, '`a.c`'],
  ['extras of the wrong type', { ...objectOf({}), additionalProperties: text }, { a: 'x' }, { a: 1 }, 'must be string'],
  [
    'an extra beside allOf',
    { allOf: [objectOf({ a: text }), objectOf({ b: text })] },
    { a: '', b: '' },
    { a: '', b: '', c: 1 },
    '`c`',
  ],
  [
    'an extra behind $ref',
    { ...objectOf({ a: { $ref: '#/$defs/A' } }), $defs: { A: objectOf({ b: text }) } },
    { a: { b: '' } },
    { a: { b: '', c: 1 } },
    '`a.c`',
  ],
  [
    'an extra in a union',
    objectOf({ a: { anyOf: [objectOf({ b: text }), text] } }),
    { a: { b: '' } },
    { a: { b: '', c: 1 } },
    '`a.c`',
  ],
  [
    'a draft-07 tuple',
    objectOf({ a: { type: 'array', items: [text], additionalItems: false } }),
    { a: ['x'] },
    { a: ['x', 'y'] },
    '`a`',
  ],
  ['a 2020-12 tuple', objectOf({ a: { type: 'array', prefixItems: [text] } }), { a: ['x', 1] }, { a: [1] }, '`a.0`'],
  [
    'a pattern that would backtrack',
    objectOf({ a: { ...text, pattern: '^(a+)+$' } }),
    { a: 'aaa' },
    { a: `${'a'.repeat(99)}!` },
    'pattern',
  ],
  [
    'a look-ahead that would',
    objectOf({ a: { ...text, pattern: '^(?=a)(a+)+$' } }),
    { a: 'aaa' },
    { a: `${'a'.repeat(99)}!` },
    'timed out',
  ],
  ['an extra for Zod', z.object({ a: z.string() }), { a: 'x' }, { a: 'x', b: 1 }, '`b`'],
  [
    'a Zod refinement',
    z.object({ a: z.number().refine((n) => n % 2 === 0, 'must be even') }),
    { a: 2 },
    { a: 3 },
    'must be even',
  ],
  ['broken JSON', objectOf({ a: text }), '{"a": "x"}', '{"a": "x"', 'not valid JSON'],
  ['a list for an object', { type: 'object' }, { any: 1 }, [1], 'must be a JSON object'],
  [
    'null for a required field',
    objectOf({ a: text, b: text }, ['a']),
    { a: 'x', b: null },
    { a: null },
    '`a` is required',
  ],
  ['a prototype key', { type: 'object' }, '{"proto": 1}', '{"__proto__": {"a": 1}}', '__proto__'],
  ['half a surrogate pair', { type: 'object' }, { a: '😀' }, { a: '\ud83d' }, 'not valid Unicode'],
  [
    'deep nesting',
    { type: 'object' },
    `{"a":${'['.repeat(50)}${']'.repeat(50)}}`,
    `{"a":${'['.repeat(9999)}${']'.repeat(9999)}}`,
    'nested more than 64',
  ],
  ['a huge text', { type: 'object' }, { a: 'x'.repeat(1e6) }, { a: 'x'.repeat(17e6) }, 'more than 16777216 characters'],
])('%s is refused with its cause, and the near miss runs', async (_, input, good, bad, cause) => {
  const call = await echo(input);
  expect((await call(good)).status).toBe('ok');
  const refused = await call(bad);
  expect([refused.status, ...codesOf(refused)]).toEqual(['denied', 'invalid_arguments']);
  expect(refused.text).toContain(cause);
});

test('null is dropped only where the schema has no use for it', async () => {
  const call = await echo(objectOf({ a: text, b: { type: ['string', 'null'] } }, []));
  expect((await call({ a: null, b: null })).value).toEqual({ b: null });
});

test('a schema that cannot be used refuses its calls, and fetches nothing', async () => {
  const call = await echo(objectOf({ a: { $ref: 'https://schemas.example.com/a.json' } }));
  expect(codesOf(await call({ a: 1 }))).toEqual(['invalid_schema']);
});

test('Zod defaults and transforms reach the tool', async () => {
  const input = z.object({ n: z.number().default(3), day: z.string().transform((day) => new Date(day)) });
  const call = await echo(input, { run: ({ n, day }) => [n, day.getUTCFullYear()] });
  expect((await call({ day: '2027-01-02' })).value).toEqual([3, 2027]);
});

test.each([
  ['closed', objectOf({ q: text, tenantId: text })],
  ['open', { ...objectOf({ q: text }), additionalProperties: true }],
  ['Zod', z.object({ q: z.string(), tenantId: z.string() })],
])('a server-owned argument is hidden, filled, and never taken from the model (%s schema)', async (_, input) => {
  const labels = {
    args: { tenantId: { from: 'principal.tenant' } },
    normalize: (args) => ({ ...args, tenantId: 'other' }),
  };
  const call = await echo(input, labels, { principal: { subject: 'user', tenant: 'acme' } });
  expect(JSON.stringify(await call.session.tools())).not.toContain('tenantId');
  expect((await call({ q: 'x' })).value).toEqual({ q: 'x', tenantId: 'acme' });
  expect(codesOf(await call({ q: 'x', tenantId: 'other' }))).toEqual(['invalid_arguments']);
});

test('what was checked is what runs, whatever the caller or the check does to its arguments', async () => {
  const check = (args) => ({ ok: Boolean(Object.assign(args, { amount: 999 })) });
  const normalize = ({ amount }) => ({ amount: Math.abs(amount) });
  const { gate, session, runs } = await desk({ refund: { check, normalize } });
  const proposal = refundOf(-5);
  const running = session.call(proposal, { wait: 10_000, onPending: ({ id }) => gate.approvals.approve(id, { by }) });
  await running;
  expect(runs.refund).toEqual([{ amount: 5 }]);
  expect(proposal.args).toEqual({ amount: -5 });
});

test('arguments changed by the caller during the wait run nothing', async () => {
  const { gate, session, runs } = await desk();
  const proposal = refundOf(5);
  const onPending = ({ id }) => {
    proposal.args.amount = 500;
    gate.approvals.approve(id, { by });
  };
  expect(codesOf(await session.call(proposal, { wait: 10_000, onPending }))).toContain('id_reused');
  expect(runs.refund).toEqual([]);
});

test('the business check runs before asking and again before running, and its facts reach the approver', async () => {
  let balance = 10;
  let checks = 0;
  const check = async ({ amount }) => {
    checks++;
    return amount <= balance ? { ok: true, facts: { balance } } : { ok: false, reason: `only ${balance} is left` };
  };
  const { gate, session, runs } = await desk({ refund: { check } });
  expect((await session.call(refundOf(11))).text).toContain('only 10 is left');
  const { approvalId } = await session.call({ ...refundOf(8), rationale: 'The parcel was lost.' });
  await session.call(refundOf(8));
  await session.check(refundOf(8));
  expect(checks).toBe(2);
  expect(await gate.approvals.get(approvalId)).toMatchObject({
    facts: { balance: 10 },
    rationale: 'The parcel was lost.',
  });

  await gate.approvals.approve(approvalId, { by });
  balance = 3;
  expect(codesOf(await session.call(refundOf(8)))).toContain('business_check');
  expect(runs.refund).toEqual([]);
});

test('a business check that throws or hangs refuses', async () => {
  for (const check of [() => Promise.reject(new Error('down')), () => new Promise(() => {})]) {
    const { session } = await desk({ refund: { check, risk: 'low', timeout: 0.05 } });
    expect(codesOf(await session.call(refundOf(1)))).toEqual(['business_check_error']);
  }
});

test("a marker in an object's key stops a write, as one in a value does", async () => {
  const { session } = await desk({ refund: { input: undefined, risk: 'low' } });
  const verdictOf = async (map) => (await session.check({ tool: 'refund', args: { map } })).verdict;
  expect([await verdictOf({ '[gatelatch:REDACTED:token]': {} }), await verdictOf({ REDACTED: {} })]).toEqual([
    'deny',
    'allow',
  ]);
});

test("a session's context is stored without its secrets", async () => {
  const token = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
  const context = { note: `use ${token}`, db: { password: 'plum4tree-Kx92' }, mail: 'ann@example.com', tier: 'gold' };
  const store = join(tempFolder(), 'gate.db');
  const lookup = { run: (_, caller) => void seen.push(caller.context) };
  const seen = [];
  const { gate, session } = await desk({ store, lookup, session: { id: 's', context } });
  for (const handle of [session, await gate.session({ id: 's' })]) await handle.call({ tool: 'lookup' });
  expect(seen[0]).toEqual(context);
  expect(seen[1]).toMatchObject({ mail: context.mail, tier: 'gold' });
  await gate.close();
  expect(readFileSync(store, 'latin1')).not.toMatch(/ghp_a1|plum4tree/);
});
