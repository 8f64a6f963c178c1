import { describe, expect, test } from 'vitest';
import { eventually, everything, machine, statusOf, unwrapped } from './support.js';

const uri = 'notes://today';
const by = { subject: 'hannah', roles: ['HR'] };
const guarded = { risk: 'high', approver: 'HR' };
const failureOf = (request) => request.then(expect.unreachable, (error) => error);
const outcomeOf = async (request) => (await failureOf(request)).data['gatelatch/outcome'];
const refusals = async (gate) =>
  (await gate.audit.query()).filter(({ event }) => event === 'call.denied').map(({ tool }) => tool);

describe.each(['legacy', 'modern'])('a %s client', (sdk) => {
  test('gets a guarded resource only once its approver agrees, and only once', async () => {
    const { http, workshop, journal } = machine();
    const policy = { servers: { shop: workshop() }, tools: { shop__resources: guarded }, mcp: { hold: 0 } };
    const { gate, connect } = await http(policy);
    const { client } = await connect({ sdk });
    const { status, approvalId } = await outcomeOf(client.readResource({ uri }));
    expect([status, journal()]).toEqual(['pending', []]);
    await expect(gate.approvals.approve(approvalId, { by: { subject: 'other' } })).rejects.toThrow(/HR/);
    await gate.approvals.approve(approvalId, { by });
    expect(unwrapped((await client.readResource({ uri })).contents[0].text)).toBe('Nothing today.');
    expect((await outcomeOf(client.readResource({ uri }))).status).toBe('pending');
    expect(journal()).toEqual([`read ${uri}`]);
  });

  test("is asked about a resource and a prompt in the client's dialog", async () => {
    const { stdio, workshop } = machine();
    const policy = { servers: { shop: workshop() }, tools: { 'shop__*': { risk: 'high' } } };
    const actions = ['once', 'no'];
    const answers = { 'elicitation/create': () => ({ action: 'accept', content: { allow: actions.shift() } }) };
    const { client } = await stdio({ sdk, policy, answers });
    expect(unwrapped((await client.readResource({ uri })).contents[0].text)).toBe('Nothing today.');
    expect((await outcomeOf(client.getPrompt({ name: 'plan' }))).status).toBe('denied');
    expect(actions).toEqual([]);
  });
});

test('a prompt is held until it is approved, and the approval covers no other prompt', async () => {
  const { http, workshop } = machine();
  const { gate, connect } = await http({ servers: { shop: workshop() }, tools: { shop__prompts: guarded } });
  const { client } = await connect();
  const plan = client.getPrompt({ name: 'plan' });
  client.getPrompt({ name: 'salaries', arguments: { _prompt: 'plan' } }).catch(() => {});
  const pending = () => gate.approvals.list({ status: 'pending' });
  await eventually(async () => expect(await pending()).toHaveLength(2));
  await gate.approvals.approve((await pending()).find(({ args }) => args._prompt === 'plan').id, { by });
  expect((await plan).messages[0].content.text).toBe('Plan the day.');
  expect(await pending()).toMatchObject([{ args: { _prompt: 'salaries' } }]);
});

test.each([[{ risk: 'critical' }], [{ role: 'HR' }]])(
  'with %j, reads and subscriptions are refused and logged',
  async (labels) => {
    const { http, workshop, journal } = machine();
    const tools = { shop__resources: labels, shop__prompts: labels };
    const { gate, connect } = await http({ servers: { shop: workshop() }, tools });
    const { client } = await connect();
    await failureOf(client.readResource({ uri }));
    await failureOf(client.subscribeResource({ uri }));
    await failureOf(client.getPrompt({ name: 'plan' }));
    expect((await refusals(gate)).sort()).toEqual(['shop__prompts', 'shop__resources', 'shop__resources']);
    expect(journal()).toEqual([]);
  },
);

test('neither a subscription nor a tool call reaches a resource that needs approval', async () => {
  const { http, workshop, journal } = machine();
  const rules = [{ name: 'pay', tools: ['shop__resources'], when: 'args.uri.contains("pay")', ...guarded }];
  const { connect } = await http({ servers: { shop: workshop() }, rules });
  const { client, call } = await connect();
  await expect(client.subscribeResource({ uri: 'notes://pay' })).rejects.toThrow(/approval/);
  await (await connect({ sdk: 'modern' })).client.listen({ resourceSubscriptions: ['notes://pay'] });
  expect(statusOf(await call('shop__resources', { uri }))).toBe('denied');
  await client.subscribeResource({ uri });
  expect(journal()).toEqual([`resources/subscribe ${uri}`]);
});

test('a subscription that would need approval is logged as refused, and leaves a waiting read alone', async () => {
  const { http, workshop } = machine();
  const policy = { servers: { shop: workshop() }, tools: { shop__resources: guarded }, mcp: { hold: 0 } };
  const { gate, connect } = await http(policy);
  const { client } = await connect();
  const { approvalId } = await outcomeOf(client.readResource({ uri }));
  await expect(client.subscribeResource({ uri })).rejects.toThrow(/approval/);
  expect(await refusals(gate)).toEqual(['shop__resources']);
  expect(await gate.approvals.list()).toMatchObject([{ id: approvalId, status: 'pending' }]);
});

test.each([
  [{}, ['Engineering']],
  [guarded, []],
])('a prompt labelled %j completes to %j', async (labels, values) => {
  const { connect } = await machine().http({ servers: { demo: everything() }, tools: { demo__prompts: labels } });
  const ref = { type: 'ref/prompt', name: 'completable-prompt' };
  const { completion } = await (await connect()).client.complete({ ref, argument: { name: 'department', value: 'E' } });
  expect(completion.values).toEqual(values);
});
