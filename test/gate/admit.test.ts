import { expect, test } from 'vitest';
import { codesOf, testGate } from '../support/gate.js';

const read = (labels = {}) => ({ effect: 'read', run: () => 'done', ...labels });
const tools = {
  help: read(),
  invoice_list: read({ group: 'billing' }),
  invoice_void: read({ group: 'billing', role: 'FINANCE' }),
  deploy: read({ group: 'ops' }),
};
const names = async (session) => (await session.tools()).map(({ name }) => name);

test('groups are closed unless the gate or the agent enables them', async () => {
  expect(await names(await (await testGate({ tools })).session())).toEqual(['help']);
  const gate = await testGate({
    tools,
    policy: { groups: ['billing'], agents: { desk: {}, sre: { groups: ['ops'] } } },
  });
  expect(await names(await gate.session({ agent: 'desk' }))).toEqual(['help', 'invoice_list']);
  expect(await names(await gate.session({ agent: 'sre' }))).toEqual(['help', 'invoice_list', 'deploy']);
});

test('an allow-list narrows the enabled groups and opens none, and an empty one means all', async () => {
  const agents = { narrow: { tools: ['invoice_*', 'deploy'] }, all: { tools: [] } };
  const gate = await testGate({ tools, policy: { groups: ['billing'], agents } });
  expect(await names(await gate.session({ agent: 'narrow' }))).toEqual(['invoice_list']);
  expect(await names(await gate.session({ agent: 'all' }))).toEqual(['help', 'invoice_list']);
  await expect(gate.session()).rejects.toMatchObject({ code: 'unknown_agent' });
  await expect(gate.session({ agent: 'narow' })).rejects.toThrow('did you mean `narrow`?');
  await expect(gate.session({ agent: 'constructor' })).rejects.toMatchObject({ code: 'unknown_agent' });
});

test('a hidden tool and an unknown tool get the same reply', async () => {
  const policy = { groups: ['billing'] };
  const gate = await testGate({ tools, policy });
  const without = await testGate({ tools: { help: tools.help }, policy });
  const hidden = await (await gate.session()).call({ tool: 'invoice_void', args: { wrong: 1 } });
  const unknown = await (await without.session()).call({ tool: 'invoice_void', args: { wrong: 1 } });
  expect(codesOf(hidden)).toEqual(['unknown_tool']);
  expect({ ...hidden, callId: '' }).toEqual({ ...unknown, callId: '' });
  const finance = await gate.session({ principal: { subject: 'clerk', roles: ['FINANCE'] } });
  expect((await finance.call({ tool: 'invoice_void' })).status).toBe('ok');
});

test('a session resumes for its own principal only', async () => {
  const gate = await testGate({ tools });
  await gate.session({ id: 's', principal: { subject: 'first' }, agent: 'desk' });
  expect((await gate.session({ id: 's', principal: { subject: 'first' } })).agent).toBe('desk');
  for (const other of [{ principal: { subject: 'second' } }, {}, { principal: { subject: 'first' }, agent: 'sre' }]) {
    await expect(gate.session({ id: 's', ...other })).rejects.toMatchObject({ code: 'session_forbidden' });
  }
  await expect(gate.session({ parent: 's' })).rejects.toMatchObject({ code: 'session_forbidden' });
});

const described = {
  weather: read({ description: 'Forecast the weather for a city. 查询城市的天气预报。' }),
  issue_refund: read({ description: 'Return money for an order. 为订单退款。' }),
  send_mail: read({ description: 'Send an e-mail message. 发送电子邮件。' }),
};

test.each([
  ['I want refunds for my orders', 'issue_refund'],
  ['明天北京天气怎么样', 'weather'],
  ['请把报告用邮件发给经理', 'send_mail'],
])('top-K for %s lists %s, and the rest stay callable', async (text, wanted) => {
  const session = await (await testGate({ tools: described, policy: { topK: 1 } })).session();
  await session.turn(text);
  expect(await names(session)).toEqual([wanted]);
  for (const tool of Object.keys(described)) expect((await session.call({ tool })).status).toBe('ok');
});

test('an embedder replaces the lexical ranking', async () => {
  const embed = (texts) => texts.map((text) => (/umbrella|Forecast/.test(text) ? [1, 0] : [0, 1]));
  const session = await (await testGate({ tools: described, policy: { topK: 1 }, embed })).session();
  await session.turn('Should I order an umbrella?');
  expect(await names(session)).toEqual(['weather']);
});
