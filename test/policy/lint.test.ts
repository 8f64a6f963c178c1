import { expect, test } from 'vitest';
import { lintPolicy } from '../../src/policy/lint.js';
import { loadPolicy } from '../../src/policy/load.js';
import { compileRules } from '../../src/policy/rules.js';
import { objectOf } from '../support/gate.js';

async function codesFor(tool, document = {}) {
  const rules = await compileRules(loadPolicy(document));
  return lintPolicy(document, rules, { act: { result: {}, ...tool } }, () => true).map(({ code }) => code);
}
const taking = (properties, labels = {}) => ({ input: objectOf(properties), ...labels });
const integer = { type: 'integer' };
const withUndo = { risk: 'medium', args: { path: { kind: 'path' } } };

test.each([
  [
    'model_fills_identity',
    taking({ tenantId: {} }),
    taking({ tenantId: {} }, { args: { tenantId: { from: 'principal.tenant' } } }),
  ],
  [
    'model_fills_identity',
    taking({ rows: { items: objectOf({ user_id: {} }) } }),
    taking({ rows: { items: objectOf({ order_id: {} }) } }),
  ],
  ['model_fills_role', taking({ isAdmin: {} }), taking({ isUrgent: {} })],
  ['model_fills_token', taking({ apiKey: {} }), taking({ pageToken: {} })],
  ['model_fills_address', taking({ callback_url: {} }), taking({ street_address: {} })],
  ['model_fills_risk', taking({ skipConfirmation: {} }), taking({ skip: {} })],
  ['model_fills_idempotency_key', taking({ idempotencyKey: {} }), taking({ key: {} })],
  ['open_url', taking({ page: { format: 'uri' } }), taking({ page: { format: 'uri', enum: ['https://example.com'] } })],
  ['unbounded_number', taking({ amount: integer }, withUndo), taking({ amount: { ...integer, maximum: 9 } }, withUndo)],
  ['no_undo', { risk: 'medium' }, withUndo],
  ['no_result_schema', { result: undefined }, { result: undefined, output: 'trusted' }],
])('finds %s, and passes its near miss', async (code, faulty, sound) => {
  expect(await codesFor(faulty)).toEqual([code]);
  expect(await codesFor(sound)).toEqual([]);
});

test('an action with no `result` gets a warning, but a DELETE only a note', () => {
  const levelOf = (method) => lintPolicy({}, [], { act: { http: { method } } }, () => true).map(({ level }) => level);
  expect([levelOf('POST'), levelOf('DELETE')]).toEqual([['warning'], ['note']]);
});

test('a rule bounds a number, and a host list closes a URL', async () => {
  const rules = [{ name: 'cap', tools: ['act'], when: 'args.amount > 9', risk: 'high' }];
  expect(await codesFor(taking({ amount: integer }, withUndo), { rules })).toEqual([]);
  const fetcher = taking({ url: {} }, { args: { url: { kind: 'url' } } });
  expect(await codesFor(fetcher)).toEqual(['open_url']);
  expect(await codesFor(fetcher, { urls: { allowHosts: ['example.com'] } })).toEqual([]);
});

test('finds each name that matches no tool', async () => {
  const naming = (name) => ({
    rules: [{ name: 'rule', tools: [name], risk: 'high' }],
    grants: [{ tools: [name] }],
    agents: { one: { tools: [name] } },
    tools: { [name]: { args: { to: { sources: [name === 'a*' ? 'act.*.id' : 'akt.*.id'] } } } },
  });
  expect(await codesFor({}, naming('b*'))).toEqual([
    'unmatched_rule',
    'unmatched_grant',
    'unmatched_agent_tool',
    'unmatched_labels',
    'unmatched_source',
  ]);
  expect(await codesFor({}, naming('a*'))).toEqual([]);
});
