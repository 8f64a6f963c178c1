import { expect, onTestFinished, test, vi } from 'vitest';
import { createGate } from '../../src/index.js';
import { tempFolder } from '../support/folders.js';
import { objectOf, testGate } from '../support/gate.js';

const refund = { input: objectOf({ amount: { type: 'integer' }, order: objectOf({ tier: {} }) }, []), risk: 'low' };
const tools = { issue_refund: refund };
const fileOf = (text, name = 'gatelatch.yaml') => `${tempFolder({ [name]: text })}/${name}`;
const ruleWith = (line) => `rules:\n  - name: large\n    tools: [issue_refund]\n    risk: critical\n    ${line}\n`;

async function decisionUnder(policy, args = { amount: 500 }) {
  return (await (await testGate({ policy, tools })).session()).check({ tool: 'issue_refund', args });
}

test.each([
  ['scan: observe\nlimts: {}\n', 2, 'did you mean `limits`?'],
  ['tools:\n  issue_refund:\n    efect: read\n', 3, 'did you mean `effect`?'],
  ['tools:\n  issue_refund:\n    risk: hihg\n', 3, 'did you mean `high`?'],
  ['tools:\n  issue_refund:\n    risk: { wirte: high }\n', 3, 'did you mean `write`?'],
  ['tools:\n  issue_refund:\n    risk:\n', 3, 'is empty'],
  ['tools:\n  isue_refund:\n    risk: critical\n', 2, 'did you mean `issue_refund`?'],
  ['tools:\n  issue_refund:\n    args:\n      amout: { kind: text }\n', 4, 'did you mean `amount`?'],
  ['tools:\n  issue_refund:\n    args:\n      amount: { from: context.amount }\n', 4, 'unknown value'],
  ['limits:\n  rollout:\n    mode: shadwo\n', 3, 'did you mean `shadow`?'],
  ['limits:\n  turn: { calls: -1 }\n', 2, 'limits.turn.calls'],
  ['scan: block\nscan: none\n', 2, 'unique'],
  ['limits:\n\tturn: {}\n', 2, 'Tabs'],
  ['workspace: ${GATELATCH_TEST_UNSET}\n', 1, '`GATELATCH_TEST_UNSET` is not set'],
  ['rules:\n  - { name: idle }\n', 2, 'does nothing'],
  ['rules:\n  - name: x\n    risk: high\n    tools: [issue_refnud]\n', 4, 'did you mean `issue_refund`?'],
  [ruleWith('when: args.ammount > 1'), 5, 'did you mean `amount`?'],
  [ruleWith('when: has(args.ammount) && args.ammount > 1'), 5, 'did you mean `amount`?'],
  [ruleWith('when: args["order"].teir == 1'), 5, 'did you mean `tier`?'],
  [ruleWith('when: principal.role == "x"'), 5, 'did you mean `roles`?'],
  [ruleWith('when: arg.amount > 1'), 5, 'Unknown variable'],
  [ruleWith('when: args.amount >'), 5, 'rule `large`'],
  [ruleWith('when: agent + "x"'), 5, 'not true or false'],
  [ruleWith('when: agent.matches("(a+)+")'), 5, 're2'],
  [ruleWith('when: agent.re2("(?=a)")'), 5, 'rule `large`'],
])('%j stops the load at line %i', async (text, line, advice) => {
  const policy = fileOf(text);
  const error = await createGate({ policy, tools, store: ':memory:' }).catch((thrown) => thrown);
  expect(error.code).toBe('policy_invalid');
  expect(error.message).toContain(`${policy}:${line}:`);
  expect(error.message).toContain(advice);
});

const CLEAN = ruleWith('when: args.amount > 100 # 大额退款');
const AS_JSON = { rules: [{ name: 'large', tools: ['issue_refund'], risk: 'critical', when: 'args.amount > 100' }] };

test.each([
  ['a BOM', `\ufeff${CLEAN}`, 'a.yaml'],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n'), 'a.yaml'],
  ['CR alone, after a comment', `# refunds\n${CLEAN}`.replaceAll('\n', '\r'), 'a.yaml'],
  ['blank sections', `limits:\n${CLEAN}agents:\n`, '策略.yml'],
  ['JSON with tabs and a BOM', `\ufeff${JSON.stringify(AS_JSON, null, '\t')}`, 'a.json'],
])('a file with %s is the same policy', async (_, text, name) => {
  const decision = await decisionUnder(fileOf(text, name));
  expect(decision.verdict).toBe('deny');
  expect(decision.policyHash).toBe((await decisionUnder(AS_JSON)).policyHash);
  expect(decision.policyHash).not.toBe((await decisionUnder(fileOf('# nothing yet\n'))).policyHash);
});

const aliasBomb = Array.from({ length: 12 }, (_, i) => `k${i + 1}: &a${i + 1} [${Array(9).fill(`*a${i}`)}]`).join('\n');

test.each([
  ['UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le'), 'UTF-8'],
  ['too many bytes', `# ${'x'.repeat(3e6)}`, 'larger than'],
  ['deep nesting', `tools: ${'['.repeat(200)}${']'.repeat(200)}`, 'nested more than'],
  ['very deep nesting', `tools: ${'['.repeat(50_000)}${']'.repeat(50_000)}`, 'nested too deeply'],
  ['aliases that multiply', `k0: &a0 [x]\n${aliasBomb}`, 'alias'],
])('a file with %s is refused with its cause', async (_, content, cause) => {
  await expect(testGate({ policy: fileOf(content) })).rejects.toMatchObject({
    code: 'policy_invalid',
    message: expect.stringContaining(cause),
  });
});

test('a rule may span tools that differ, and name tools that arrive later', async () => {
  const rules = [
    { name: 'any', when: 'has(args.recipient) && args.recipient == "x"', risk: 'critical' },
    { name: 'later', tools: ['write_file'], when: 'args.pth == "x"', risk: 'critical' },
  ];
  expect((await decisionUnder({ rules })).verdict).toBe('allow');
  const session = await (await testGate({ policy: { rules } })).session();
  await expect(session.useTools({ write_file: { input: objectOf({ path: {} }) } })).rejects.toThrow(
    'did you mean `path`?',
  );
});

test('a misspelt label or option in code is refused too', async () => {
  await expect(testGate({ tools: { a: { riks: 'critical' } } })).rejects.toThrow('did you mean `risk`?');
  await expect(testGate({ polcy: {} })).rejects.toThrow('did you mean `policy`?');
});

test('a value from the environment is filled in, and redacted from results', async () => {
  const secret = ['k9', 'Qz7', 'w2Lr', 'T5x8', 'Vb1'].join('');
  vi.stubEnv('GATELATCH_TEST_ROLE', secret);
  onTestFinished(() => vi.unstubAllEnvs());
  const leak = { effect: 'read', run: () => `it is ${secret}` };
  const gate = await testGate({ policy: { tools: { leak: { role: '${GATELATCH_TEST_ROLE}' } } }, tools: { leak } });
  const outcome = await (await gate.session({ principal: { subject: 's', roles: [secret] } })).call({ tool: 'leak' });
  expect([outcome.status, outcome.text.includes(secret)]).toEqual(['ok', false]);
});

const withInput = (amount) => ({ tools: { pay: { input: objectOf({ amount }) } } });
const withFields = (path) => ({ tools: { pay: { sensitiveFields: [path] } } });
const withRollout = (rollout) => ({ limits: { rollout } });

test.each([
  [withInput({ maximun: 5 }), /amount\.maximun: .*`maximum`/, withInput({ maximum: 5, example: 1, 'x-unit': 'fen' })],
  [withInput({ anyOf: [{ max: 5 }] }), /`maximum`/, withInput(objectOf({ max: {} }))],
  [withInput({ type: 'interger' }), /`integer`/, withInput({ type: ['integer', 'null'], title: 'Amount' })],
  [withFields('cards[*]'), /dot path/, withFields('cards.*')],
  [withFields('card_*'), /dot path/, withFields('*.card')],
  [withRollout({ mode: 'ramp' }), /`percent`/, withRollout({ mode: 'ramp', percent: 0 })],
  [withRollout({ mode: 'canary' }), /`tenants`/, withRollout({ mode: 'canary', tenants: ['a'] })],
])('a slip that would leave a guard off stops the load: %j', async (policy, message, nearMiss) => {
  await expect(testGate({ policy })).rejects.toThrow(message);
  await expect(testGate({ policy: nearMiss })).resolves.toBeDefined();
});
