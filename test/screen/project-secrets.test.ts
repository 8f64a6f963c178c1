import fs from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { workplace } from '../hooks/support.js';
import { tempFolder } from '../support/folders.js';
import { by, codesOf, testGate } from '../support/gate.js';
import { findProgram } from '../support/programs.js';
import { marker, noise } from './support.js';

const SECRET = 'plum4tree-Kx92';
const CONFIG = `host: db\r\npassword: ${SECRET}\r\n`;

afterEach(() => vi.unstubAllEnvs());

async function setUp(files) {
  const workspace = tempFolder(files);
  const tools = { echo: { effect: 'read', run: ({ text }) => text } };
  const gate = await testGate({
    policy: { groups: ['files', 'sys'], workspace, paths: { writeConfig: 'allow' }, shell: { loadEnv: 'allow' } },
    tools,
    home: tempFolder(),
  });
  const session = await gate.session();
  const call = (tool, args) => session.call({ tool, args });
  const at = (name) => join(workspace, name);
  return { gate, call, at, echo: async (text) => (await call('echo', { text })).value };
}

test("the project's secret values leave any output and the log, and its plain values stay", async () => {
  vi.stubEnv('DEPLOY_TOKEN', 'pear7tree-Ab');
  vi.stubEnv('BUILD', noise(40).slice(20));
  const plain = {
    PORT: '3000',
    MODEL: 'gpt-4o-mini',
    SMTP_PASSWORD: 'sunshine',
    API_KEY: 'dev4key1',
    APP_ID: noise(64).slice(44),
  };
  const lines = Object.entries(plain).map(([name, value]) => `${name}=${value}`);
  const { gate, echo, at } = await setUp({
    '.env': [
      `\ufeffDB_PASSWORD="${SECRET}"`,
      'DB=postgres://app:fig9tree@db/shop',
      `MAILER=${noise(20)}`,
      ...lines,
    ].join('\r\n'),
    '.env.example': 'API_KEY=dev4key1',
  });
  for (const secret of [SECRET, 'fig9tree', noise(20), 'pear7tree-Ab']) {
    expect(await echo(`no login with ${secret}.`)).toBe(`no login with ${marker('secret')}.`);
  }
  const ordinary = [...Object.values(plain), process.env.BUILD].join(' ');
  expect(await echo(ordinary)).toBe(ordinary);
  for (const start of ['', 'a', 'ab']) expect(await echo(btoa(`${start}${SECRET}\n`))).toContain(marker('secret'));
  fs.writeFileSync(at('.env.local'), 'NEW_SECRET=added8later');
  expect(await echo('added8later')).toBe(marker('secret'));
  expect(JSON.stringify(await gate.audit.query({}))).not.toContain(SECRET);
});

test("a hook knows the values of a package's own .env", async () => {
  const call = workplace('claude-code', { 'apps/web/.env': `DB_PASSWORD=${SECRET}` }).bash('npm test');
  await call.before();
  const reply = await call.after({ stdout: `login failed: ${SECRET}`, stderr: '' });
  expect(reply.hookSpecificOutput.updatedToolOutput.stdout).toBe(`login failed: ${marker('secret')}`);
}, 30_000);

test.runIf(findProgram('bwrap'))('a sandboxed command can load .env, and its output does not show it', async () => {
  const { call } = await setUp({ '.env': `DB_PASSWORD=${SECRET}`, 'run.sh': 'echo "using $DB_PASSWORD"' });
  const args = { command: 'set -a; source .env && sh run.sh' };
  const loaded = await call('shell_exec', args);
  expect(loaded.value.stdout).toBe(`using ${marker('secret')}\n`);
});

test.each([
  ['file_write', { path: 'app.yml', content: 'host: db2\npassword: REDACTED\n' }],
  ['file_write', { path: 'app.yml', content: 'host: db2\n' }],
  ['shell_exec', { command: 'cat > app.yml <<E\nhost: db2\nE' }],
  ['shell_exec', { command: "sed -i 's/password:.*/password: REDACTED/' app.yml" }],
])('%s %j would erase a value that the model never saw, and asks', async (tool, args) => {
  const { gate, at } = await setUp({ 'app.yml': CONFIG });
  const session = await gate.session();
  const decision = await session.check({ tool, args });
  expect([decision.verdict, codesOf(decision)]).toEqual(['ask', expect.arrayContaining(['drops_secret'])]);
  fs.writeFileSync(at('app.yml'), 'host: db\n');
  expect((await session.check({ tool, args })).verdict).toBe('allow');
});

test('a secret that the model wrote itself can be replaced', async () => {
  const { call } = await setUp({});
  for (const content of [CONFIG, 'host: db'])
    expect((await call('file_write', { path: 'app.yml', content })).status).toBe('ok');
});

test('file_edit changes one place, keeps the hidden value, and gives no way to guess it', async () => {
  const { gate, call, at } = await setUp({ 'app.yml': CONFIG });
  const edit = (old, more = {}) => call('file_edit', { path: 'app.yml', old, new: '$&', ...more });
  expect((await edit('password: p')).text).toContain('does not occur');
  expect((await edit(': ')).text).toContain('occurs 2 times');
  const { callId, value } = await edit('db\npass', { new: '$&\nport: 1\npass' });
  expect([value, fs.readFileSync(at('app.yml'), 'utf8')]).toEqual([
    { replaced: 1 },
    CONFIG.replace('db', () => '$&\r\nport: 1'),
  ]);
  await gate.undo(callId, { by });
  expect((await edit(': ', { new: ':  ', all: true })).value).toEqual({ replaced: 2 });
  expect(fs.readFileSync(at('app.yml'), 'utf8')).toBe(CONFIG.replaceAll(': ', ':  '));
});
