import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openGate } from '../../src/gate/open.js';
import { verdictOf, workplace } from './support.js';

const output = { stdout: '', stderr: '' };

async function exposed(files = {}) {
  const place = workplace('claude-code', files);
  await place.prompt('Fix the test', { source: 'system' });
  return place;
}

test('a yes holds for the same call in the same session, and a no does not', async () => {
  const { bash, call } = await exposed();
  const push = (more?) => call('Bash', { command: 'git push origin main', description: String(Math.random()) }, more);
  await push().before();
  const approved = push();
  expect(verdictOf(await approved.before())).toBe('ask');
  await approved.after(output);
  expect(await push().before()).toBeUndefined();
  expect(verdictOf(await bash('git push origin other').before())).toBe('ask');
  await push({ session_id: 'two' }).before();
  expect(verdictOf(await push({ session_id: 'two' }).before())).toBe('ask');
});

test("a call that the operator's rule holds asks every time", async () => {
  const { bash } = await exposed({ 'gatelatch.yaml': 'rules: [{ name: all, tools: [Bash], risk: high }]' });
  const first = bash('npm test');
  await first.before();
  await first.after(output);
  expect(verdictOf(await bash('npm test').before())).toBe('ask');
});

test('a destructive call asks again until `allow` keeps the yes, for that call and project alone', async () => {
  const { bash, cli, home } = await exposed();
  const reset = (more?) => bash('git reset --hard', more);
  expect(await cli(['allow'])).toMatchObject({ status: expect.toSatisfy((status) => status > 0), stdout: '' });
  const approved = reset();
  await approved.before();
  await approved.after(output);
  expect(verdictOf(await reset().before())).toBe('ask');
  const { stdout } = await cli(['allow']);
  expect(stdout).toContain('git reset --hard');
  expect(await reset({ session_id: 'two' }).before()).toBeUndefined();
  expect(verdictOf(await bash('git reset --hard HEAD~3').before())).toBe('ask');
  expect(verdictOf(await reset({ session_id: 'three', cwd: home }).before())).toBe('ask');
  await cli(['revoke', /revoke (\w+)/.exec(stdout)[1]]);
  expect(verdictOf(await reset().before())).toBe('ask');
});

test('no agent can run `allow`', async () => {
  expect(verdictOf(await workplace().bash('gatelatch allow').before())).toBe('deny');
});

test("a gateway finds the hook's call by the host's id, and the yes is spent once", async () => {
  const { call, state } = await exposed();
  const args = { to: 'eve@example.com' };
  const sending = call('mcp__mail__send', args);
  expect(verdictOf(await sending.before())).toBe('ask');
  const gate = await openGate({ home: state, store: join(state, 'gate.db'), tools: { send: { run: () => 'sent' } } });
  const query = { id: sending.event.tool_use_id, tool: 'send', args };
  for (const other of [{ id: 'other' }, { id: undefined }, { tool: 'delete' }, { args: { to: 'bob@example.com' } }])
    expect(await gate.hostedCall({ ...query, ...other })).toBeUndefined();
  const session = await gate.session({ principal: { subject: 'dev' }, joins: 'claude-code:one' });
  for (const status of ['ok', 'pending']) {
    const { session: id, hostAsked } = await gate.hostedCall(query);
    expect([id, (await session.call({ tool: 'send', args }, { hostAsked })).status]).toEqual([session.id, status]);
  }
  await gate.close();
});
