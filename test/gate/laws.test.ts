import canonicalize from 'canonicalize';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalJson } from '../../src/base/digest.js';
import { createGate } from '../../src/index.js';

const RUNS = { numRuns: 60 };
const NAMES = ['a_one', 'a_two', 'b_one'];
const ORDER = ['allow', 'ask', 'deny'];
const risk = fc.constantFrom('low', 'medium', 'high', 'critical');
const someOf = (values) => fc.subarray(values);

const anyRule = fc.record(
  {
    name: fc.stringMatching(/^[a-z]{1,4}$/),
    tools: someOf([...NAMES, 'a_*']),
    when: fc.oneof(
      fc.nat(10).map((bound) => `args.n > ${bound}`),
      fc.constantFrom('context.absent == 1', '"X" in principal.roles', 'false'),
    ),
    risk,
    approver: someOf(['X', 'Y']),
  },
  { requiredKeys: ['name', 'risk'] },
);
const anyRules = fc.array(anyRule, { maxLength: 5 });
const anyCall = fc.record({ tool: fc.constantFrom(...NAMES), args: fc.record({ n: fc.nat(10) }) });

async function withSession({ tools, policy, ...options }, use) {
  const gate = await createGate({ tools, policy, store: ':memory:' });
  try {
    return await use(await gate.session(options), gate);
  } finally {
    await gate.close();
  }
}

function decide(rules, base, call, grants = []) {
  const tools = Object.fromEntries(NAMES.map((name) => [name, { risk: base }]));
  return withSession({ tools, policy: { rules, grants } }, (session) => session.check(call));
}

test('hidden implies uncallable, and listed implies callable', async () => {
  const labels = fc.record({ group: fc.constantFrom('core', 'g', 'h'), role: someOf(['X', 'Y']) });
  const agent = fc.record({ groups: someOf(['g', 'h']), tools: someOf([...NAMES, 'a_*']) });
  const setting = fc.tuple(fc.tuple(labels, labels, labels), someOf(['g', 'h']), agent, someOf(['X', 'Y']));
  const law = fc.asyncProperty(setting, async ([all, groups, own, roles]) => {
    const ran = [];
    const tools = Object.fromEntries(
      NAMES.map((name, i) => [name, { ...all[i], effect: 'read', run: () => ran.push(name) }]),
    );
    const options = { tools, policy: { groups, agents: { own } }, agent: 'own', principal: { subject: 's', roles } };
    await withSession(options, async (session) => {
      for (const tool of NAMES) await session.call({ tool });
      expect(ran).toEqual((await session.tools()).map(({ name }) => name));
    });
  });
  await fc.assert(law, RUNS);
});

test('adding a rule never widens access', async () => {
  const grants = fc.subarray([{ tools: ['a_*'] }]);
  const law = fc.asyncProperty(anyRules, anyRule, risk, anyCall, grants, async (rules, added, base, call, granted) => {
    const before = await decide(rules, base, call, granted);
    const after = await decide([...rules, added], base, call, granted);
    expect(ORDER.indexOf(after.verdict)).toBeGreaterThanOrEqual(ORDER.indexOf(before.verdict));
    expect(after.approverRoles).toEqual(expect.arrayContaining(before.approverRoles));
  });
  await fc.assert(law, RUNS);
});

test('the order of the rules does not matter', async () => {
  const essence = ({ verdict, risk, approverRoles, reasons }) => [
    verdict,
    risk,
    approverRoles,
    reasons.map(({ message }) => message).sort(),
  ];
  const law = fc.asyncProperty(anyRules, risk, anyCall, async (rules, base, call) => {
    expect(essence(await decide(rules.toReversed(), base, call))).toEqual(essence(await decide(rules, base, call)));
  });
  await fc.assert(law, RUNS);
});

test('key order does not change a fingerprint, and a value does', async () => {
  const reversed = (value) =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(
          Object.entries(value)
            .reverse()
            .map(([key, item]) => [key, reversed(item)]),
        )
      : value;
  const key = fc.oneof(fc.stringMatching(/^[a-c0-9é中]{1,3}$/), fc.constant('toJSON'));
  const anyArgs = fc.dictionary(key, fc.oneof(fc.integer(), fc.dictionary(key, fc.integer())), { minKeys: 2 });
  const law = fc.asyncProperty(anyArgs, (args) =>
    withSession({ tools: { write: { run: () => {} } } }, async (session, gate) => {
      const fingerprintOf = async (id, given) =>
        (await gate.approvals.get((await session.call({ id, tool: 'write', args: given })).approvalId)).fingerprint;
      const fingerprint = await fingerprintOf('1', args);
      expect(await fingerprintOf('2', reversed(args))).toBe(fingerprint);
      expect(await fingerprintOf('3', { ...args, more: 1 })).not.toBe(fingerprint);
    }),
  );
  await fc.assert(law, RUNS);
});

test('canonical JSON is what an RFC 8785 library gives', () => {
  const value = fc.jsonValue({ stringUnit: 'binary' });
  const withKey = fc.dictionary(fc.constantFrom('toJSON', '10', '9', 'é', '😀', '\uffff'), value);
  fc.assert(fc.property(fc.oneof(value, withKey), (json) => canonicalJson(json) === canonicalize(json)));
});
