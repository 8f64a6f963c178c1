import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { redactCommandLine } from '../../src/tools/sys/command-line.js';
import { sysTools } from '../../src/tools/sys/index.js';
import { bareTools } from './files-environment.js';

test.each([
  [['app', '--password', 'hunter2 hunter2']],
  [['app', '--db-password=hunter2 hunter2']],
  [['app', '--api-key', 'hunter2']],
  [['java', '-Dspring.datasource.password=hunter2']],
  [['env', 'PGPASSWORD=hunter2', 'psql']],
  [['env', 'PGPASSWORD=hunter2 hunter2', 'psql']],
  [['docker', 'run', '--env=API_TOKEN=hunter2']],
  [['docker', 'login', '-p', 'hunter2']],
  [['/usr/bin/mysql', '-uroot', '-phunter2']],
  [['mysql', '-phunter2 hunter2']],
  [['redis-cli', '-a', 'hunter2']],
  [['redis-server', '--requirepass', 'hunter2']],
  [['curl', '-u', 'me:hunter2']],
  [['curl', '-H', 'Authorization: Bearer hunter2']],
  [['curl', '-H', 'Authorization: token hunter2']],
  [['curl', '-H', 'X-Api-Key:hunter2']],
  [['sh', '-c', 'cd /srv && app --token "hunter2 hunter2" --secret=\'hunter2 hunter2\'']],
  [['sh', '-c', 'curl -H "X-Api-Key: hunter2" localhost']],
])('the secret in %j is hidden', (argv) => {
  expect(redactCommandLine(argv)).not.toContain('hunter2');
});

test.each([
  'ssh -p 2222 host',
  'psql -p 5432 --no-password app',
  'app --password-file /run/pw --token-ttl=60',
  'docker run -p 80:80 nginx',
  'sh -c "sleep 1"',
])('%s is left alone', (line) => {
  expect(redactCommandLine(line.split(' '))).toBe(line);
  expect(redactCommandLine([line])).toBe(line);
});

test('process_list shows a process without its secrets', async () => {
  const token = `ghp_${'aB3dE6gH9'.repeat(4)}`;
  const child = spawn(process.execPath, ['-e', 'process.stdin.resume()', '--', '--password', 'hunter2', token]);
  onTestFinished(() => child.kill());
  await once(child, 'spawn');
  const { processes } = await bareTools(sysTools).run('process_list', {});
  const listed = processes.find(({ pid }) => pid === child.pid);
  expect(listed).toMatchObject({ parent: process.pid, command: expect.stringContaining('--password') });
  expect(listed.command).not.toMatch(/hunter2|aB3dE6/);
});

test("process_restart runs the policy's argv, with no shell and none of the gate's secrets", async () => {
  vi.stubEnv('SERVICE_TOKEN', 'canary');
  onTestFinished(() => vi.unstubAllEnvs());
  const script = 'console.log(process.argv[1], process.env.STAGE, process.env.SERVICE_TOKEN)';
  const services = {
    web: { command: [process.execPath, '-e', script, '$HOME;'], env: { STAGE: 'live' } },
    broken: { command: [process.execPath, '-e', 'console.error("no unit"); process.exit(5)'] },
    missing: { command: ['/no/such/program'] },
  };
  const { run, tools } = bareTools(sysTools, {}, { sys: { services } });
  expect((await run('process_restart', { name: 'web' })).stdout).toBe('$HOME; live undefined\n');
  await expect(run('process_restart', { name: 'broken' })).rejects.toThrow('no unit\nexit code 5');
  await expect(run('process_restart', { name: 'missing' })).rejects.toThrow('/no/such/program');
  expect(tools.process_restart.check({ name: 'constructor' }).ok).toBe(false);
});
