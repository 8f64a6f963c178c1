import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { filesOfPatch } from '../../src/doors/hooks/patch.js';
import { by } from '../support/gate.js';
import { COMMAND, reasonOf, verdictOf, workplace } from './support.js';

const patchOf = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');
const request = (gate) =>
  vi.waitUntil(async () => (await gate.approvals.list({ status: 'pending' }))[0], { timeout: 30_000 });

test('no objection prints nothing, and a refusal has no field that Codex does not know', async () => {
  const { bash, prompt } = workplace('codex');
  const listing = bash('ls -la');
  expect([await prompt('Look around'), await listing.before(), await listing.after('total 0')].filter(Boolean)).toEqual(
    [],
  );
  expect(await bash('cat .env').before()).toEqual({
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision: 'deny',
      permissionDecisionReason: expect.stringContaining('secret'),
    },
  });
});

test('a call that asks waits on the queue, and one approval runs it once', async () => {
  const { bash, gate, cli } = workplace('codex');
  const view = await gate();
  const reset = bash('git reset --hard');
  const reply = reset.before();
  expect(await cli(['approve', (await request(view)).id])).toMatchObject({ status: 0 });
  expect(await reply).toBeUndefined();
  expect(verdictOf(await reset.before())).toBe('deny');
});

test("a rejection reaches the model with the person's reason", async () => {
  const { bash, gate } = workplace('codex');
  const view = await gate();
  const reply = bash('git reset --hard').before();
  await view.approvals.reject((await request(view)).id, { by, reason: 'stash instead' });
  expect([verdictOf(await reply), reasonOf(await reply)]).toEqual(['deny', expect.stringContaining('stash instead')]);
});

test('silence denies within the time allowed, and a late approval runs nothing', async () => {
  const { bash, gate } = workplace('codex');
  const reply = await bash('git reset --hard').before({ flags: ['--wait', '0.2'] });
  expect([verdictOf(reply), reasonOf(reply)]).toEqual(['deny', expect.stringContaining('none came in time')]);
  expect(await (await gate()).approvals.list()).toMatchObject([{ status: 'withdrawn' }]);
});

test('a hook that the host stops withdraws its request', async () => {
  const { bash, gate, env, eventOf } = workplace('codex');
  const view = await gate();
  const child = spawn(process.execPath, [COMMAND, 'hook', 'codex'], { env });
  child.stdin.end(eventOf(bash('git reset --hard').event));
  await request(view);
  child.kill('SIGTERM');
  await once(child, 'exit');
  expect(await view.approvals.list()).toMatchObject([{ status: 'withdrawn' }]);
});

test("a patch's files are checked, also when it comes through the shell", async () => {
  const { call, bash } = workplace('codex');
  const adding = (file) => patchOf('*** Add File: ok.txt', '+fine', `  *** Add File: ${file}`, '+{}');
  const inShell = (file) => bash(`cd .codex && apply_patch <<'EOF'\n${adding(file)}\nEOF`);
  expect(await call('apply_patch', { command: adding('hooks.json') }).before()).toBeUndefined();
  expect(reasonOf(await call('apply_patch', { command: adding('.codex/hooks.json') }).before())).toContain('readOnly');
  expect(reasonOf(await inShell('hooks.json').before())).toContain('readOnly');
  expect(await bash(`apply_patch <<'EOF'\n${adding('b.txt')}\nEOF`).before()).toBeUndefined();
});

test('a patch names what it writes, moves and deletes', () => {
  const patch = patchOf(
    ...['*** Update File: a b.txt\r', '*** Move to: 文档.txt', '@@', '+*** Delete File: only-text'],
    ...['*** Delete File: old.txt', '*** Add File: /srv/new.txt', '+x'],
  );
  expect(filesOfPatch(patch)).toEqual({ writes: ['文档.txt', '/srv/new.txt'], deletes: ['a b.txt', 'old.txt'] });
});

test('a patch that names no file blocks', async () => {
  const { raw, call } = workplace('codex');
  const result = await raw(call('apply_patch', { command: '--- a\n+++ b' }).event);
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('names no file') });
});

test('a patch can be undone', async () => {
  const { call, cli, project } = workplace('codex', { 'old.txt': 'kept' });
  const patch = call('apply_patch', { command: patchOf('*** Delete File: old.txt', '*** Add File: new.txt', '+x') });
  expect(await patch.before()).toBeUndefined();
  rmSync(join(project, 'old.txt'));
  writeFileSync(join(project, 'new.txt'), 'x\n');
  await patch.after('Success.');
  await cli(['undo', '--session', 'codex:one']);
  expect([readFileSync(join(project, 'old.txt'), 'utf8'), existsSync(join(project, 'new.txt'))]).toEqual([
    'kept',
    false,
  ]);
});

test('a result that holds a secret is replaced by its redacted text', async () => {
  const { bash } = workplace('codex');
  const token = ['ghp', 'r8Kd2LmQ9xZv4TbN7cWy1HsJ6pFg3AeU0iOo'].join('_');
  const command = bash('git remote -v');
  await command.before();
  const reply = await command.after(`origin ${token} (fetch)`);
  expect(reply).toEqual({ decision: 'block', reason: expect.stringMatching(/origin \[gatelatch:REDACTED.*\(fetch\)/) });
});
