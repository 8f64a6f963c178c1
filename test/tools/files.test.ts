import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import { describe, expect, test } from 'vitest';
import { fileTools } from '../../src/tools/files/index.js';
import { bareTools } from './files-environment.js';

const setUp = (files, document) => bareTools(fileTools, files, document);
const text = (path) => fs.readFileSync(path, 'utf8');

describe('reading', () => {
  test.each(['', '\uFEFFa,b\r\n1,2\r\n', '你好 🙂'])('%j comes back exactly', async (content) => {
    const { run, at } = setUp({ 'work/a': content });
    expect(await run('file_read', { path: at('a') })).toBe(content);
  });

  test('a file is given whole or refused', async () => {
    const files = { 'work/fits': '1234', 'work/big': '12345', 'work/binary': Buffer.from([0xff, 0xfe]) };
    const { run, at, work } = setUp(files, { files: { maxBytes: 4 } });
    execFileSync('mkfifo', [at('pipe')]);
    expect(await run('file_read', { path: at('fits') })).toBe('1234');
    await expect(run('file_read', { path: at('big') })).rejects.toThrow('files.maxBytes');
    await expect(run('file_read', { path: at('binary') })).rejects.toThrow('not UTF-8');
    await expect(run('file_read', { path: at('pipe') })).rejects.toThrow('not a regular file');
    await expect(run('file_read', { path: work })).rejects.toThrow('a folder');
    await expect(run('file_read', { path: at('absent') })).rejects.toThrow(at('absent'));
  });

  test('a listing says how much it left out', async () => {
    const { run, at } = setUp({ 'work/d/a': '12', 'work/d/b/x': '', 'work/d/c': '' }, { files: { maxEntries: 2 } });
    expect(await run('file_list', { path: at('d') })).toEqual({
      entries: [
        { name: 'a', type: 'file', bytes: 2 },
        { name: 'b', type: 'folder' },
      ],
      more: 1,
    });
  });
});

describe('changing', () => {
  test('a write makes parents, keeps the mode, and does not write through a hard link', async () => {
    const { run, at, userHome } = setUp({ outside: 'old' });
    fs.linkSync(join(userHome, 'outside'), at('run.sh'));
    fs.chmodSync(at('run.sh'), 0o750);
    await run('file_write', { path: at('run.sh'), content: 'new' });
    expect(await run('file_write', { path: at('x/y/z'), content: '好' })).toEqual({ bytes: 3, created: true });
    expect([text(at('run.sh')), text(at('x/y/z')), text(join(userHome, 'outside'))]).toEqual(['new', '好', 'old']);
    expect(fs.statSync(at('run.sh')).mode & 0o777).toBe(0o750);
  });

  test('a write that is stopped leaves the old file and no draft', async () => {
    const { run, at } = setUp({ 'work/d/a': 'old' });
    await expect(
      run('file_write', { path: at('d/a'), content: '' }, { signal: AbortSignal.abort() }),
    ).rejects.toThrow();
    expect([fs.readdirSync(at('d')), text(at('d/a'))]).toEqual([['a'], 'old']);
  });

  test('a move never replaces', async () => {
    const { run, at } = setUp({ 'work/a': 'a', 'work/b': 'b', 'work/d/x': 'x' });
    fs.mkdirSync(at('empty'));
    await expect(run('file_move', { from: at('a'), to: at('b') })).rejects.toMatchObject({ code: 'exists' });
    await expect(run('file_move', { from: at('d'), to: at('empty') })).rejects.toMatchObject({ code: 'exists' });
    await run('file_move', { from: at('a'), to: at('new/a') });
    await run('file_move', { from: at('d'), to: at('new/d') });
    expect(['b', 'new/a', 'new/d/x'].map((name) => text(at(name)))).toEqual(['b', 'a', 'x']);
  });

  test.each([
    ['.docker/config.json', '.docker', 'plain', false],
    ['app/.env', 'app', 'node_modules/app', false],
    ['draft/config.toml', 'draft', '.cargo', false],
    ['app/.env', 'app', 'apps/web', true],
    ['app/AGENTS.md', 'app', 'apps/web', true],
  ])('with %s in it, moving %s to %s passes: %s', async (file, from, to, passes) => {
    const { run, at } = setUp({ [`work/${file}`]: 'x' });
    const outcome = await run('file_move', { from: at(from), to: at(to) }).catch((error) => error.code);
    expect(outcome).toEqual(passes ? { moved: true } : 'path_protected');
  });

  test('a delete removes links, not what they lead to', async () => {
    const { run, at, userHome } = setUp({ 'work/d/e/a': '', 'outside/keep': 'kept' });
    fs.symlinkSync(join(userHome, 'outside'), at('d/link'));
    expect(await run('file_delete', { path: at('d') })).toEqual({ deleted: 4 });
    expect([fs.existsSync(at('d')), text(join(userHome, 'outside/keep'))]).toEqual([false, 'kept']);
  });
});

describe('the preview of a write', () => {
  const lines = (prefix) => Array.from({ length: 30_000 }, (_, index) => `${prefix}${index}`).join('\n');
  test.each([
    ['an edit', 'a\nb\nc\n', 'a\nB\nc\n'],
    ['a lost line end', 'a\n', 'a'],
    ['emptying', 'a\nb\n', ''],
    ['filling', '', 'a\nb'],
    ['a rewrite too large to search', lines('old'), lines('new')],
  ])('of %s is a patch that applies', async (_, before, content) => {
    const { tools, at } = setUp({ 'work/a': before });
    expect(applyPatch(before, await tools.file_write.preview({ path: at('a'), content }))).toBe(content);
  });
});

describe('a link swapped in after the check', () => {
  const attempts = (at) => [
    ['file_read', { path: at('d/a') }],
    ['file_list', { path: at('d') }],
    ['file_write', { path: at('d/a'), content: 'changed' }],
    ['file_write', { path: at('d/new/b'), content: 'changed' }],
    ['file_move', { from: at('d/a'), to: at('taken') }],
    ['file_move', { from: at('.keep'), to: at('d/planted') }],
    ['file_delete', { path: at('d/a') }],
  ];

  test('redirects nothing', async () => {
    const { run, at, userHome } = setUp({ 'outside/a': 'private' });
    fs.symlinkSync(join(userHome, 'outside'), at('d'));
    fs.symlinkSync(join(userHome, 'outside/a'), at('last'));
    const atLastPlace = ['file_read', 'file_write'].map((name) => [name, { path: at('last'), content: 'changed' }]);
    for (const [name, args] of [...attempts(at), ...atLastPlace]) await expect(run(name, args)).rejects.toThrow();
    expect([fs.readdirSync(join(userHome, 'outside')), text(join(userHome, 'outside/a'))]).toEqual([['a'], 'private']);
  });

  test.runIf(process.platform === 'linux')(
    'nor does one that another process keeps swapping',
    async () => {
      const { run, at, work, userHome } = setUp({
        'outside/a': 'private',
        'outside/private': '',
        'work/real/a': 'ours',
      });
      fs.symlinkSync(join(userHome, 'outside'), at('link'));
      const swap = `const fs = require('fs'); console.log();
      for (;;) for (const name of ['real', 'link']) {
        try { fs.renameSync(name, 'd'); fs.renameSync('d', name); } catch { try { fs.renameSync('d', 'x' + Math.random()); } catch {} }
      }`;
      const swapper = spawn(process.execPath, ['-e', swap], { cwd: work });
      const results = [];
      try {
        await once(swapper.stdout, 'data');
        for (let round = 0; round < 300; round++) {
          for (const [name, args] of attempts(at)) results.push(await run(name, args).catch(() => undefined));
        }
      } finally {
        swapper.kill('SIGKILL');
        await once(swapper, 'exit');
      }
      expect(JSON.stringify(results)).not.toContain('private');
      expect(fs.readdirSync(join(userHome, 'outside'))).toEqual(['a', 'private']);
      expect(text(join(userHome, 'outside/a'))).toBe('private');
    },
    30_000,
  );
});
