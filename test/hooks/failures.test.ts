import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { runNode } from '../support/gate.js';
import { COMMAND, verdictOf, workplace } from './support.js';

const blocked = (reason) => ({ status: 2, stdout: '', stderr: expect.stringMatching(reason) });

describe.each(['claude-code', 'codex'])('%s blocks, with a reason,', (host) => {
  test.each([
    ['', /not JSON/],
    ['{"hook_event_name": "PreTo', /not JSON/],
    ['[]', /not a JSON object/],
    ['{}', /hook_event_name/],
    ['{"hook_event_name": "PreToolUse"}', /session_id/],
  ])('on the input %j', async (input, reason) => {
    expect(await workplace(host).cli(['hook', host], { input })).toMatchObject(blocked(reason));
  });

  test('on a tool whose main argument is not where it should be', async () => {
    const { raw, call } = workplace(host);
    expect(await raw(call('Bash', { cmd: 'ls' }).event)).toMatchObject(blocked(/`command`/));
  });

  test('on every event while the store is unusable', async () => {
    const { raw, bash, state } = workplace(host);
    writeFileSync(join(state, 'gate.db'), 'This is not a database. '.repeat(100));
    for (const hook_event_name of ['PreToolUse', 'PostToolUse', 'UserPromptSubmit']) {
      expect(await raw({ ...bash('ls').event, prompt: 'Hi', hook_event_name })).toMatchObject(blocked(/gate\.db/));
    }
  });
});

test('a bad flag, a missing or broken policy and an unusable state folder block', async () => {
  const { raw, bash } = workplace();
  const folder = tempFolder({ 'typo.yaml': 'scan: observe\nrulez: []', file: '' });
  const run = (options) => raw(bash('ls').event, options);
  expect(await run({ flags: ['--polcy', 'x'] })).toMatchObject(blocked(/--polcy/));
  expect(await run({ flags: ['--wait', 'long'] })).toMatchObject(blocked(/--wait/));
  expect(await run({ flags: ['--policy', join(folder, 'gone.yaml')] })).toMatchObject(blocked(/gone.yaml.*no such/));
  expect(await run({ flags: ['--policy', join(folder, 'typo.yaml')] })).toMatchObject(blocked(/typo.yaml:2.*rules/));
  expect(await run({ env: { GATELATCH_HOME: join(folder, 'file') } })).toMatchObject(blocked(/file/));
});

test('an installation that has lost a file blocks', async () => {
  const { bash, eventOf, env } = workplace();
  const lone = join(tempFolder(), 'gatelatch.cjs');
  copyFileSync(COMMAND, lone);
  const result = await runNode([lone, 'hook', 'codex'], { env, input: eventOf(bash('ls').event) });
  expect(result).toMatchObject(blocked(/hook\.bundle/));
});

test('an event past the size limit blocks, and a large one below it passes', async () => {
  const { raw, call } = workplace();
  const writing = (bytes) => call('Write', { file_path: 'big.txt', content: 'line\n'.repeat(bytes / 5) });
  expect(await raw(writing(70_000_000).event)).toMatchObject(blocked(/over 67108864 bytes/));
  expect(await writing(2_000_000).before()).toBeUndefined();
});

test('an event with a byte order mark and CRLF reads like a clean one', async () => {
  const { cli, bash, eventOf } = workplace();
  const { stdout } = await cli(['hook', 'claude-code'], { input: `\uFEFF${eventOf(bash('cat 配置/.env').event)}\r\n` });
  expect(stdout).toContain('配置/.env');
});

test('damaged caches are made again', async () => {
  const { bash, state } = workplace('claude-code', { 'gatelatch.yaml': 'rules: [{ name: none, risk: critical }]' });
  await bash('ls').before();
  const files = readdirSync(join(state, 'cache')).map((name) => join(state, 'cache', name));
  expect(files).toHaveLength(2);
  for (const file of files) writeFileSync(file, readFileSync(file).subarray(0, 200));
  expect(verdictOf(await bash('ls').before())).toBe('deny');
  for (const file of files) expect(readFileSync(file).length).toBeGreaterThan(200);
});

test('the parsers that the usual path leaves out load when an event needs them', async () => {
  const { bash } = workplace();
  for (const client of ['psql -c', 'mysql -e']) {
    expect(verdictOf(await bash(`${client} "DROP TABLE users"`).before())).toBe('ask');
    expect(await bash(`${client} "SELECT 1"`).before()).toBeUndefined();
  }
});
