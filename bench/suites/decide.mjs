// `check` under 100 rules over 20 tools, beside three policy engines given the same rules.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { createGate } from '../../dist/index.js';
import { compare, scratch } from '../measure.mjs';

const require = createRequire(import.meta.url);
// Node 20 can abort when it deoptimises an inlined call of cedar-wasm.
setFlagsFromString('--no-turbo-inline-js-wasm-calls');
const CURRENCIES = ['USD', 'CNY', 'EUR', 'GBP', 'JPY'];

function workload(toolCount) {
  const tools = Array.from({ length: toolCount }, (_, index) => `tool_${index}`);
  const rules = tools.flatMap((tool) =>
    CURRENCIES.map((currency, index) => ({ tool, currency, above: 1000 * (index + 1) })),
  );
  const calls = Array.from({ length: 997 }, (_, index) => ({
    tool: tools[(index * 7) % toolCount],
    args: { amount: (index * 37) % 4000, currency: CURRENCIES[index % 5] },
  }));
  return { tools, rules, calls };
}

async function gatelatch({ tools, rules }) {
  const input = { type: 'object', properties: { amount: { type: 'integer' }, currency: { enum: CURRENCIES } } };
  const policy = {
    tools: Object.fromEntries(tools.map((tool) => [tool, { input, effect: 'write', risk: 'medium' }])),
    rules: rules.map(({ tool, currency, above }) => ({
      name: `${tool}-${currency}`,
      tools: [tool],
      when: `args.currency == "${currency}" && args.amount > ${above}`,
      risk: 'critical',
    })),
  };
  const session = await (await createGate({ policy, store: `${scratch()}/gate.db` })).session();
  return async (call) => (await session.check(call)).verdict === 'allow';
}

function governance({ rules }) {
  const engine = new (require('@microsoft/agent-governance-sdk').PolicyEngine)();
  const denials = rules.map(({ tool, currency, above }) => ({
    name: `${tool}-${currency}`,
    condition: `tool == '${tool}' and args.currency == '${currency}' and args.amount > ${above}`,
    ruleAction: 'deny',
  }));
  engine.loadPolicy({ name: 'bench', agents: ['*'], default_action: 'allow', rules: denials });
  return (call) => engine.evaluatePolicy('agent', call).allowed;
}

async function casbin({ rules }) {
  const { newEnforcer, newModelFromString } = require('casbin');
  const model = newModelFromString(`
[request_definition]
r = tool, currency, amount
[policy_definition]
p = tool, currency, above, eft
[policy_effect]
e = !some(where (p.eft == deny))
[matchers]
m = r.tool == p.tool && r.currency == p.currency && r.amount > p.above`);
  const enforcer = await newEnforcer(model);
  await enforcer.addPolicies(rules.map(({ tool, currency, above }) => [tool, currency, String(above), 'deny']));
  return ({ tool, args }) => enforcer.enforceSync(tool, args.currency, args.amount);
}

function cedar({ rules }) {
  const { preparsePolicySet, statefulIsAuthorized } = require('@cedar-policy/cedar-wasm/nodejs');
  const forbid = ({ tool, currency, above }) =>
    `forbid(principal, action == Action::"${tool}", resource) when { context.currency == "${currency}" && context.amount > ${above} };`;
  preparsePolicySet('bench', {
    staticPolicies: ['permit(principal, action, resource);', ...rules.map(forbid)].join('\n'),
  });
  const fixed = {
    principal: { type: 'User', id: 'u' },
    resource: { type: 'Tool', id: 't' },
    entities: [],
    preparsedPolicySetId: 'bench',
  };
  return ({ tool, args }) =>
    statefulIsAuthorized({ ...fixed, action: { type: 'Action', id: tool }, context: args }).response.decision ===
    'allow';
}

export default async function (report) {
  for (const toolCount of [20, 200]) {
    const work = workload(toolCount);
    const actions = {};
    const expected = work.calls.map(({ args }) => args.amount <= 1000 * (CURRENCIES.indexOf(args.currency) + 1));
    for (const [name, create] of Object.entries({
      gatelatch,
      'agent-governance-sdk': governance,
      casbin,
      'cedar-wasm': cedar,
    })) {
      const allows = await create(work);
      for (const [index, call] of work.calls.entries()) assert.equal(await allows(call), expected[index], name);
      actions[name] = (count) => allows(work.calls[count % work.calls.length]);
    }
    const { gatelatch: ours, ...peers } = await compare(actions);
    const [best] = Object.entries(peers).sort((a, b) => a[1] - b[1]);
    report({
      name: `check, ${work.rules.length} rules over ${toolCount} tools`,
      ours,
      unit: 'µs',
      against: best,
      goal: { faster: 10 },
    });
  }
}
