// What a host declares of a session: its end user, and its own tools.
import { expect, test } from 'vitest';
import { objectOf } from '../support/gate.js';
import { client, sessionOf, testServer } from './support.js';

const backEnd = ({ as }, more = []) => as(['agent', 'delegate', ...more], { subject: 'bot' });
const forUser = (subject, roles?) => ({ user: { subject, roles } });

test("a session is its end user's, who cannot approve their own call", async () => {
  const world = await testServer({ policy: { tools: { pay: { otherApprover: true } } } });
  const bot = await backEnd(world);
  const parent = await sessionOf(bot, { id: 'chat', ...forUser('ann') });
  const narrow = client(world.url, (await bot(`POST ${parent}/tokens`, {})).body.token);
  for (const [caller, path] of [
    [narrow, parent],
    [bot, await sessionOf(bot, { parent: 'chat' })],
  ]) {
    const { approvalId } = (await caller(`POST ${path}/calls`, { tool: 'pay', args: {} })).body;
    const approve = async (subject) =>
      (await world.as('approver', { subject }))(`POST /v1/approvals/${approvalId}/approve`);
    expect((await approve('ann')).body.code).toBe('self_approval');
    expect((await approve('bob')).status).toBe(200);
  }
});

test('each end user has rates of their own', async () => {
  const bot = await backEnd(await testServer({ policy: { limits: { tokenRate: { perTool: 1 } } } }));
  const look = async (user) =>
    (await bot(`POST ${await sessionOf(bot, forUser(user))}/calls`, { tool: 'look' })).body.status;
  expect([await look('ann'), await look('bob'), await look('ann')]).toEqual(['ok', 'ok', 'denied']);
});

test('only a delegate names a user, gives only roles that it has, and reaches only the sessions that it opened', async () => {
  const world = await testServer();
  const [bot, plain] = [await backEnd(world, ['HR']), await world.as('agent')];
  const opening = async (caller, body) => (await caller('POST /v1/sessions', body)).status;
  expect(await opening(plain, forUser('ann'))).toBe(403);
  expect(await opening(bot, forUser('ann', ['admin']))).toBe(403);
  expect(await opening(bot, { id: 'chat', ...forUser('ann', ['HR']) })).toBe(200);
  expect(await opening(bot, { id: 'chat', ...forUser('bob') })).toBe(403);
  expect((await plain('GET /v1/sessions/chat/tools')).status).toBe(403);
});

test("a host's own tools are checked by their schemas, and labelled by the policy alone", async () => {
  const host = await (await testServer({ policy: { tools: { find: { effect: 'read' } } } })).as('agent');
  const input = objectOf({ id: { type: 'integer' } });
  const path = await sessionOf(host, {
    tools: [
      { name: 'find', input },
      { name: 'send', input },
    ],
  });
  const before = async (tool, id, at = path) => (await host(`POST ${at}/before`, { tool, args: { id } })).body.status;
  expect([await before('find', 1), await before('find', 'one'), await before('send', 1)]).toEqual([
    'ok',
    'denied',
    'pending',
  ]);
  expect(await before('find', 1, await sessionOf(host))).toBe('denied');
  for (const tool of [{ name: 'send', effect: 'read' }, { name: 'pay' }])
    expect((await host('POST /v1/sessions', { tools: [tool] })).status).toBe(400);
});
