// A command that names what does not exist fails, and leaves no store behind.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { runCli } from '../support/gate.js';
import { hasPostgres, sql, startPostgres } from '../support/postgres.js';

const COMMANDS = ['halt --tenant default', 'token revoke --subject ana --force', 'approvals', 'uncertain'];

test.each(COMMANDS)('%s makes no store at a misspelt path', async (command) => {
  const folder = tempFolder();
  const { status, stderr } = await runCli([...command.split(' '), '--store', join(folder, 'gaet.db')]);
  expect([status, stderr, readdirSync(folder)]).toEqual([2, expect.stringContaining('there is no store'), []]);
});

test.skipIf(!hasPostgres)('nor in the wrong database', async ({ onTestFinished }) => {
  const cluster = await startPostgres({ fsync: 'off' });
  onTestFinished(() => cluster.remove());
  const url = await cluster.createDatabase();
  expect((await runCli(['halt', '--tenant', 'default', '--store', url])).stderr).toContain('there is no store');
  expect(await sql(url, "SELECT FROM pg_tables WHERE schemaname = 'public'")).toEqual([]);
});

test('before the first start, a halt holds for what the policy knows, and other names fail', async () => {
  const home = tempFolder();
  const policy = join(tempFolder({ 'p.yaml': 'agents: { billing: {} }\nhalts: { resumeRole: SEC }' }), 'p.yaml');
  const cli = (line) => runCli(line.split(' '), { env: { GATELATCH_HOME: home, GATELATCH_POLICY: policy } });
  expect([(await cli('uncertain')).status, readdirSync(home)]).toEqual([2, []]);
  expect((await cli('halt --agent billing')).stdout).toMatch(/default +billing/);
  const refused = {
    'halt --agent Billing': 'did you mean `billing`?',
    'sessions --tenant acme': 'there is no tenant `acme`',
    'token revoke --subject ana': 'add --force',
    'resume --agent billing': 'needs the role `SEC`',
  };
  for (const [line, told] of Object.entries(refused))
    expect(await cli(line)).toMatchObject({ status: 1, stderr: expect.stringContaining(told) });
  expect((await cli('resume --agent billing --role SEC')).stdout).toBe('Resumed.\n');
});

test('a token can come before its service, and says that its store is new', async () => {
  const issue = ['token', '--role', 'agent', '--store', join(tempFolder(), 'gate.db')];
  expect(await runCli(issue)).toMatchObject({ status: 0, stderr: expect.stringContaining('Making a new store') });
  expect(await runCli(issue)).toMatchObject({ status: 0, stderr: '' });
});
