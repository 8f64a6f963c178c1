import { expect, test } from 'vitest';
import { machine, statusOf } from './support.js';

const tools = { echo: { risk: 'critical' }, send: { risk: 'low' } };
const rules = [{ name: 'not-me', tools: ['who*'], risk: 'critical' }];

test('what a policy tightens still holds when a second server renames the tool, and what it loosens does not', async () => {
  const { http, workshop } = machine();
  const policy = { servers: { a: workshop(), b: workshop() }, tools, rules, mcp: { hold: 0 } };
  const { call } = await (await http(policy)).connect();
  const statuses = ['a__echo', 'b__echo', 'a__whoami', 'a__send', 'a__large'].map((name) => call(name, { bytes: 49 }));
  expect((await Promise.all(statuses)).map(statusOf)).toEqual(['denied', 'denied', 'denied', 'pending', 'ok']);
});

test('a full name still holds when the other server is removed', async () => {
  const { http, workshop } = machine();
  const { call } = await (await http({ servers: { a: workshop() }, tools: { a__echo: tools.echo } })).connect();
  expect(statusOf(await call('echo', { text: 'Hello.' }))).toBe('denied');
});

test.for([['policy', 'lint'], ['doctor']])(
  '%s reports a label that lacks its prefix or matches nothing',
  async (command) => {
    const { cli, policyFile, workshop } = machine();
    const labels = { echo: tools.echo, a__send: tools.send, a__gone: tools.echo };
    const file = policyFile({ servers: { a: workshop(), b: workshop() }, tools: labels });
    const output = await cli(...command, ...(command.length > 1 ? [] : ['--policy']), file).catch(
      ({ stdout }) => stdout,
    );
    expect(output).toMatch(/`echo`, which lacks its server's prefix.*write `.__echo` or `.__echo`/);
    expect(output).toContain('`a__gone`, which matches no tool');
    expect(output).not.toContain('names `a__send`');
  },
);
