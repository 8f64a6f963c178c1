import { spawnSync } from 'node:child_process';
import {
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { COMMAND, verdictOf, workplace } from './support.js';

const THEIRS = { matcher: 'Edit', hooks: [{ type: 'command', command: 'prettier --write 文档' }] };
const EXISTING = { model: 'large', hooks: { PostToolUse: [THEIRS], Stop: [] } };
const pretty = (indent) => `${JSON.stringify(EXISTING, null, indent)}\n`;

function installer(text?, host = 'claude-code') {
  const place = workplace(host);
  const file = join(place.home, host === 'codex' ? '.codex/hooks.json' : '.claude/settings.json');
  mkdirSync(dirname(file));
  if (text !== undefined) writeFileSync(file, text);
  const read = () => readFileSync(file, 'utf8');
  return {
    ...{ ...place, file, read },
    settings: () => parse(read().replace('\uFEFF', '')),
    install: (...flags) => place.cli(['hook', 'install', ...flags]),
    status: async () => JSON.parse((await place.cli(['hook', 'status', '--json'])).stdout).find((s) => s.host === host),
  };
}

test.each([
  ['plain', pretty(2)],
  ['with a byte order mark and CRLF', `\uFEFF${pretty(4).replaceAll('\n', '\r\n')}`],
  ['with tabs and a comment', `// mine\n${pretty('\t')}`],
  ['on one line', JSON.stringify(EXISTING)],
])('install keeps what is in a file (%s), and taking it back restores each byte', async (_, text) => {
  const { install, read, settings } = installer(text);
  expect((await install('--yes')).stdout).toMatch(/^\+.*hook claude-code/m);
  expect(settings()).toMatchObject({ model: 'large', hooks: { PostToolUse: [THEIRS, {}], Stop: [] } });
  expect(settings().hooks.PreToolUse).toMatchObject([{ hooks: [{ timeout: 600, onFailure: 'block' }] }]);
  expect(read()[0]).toBe(text[0]);
  expect(/[^\r]\n/.test(read())).toBe(!text.includes('\r'));

  const installed = read();
  expect((await install('--yes')).stdout).toContain('already');
  expect(read()).toBe(installed);
  await install('--remove', '--yes');
  expect(read()).toBe(text);
  expect((await install('--remove', '--yes')).stdout).toContain('is not in');
});

test('taking it back keeps what was changed since', async () => {
  const { install, file, settings } = installer(pretty(2));
  await install('--yes');
  const edited = { ...settings(), theme: 'dark' };
  edited.hooks.PreToolUse[0].hooks.push(THEIRS.hooks[0]);
  writeFileSync(file, JSON.stringify(edited, null, 2));
  await install('--remove', '--yes');
  const hooks = { ...EXISTING.hooks, PreToolUse: [{ hooks: THEIRS.hooks }] };
  expect(settings()).toEqual({ model: 'large', theme: 'dark', hooks });
});

test('nothing is written without consent, or over a file that cannot be read', async () => {
  const { install, read, file } = installer(pretty(2));
  expect(await install()).toMatchObject({ status: 2, stderr: expect.stringContaining('--yes') });
  expect(await install('--dry-run')).toMatchObject({ status: 0, stdout: expect.stringContaining('+') });
  expect(await install('--yes', '--policy', 'gone.yaml')).toMatchObject({ status: 2 });
  expect(read()).toBe(pretty(2));
  for (const [text, problem] of [
    ['{\n"model": }', 'line 2'],
    ['{"hooks": {"PreToolUse": {}}}', 'object of lists'],
  ]) {
    writeFileSync(file, text);
    expect(await install('--yes')).toMatchObject({ status: 2, stderr: expect.stringContaining(problem) });
    expect(read()).toBe(text);
  }
});

test.each(['claude-code', 'codex'])('the command that is installed for %s works in a shell', async (host) => {
  const { install, settings, file, bash, eventOf, env } = installer(undefined, host);
  const policy = join(tempFolder({ "it's mine.yaml": 'tools: { Bash: { risk: critical } }' }), "it's mine.yaml");
  await install('--yes');
  await install('--yes', '--policy', policy);
  const [{ hooks }, ...others] = settings().hooks.PreToolUse;
  const run = (command) =>
    spawnSync('sh', ['-c', command], { env, input: eventOf(bash('ls').event), encoding: 'utf8' });
  expect(others).toEqual([]);
  expect(verdictOf(JSON.parse(run(hooks[0].command).stdout))).toBe('deny');
  expect(run(hooks[0].command.replace('bin/gatelatch', 'gone/gatelatch'))).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/./),
  });
  await install('--remove', '--yes');
  expect(existsSync(file)).toBe(false);
});

test("it follows a linked file and the host's variable, and can install for one project", async () => {
  const { install, cli, file, project } = installer();
  const elsewhere = tempFolder({ 'real.json': '{}' });
  symlinkSync(join(elsewhere, 'real.json'), file);
  await install('--yes');
  await install('claude-code', '--project', '--yes');
  await cli(['hook', 'install', 'codex', '--yes'], { env: { CODEX_HOME: elsewhere } });
  expect(lstatSync(file).isSymbolicLink()).toBe(true);
  for (const written of [
    `${elsewhere}/real.json`,
    `${elsewhere}/hooks.json`,
    `${project}/.claude/settings.local.json`,
  ]) {
    expect(readFileSync(written, 'utf8')).toContain('UserPromptSubmit');
  }
});

test('status tells whether the hook is installed and sound, and installing again mends it', async () => {
  const { install, status, settings, file, read, state } = installer();
  expect(await status()).toMatchObject({ files: [], problems: [] });
  await install('--yes');
  expect(await status()).toMatchObject({ files: [file], problems: [] });

  writeFileSync(file, read().replaceAll(state, '/gone'));
  const { PreToolUse, UserPromptSubmit: _, ...others } = settings().hooks;
  const hooks = { ...others, PreToolUse: [{ ...PreToolUse[0], matcher: 'Bash' }] };
  writeFileSync(file, JSON.stringify({ hooks, disableAllHooks: true }));
  const mentions = (...words) => words.map((word) => expect.stringContaining(word));
  expect((await status()).problems).toEqual(mentions('UserPromptSubmit', '`Bash`', '/gone/bin', 'disableAllHooks'));
  await install('--yes');
  expect((await status()).problems).toEqual(mentions('disableAllHooks'));
});

test('the hook still starts after the Node that installed it is gone', async () => {
  const { settings, bash, eventOf, env, project, status } = installer();
  const node = join(tempFolder(), 'node');
  copyFileSync(process.execPath, node);
  spawnSync(node, [COMMAND, 'hook', 'install', '--yes'], { env, cwd: project });
  rmSync(node);
  const [{ command }] = settings().hooks.PreToolUse[0].hooks;
  const bare = { HOME: env.HOME, PATH: process.env.PATH };
  const { stdout } = spawnSync('sh', ['-c', command], { env: bare, input: eventOf(bash('cat .env').event) });
  expect(verdictOf(JSON.parse(String(stdout)))).toBe('deny');
  expect(await status()).toMatchObject({ problems: [], lastEventAt: expect.any(Number) });
});
