import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { workplace } from '../hooks/support.js';
import { tempFolder } from '../support/folders.js';
import { by, codesOf, PACKAGE_URL, runNode, testGate } from '../support/gate.js';
import { picture } from './support.js';

const GIT = 'git -c user.name=t -c user.email=t@example.com';
const tools = { sh: { risk: { read: 'low', write: 'medium' }, args: { command: { kind: 'shell' } } } };

/** A host that runs commands in a scratch project. The gate is shown only `sh task.sh`, so it knows no target. */
async function project(files = {}, undo = {}) {
  const [root, home] = [tempFolder(files), tempFolder()];
  const options = {
    home,
    store: join(home, 'gate.db'),
    policy: { workspace: root, undo, limits: { turn: { calls: 100 }, rate: { perTool: 100 } } },
    tools,
  };
  const gate = await testGate(options);
  const session = await gate.session();
  const sh = (script) => spawnSync('sh', ['-c', script], { cwd: root, env: { PATH: process.env.PATH, HOME: home } });
  let count = 0;
  const before = (command = `sh task.sh ${count++}`) =>
    session.before({ tool: 'sh', args: { command } }, { mayDrop: true, hostAsks: true });
  const after = ({ callId }) => session.after({ callId, result: '' });
  const run = async (script, command?) => {
    const cleared = await before(command);
    sh(script);
    return after(cleared);
  };
  const at = (name) => join(root, name);
  const read = (name) => fs.readFileSync(at(name), 'utf8');
  const undoAll = (more = {}) => gate.undo({ session: session.id }, { by, ...more });
  return { root, gate, options, sh, before, after, run, at, read, undoAll };
}

describe('a checkpoint', () => {
  test('takes back any file commands, byte for byte, with no repository', async () => {
    const name = fc.constantFrom('a', 'b', 'd', 'd/a', 'd/e', 'd/e/f', '.env', 'link', '新 名');
    const command = fc.tuple(name, name, fc.nat(11)).map(([x, y, which]) => {
      const moves = ['mv', 'cp -a', 'cp -r', 'ln -sfn', 'ln'].map((program) => `${program} "${x}" "${y}"`);
      const edits = ['rm -rf', 'mkdir -p', 'chmod 750', 'echo x >>', 'printf 9 >'].map((start) => `${start} "${x}"`);
      return [...moves, ...edits, `tar cf - "${x}" | tar xf - -C "${y}"`, `sed -i s/1/2/ "${x}"`][which];
    });
    const calls = fc.array(fc.array(command, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 });
    const law = fc.asyncProperty(calls, async (scripts) => {
      const { root, gate, sh, run, undoAll } = await project({ a: '1', 'd/a': '11', 'd/e/f': '', '.env': 'A=1' });
      sh('ln -s d/a link');
      const before = picture(root);
      for (const script of scripts) await run(script.join('; '));
      const after = picture(root);
      fc.pre(JSON.stringify(after) !== JSON.stringify(before));
      const { callId } = await undoAll();
      expect(picture(root)).toEqual(before);
      await gate.undo(callId, { by });
      expect(picture(root)).toEqual(after);
    });
    await fc.assert(law, { numRuns: 25 });
  }, 60_000);

  test('covers ignored and tracked files, leaves out what can be rebuilt, and leaves the repository alone', async () => {
    const covered = ['.env', 'data/dev.db', 'build/tracked.sh', 'src/target/a.js'];
    const rebuilt = ['dist/a.js', 'node_modules/a/a.js', 'py/a.py', 'debug.log'];
    const files = Object.fromEntries([...covered, ...rebuilt, 'py/pyvenv.cfg'].map((name) => [name, 'old']));
    const { gate, sh, run, at, read } = await project({ ...files, '.gitignore': '.env\ndata\nbuild\ndist/\n*.log' });
    sh(`git init -q . && git add -f build && ${GIT} commit -qm start`);
    const times = () => execFileSync('find', [at('.git'), at('src'), '-printf', '%p %T@ %C@\n'], { encoding: 'utf8' });
    const untouched = times();
    await run('true');
    expect(times()).toBe(untouched);
    expect(await gate.undoable()).toEqual([]);

    const { callId } = await run(
      `for f in ${[...covered, ...rebuilt].join(' ')}; do echo new > $f; done; ${GIT} commit -qam next`,
    );
    const repository = picture(at('.git'));
    expect((await gate.undo(callId, { by })).restored).toEqual(covered.map(at).sort());
    expect(covered.map(read)).toEqual(covered.map(() => 'old'));
    expect(picture(at('.git'))).toEqual(repository);
  });

  test('does not take a folder for new or gone when only its ignore rule changed', async () => {
    const { gate, run, at } = await project({ '.gitignore': 'dist', 'dist/a': '1', 'out/a': '1' });
    const { callId } = await run('echo out > .gitignore');
    expect(await gate.undo(callId, { by })).toMatchObject({ restored: [at('.gitignore')], removed: [] });
  });

  test.each([
    ['mv b.txt link', 'inside'],
    ['mv b.txt link', 'outside'],
    ['ln -sf b.txt link', 'outside'],
    ['sed -i s/a/c/ link', 'outside'],
  ])('restores a link that `%s` replaced %s the workspace', async (command, where) => {
    const files = { 'a.txt': 'a', 'b.txt': 'b' };
    const { root, sh, run, undoAll } = await project(files);
    const folder = where === 'inside' ? root : tempFolder(files);
    sh(`cd ${folder} && ln -s a.txt link`);
    const before = picture(folder);
    await run(`cd ${folder} && ${command}`, `cd ${folder} && ${command}`);
    await undoAll();
    expect(picture(folder)).toEqual(before);
    await expect(undoAll()).rejects.toMatchObject({ code: 'not_found' });
  });

  test("keeps the user's edits between calls out of the calls", async () => {
    const { sh, run, read, undoAll } = await project({ a: '1', b: '1' });
    await run('printf 2 > a');
    sh('printf mine > b; printf mine > c');
    await run('printf 3 > a');
    await undoAll();
    expect(['a', 'b', 'c'].map(read)).toEqual(['1', 'mine', 'mine']);
  });

  test('takes back calls that overlapped', async () => {
    const { sh, before, after, read, undoAll } = await project({ a: '1', b: '1' });
    const [first, second] = [await before(), await before()];
    sh('printf 2 > a');
    await after(second);
    sh('printf 3 > a; printf 2 > b');
    await after(first);
    await undoAll();
    expect(['a', 'b'].map(read)).toEqual(['1', '1']);
  });

  test('follows a background command, whose later changes need force', async () => {
    const { gate, sh, before, after, at, read } = await project({ a: '1', b: '1' });
    const { callId } = await after(await before('sh task.sh &'));
    expect(await gate.undoable()).toEqual([]);
    sh('printf 2 > a; printf mine > b');
    expect(await gate.undoable()).toMatchObject([{ callId, paths: [at('a'), at('b')] }]);
    await expect(gate.undo(callId, { by })).rejects.toMatchObject({ code: 'undo_conflict' });
    await gate.undo(callId, { by, force: true, except: [at('b')] });
    expect(['a', 'b'].map(read)).toEqual(['1', 'mine']);
  });

  test('of a call that was never reported restores only the files that a person names', async () => {
    const { gate, sh, before, at, read, undoAll } = await project({ a: '1' });
    const { callId } = await before('rm a');
    sh('printf mine > a');
    expect(await gate.undoable()).toEqual([]);
    await expect(undoAll({ force: true })).rejects.toMatchObject({ code: 'not_found' });
    await expect(gate.undo(callId, { by, force: true })).rejects.toThrow('may have been declined');
    expect(read('a')).toBe('mine');
    expect(await gate.undoable({ unreported: true })).toMatchObject([{ callId }]);
    await gate.undo(callId, { by, force: true, only: [at('a')] });
    expect(read('a')).toBe('1');
  });

  test('shows what a command planted, and not what git does for itself', async () => {
    const planted = ['.claude/settings.json', '.git/hooks/pre-commit'];
    const { gate, sh, run, at } = await project(Object.fromEntries(planted.map((name) => [`tpl/${name}`, 'x'])));
    sh('git init -q .');
    expect((await run('git remote add origin ../elsewhere; echo 1 > a')).warning).toBeUndefined();
    const { warning, text, callId } = await run('cp -r tpl/. . && git config core.hooksPath tpl');
    const paths = [planted[0], '.git/config', planted[1]].map(at);
    for (const path of paths) expect(warning).toContain(path);
    expect(text).toContain('decide what runs later');
    expect(await gate.audit.query({ event: 'files.planted' })).toMatchObject([{ callId, paths }]);
    await gate.undo(callId, { by });
    expect(planted.filter((name) => fs.existsSync(at(name)))).toEqual([]);
  });

  test('says once, before the command, what it cannot cover, and an undo says what it did not restore', async () => {
    const { gate, sh, before, after, at } = await project(
      { big: 'x'.repeat(200_000), a: '1' },
      { maxCallMegabytes: 1 },
    );
    const cleared = await before();
    expect(cleared).toMatchObject({ status: 'ok', warning: expect.stringContaining(at('big')) });
    sh('rm big a');
    await after(cleared);
    expect(await gate.undo(cleared.callId, { by })).toMatchObject({ restored: [at('a')], uncovered: [at('big')] });
    fs.writeFileSync(at('big'), 'x'.repeat(200_000));
    expect((await before()).warning).toBeUndefined();
  });

  test('gives up on too many files, and still keeps the named ones', async () => {
    const files = Object.fromEntries(Array.from({ length: 21 }, (_, index) => [`f${index}`, '1']));
    const { before } = await project(files, { maxCallFiles: 2 });
    const cleared = await before('echo 2 > f1');
    expect(cleared).toMatchObject({ status: 'ok', warning: expect.stringContaining('more than 20 files') });
    expect(codesOf(await before('touch f1 f2 f3'))).toContain('cannot_undo');
    expect(codesOf(await before('git ls-files | xargs sed -i s/1/2/'))).toContain('cannot_undo');
  });

  test('stays within the size of the store, and copies again what was evicted', async () => {
    const { gate, options, run, read } = await project({ a: 'first', db: '' }, { maxMegabytes: 1 });
    const store = join(options.home, 'snapshots');
    for (let round = 0; round < 30; round++) await run('head -c 50000 /dev/urandom > db');
    const sizes = fs.readdirSync(store).map((name) => fs.statSync(join(store, name)).size);
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(2 ** 20);
    expect((await gate.undoable()).length).toBeLessThan(25);
    await gate.undo((await run('rm a')).callId, { by });
    expect(read('a')).toBe('first');
  }, 30_000);
});

test('a workspace large enough for several threads is scanned to the same result', async () => {
  const [root, home] = [tempFolder({ seed: '1' }), tempFolder()];
  for (let index = 0; index < 20_500; index++) {
    const folder = join(root, `d${Math.floor(index / 500)}`);
    if (index % 500 === 0) fs.mkdirSync(folder);
    fs.symlinkSync('../seed', join(folder, `f${index}`));
  }
  const { createGate } = await import(PACKAGE_URL);
  const gate = await createGate({ home, store: ':memory:', policy: { workspace: root }, tools });
  onTestFinished(() => gate.close());
  const session = await gate.session();
  const { callId } = await session.before({ tool: 'sh', args: { command: 'sh task.sh' } });
  const changed = ['d0/f0', 'd9/f4999'].map((name) => join(root, name));
  for (const path of changed) execFileSync('ln', ['-sfn', 'other', path]);
  await session.after({ callId, result: '' });
  expect(await gate.undo(callId, { by })).toMatchObject({ restored: changed, removed: [] });
}, 60_000);

test('an undo that is killed can be run again, and then taken back whole', async () => {
  const { root, gate, options, sh, run } = await project({ 'd/a': '1', 'd/b': '2', c: '3', e: '4' });
  const before = picture(root);
  const { callId } = await run('rm -r d; echo file > d; rm c; ln -s e c; echo 5 > e');
  sh('echo mine > e');
  const edited = picture(root);
  const killed = `import fs from 'node:fs';
    const { createGate } = await import('${PACKAGE_URL}');
    const gate = await createGate(${JSON.stringify(options)});
    const rename = fs.renameSync;
    fs.renameSync = (from, to) => (rename(from, to), to.endsWith('/e') && process.kill(process.pid, 'SIGKILL'));
    await gate.undo('${callId}', { by: { subject: 'ann' }, force: true });`;
  expect((await runNode(['--input-type=module', '-e', killed])).signal).toBe('SIGKILL');
  const again = await gate.undo(callId, { by });
  expect(picture(root)).toEqual(before);
  expect(await gate.audit.query({ event: 'undo.done' })).toMatchObject([
    { subject: 'operator', paths: expect.arrayContaining([join(root, 'e')]) },
  ]);
  await gate.undo(again.callId, { by });
  expect(picture(root)).toEqual(edited);
});

test('hook processes take the checkpoint, and the command line restores part of it', async () => {
  const { project: root, bash, cli } = workplace('claude-code', { a: '1', b: '1' });
  const call = bash('npm run generate');
  await call.before();
  for (const name of ['a', 'b']) fs.writeFileSync(join(root, name), '2');
  await call.after({ stdout: '', stderr: '' });
  fs.writeFileSync(join(root, 'b'), 'mine');
  const { status, stdout, stderr } = await cli(['undo', '--session', 'claude-code:one', '--keep-edited']);
  expect(stderr).toBe('');
  expect(stdout).toContain(`restored ${join(root, 'a')}\nskipped  ${join(root, 'b')}`);
  expect([status, fs.readFileSync(join(root, 'a'), 'utf8')]).toEqual([0, '1']);
}, 30_000);
