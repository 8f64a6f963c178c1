import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openSnapshots } from '../../src/undo/index.js';
import { tempFolder } from '../support/folders.js';
import { picture } from '../undo/support.js';

function setUp(files = {}, settings = {}) {
  const root = tempFolder(files);
  const home = tempFolder();
  // A new engine each time, as each hook process has.
  const open = () => openSnapshots(settings, { home, folder: home });
  const at = (name) => join(root, name);
  const write = (name, content) => {
    fs.mkdirSync(dirname(at(name)), { recursive: true });
    fs.writeFileSync(at(name), content);
  };
  const call = async (names, action) => {
    const { manifest } = await open().capture(names.map(at));
    action();
    const { manifest: sealed } = await open().seal(JSON.parse(JSON.stringify(manifest)));
    return sealed && JSON.parse(JSON.stringify(sealed));
  };
  const store = join(home, 'snapshots');
  const blobs = () => fs.readdirSync(store).flatMap((name) => (name.length === 64 ? [join(store, name)] : []));
  const remove = (name) => fs.rmSync(at(name), { recursive: true, force: true });
  return { root, home, open, at, write, remove, call, blobs, read: (name) => fs.readFileSync(at(name), 'utf8') };
}

describe('restore', () => {
  test('brings back bytes, modes, links and empty folders, and can itself be undone', async () => {
    const { root, open, at, call, remove } = setUp({ 'd/run.sh': 'x', 'd/深/b.bin': Buffer.from([0, 255]), 'd/e': '' });
    fs.chmodSync(at('d/run.sh'), 0o751);
    fs.mkdirSync(at('d/empty'), 0o710);
    fs.symlinkSync('../nowhere', at('d/link'));
    const before = picture(root);
    const { inverse, restored } = await open().restore([await call(['d'], () => remove('d'))]);
    expect(picture(root)).toEqual(before);
    expect(restored).toContain(at('d/link'));
    await open().restore([inverse]);
    expect(fs.readdirSync(root)).toEqual([]);
  });

  test('removes created files and parents, but not a folder that has gained other files', async () => {
    const { open, at, call, write } = setUp();
    const manifest = await call(['a/b/c.txt'], () => write('a/b/c.txt', 'new'));
    write('a/mine.txt', 'mine');
    expect((await open().restore([manifest])).removed).toEqual([at('a/b'), at('a/b/c.txt')]);
    expect(fs.readdirSync(at('a'))).toEqual(['mine.txt']);
  });

  test('leaves later edits to files that the call did not change', async () => {
    const { open, call, write, read } = setUp({ 'd/a': '1', 'd/b': '1' });
    const manifest = await call(['d'], () => write('d/a', '2'));
    write('d/b', 'mine');
    await open().restore([manifest]);
    expect([read('d/a'), read('d/b')]).toEqual(['1', 'mine']);
  });

  test('refuses a later edit before touching anything; forced, the edit can be had back', async () => {
    const { open, at, call, write, read } = setUp({ a: '1', b: '1' });
    const manifest = await call(['a', 'b'], () => [write('a', '2'), write('b', '2')]);
    write('b', '3');
    await expect(open().restore([manifest])).rejects.toMatchObject({
      code: 'undo_conflict',
      message: expect.stringContaining(at('b')),
    });
    expect(read('a')).toBe('2');
    const { inverse } = await open().restore([manifest], { force: true });
    expect(read('b')).toBe('1');
    await open().restore([inverse]);
    expect(read('b')).toBe('3');
  });

  test('notices an edit made between two calls of a session', async () => {
    const { open, call, write } = setUp({ a: '1' });
    const first = await call(['a'], () => write('a', '2'));
    write('a', 'mine');
    const second = await call(['a'], () => write('a', '3'));
    await expect(open().restore([first, second])).rejects.toMatchObject({ code: 'undo_conflict' });
  });

  test('can leave out edited or named files, and restore those later', async () => {
    const { open, at, call, write, read } = setUp({ a: '1', b: '1', 'd/c': '1' });
    const names = ['a', 'b', 'd/c'];
    const manifest = await call([...names, 'new'], () => [...names, 'new/x', 'new/y'].map((name) => write(name, '2')));
    write('b', 'mine');
    write('new/y', 'mine');
    await expect(open().restore([manifest], { only: [at('z')] })).rejects.toMatchObject({ code: 'not_found' });
    await open().restore([manifest], { only: [at('d')] });
    expect(names.map(read)).toEqual(['2', 'mine', '1']);
    const { skipped, removed } = await open().restore([manifest], { keepEdited: true, except: [at('a')] });
    expect({ skipped, removed }).toEqual({ skipped: ['a', 'b', 'new', 'new/y'].map(at), removed: [at('new/x')] });
    await open().restore([manifest], { keepEdited: true });
    expect([...names, 'new/y'].map(read)).toEqual(['1', 'mine', '1', 'mine']);
    await expect(open().restore([manifest], { keepEdited: true })).rejects.toThrow('every change was left out');
  });

  test('takes back an unsealed call only by force', async () => {
    const { root, open, at, write } = setUp({ 'd/a': '1' });
    const before = picture(root);
    const { manifest } = await open().capture([at('d')]);
    write('d/a', '2');
    write('d/new', '2');
    await expect(open().restore([manifest])).rejects.toMatchObject({ code: 'undo_conflict' });
    await open().restore([manifest], { force: true });
    expect(picture(root)).toEqual(before);
  });

  test('is not redirected by a link, even by force', async () => {
    const { open, at, call, write, remove, read } = setUp({ 'd/a': '1', b: '1' });
    const outside = tempFolder({ a: '2' });
    const inFolder = await call(['d/a'], () => write('d/a', '2'));
    const file = await call(['b'], () => write('b', '2'));
    remove('d');
    remove('b');
    fs.symlinkSync(outside, at('d'));
    fs.symlinkSync(join(outside, 'a'), at('b'));
    await expect(open().restore([inFolder], { force: true })).rejects.toMatchObject({ code: 'undo_conflict' });
    await open().restore([file], { force: true });
    expect([read('b'), fs.readFileSync(join(outside, 'a'), 'utf8')]).toEqual(['1', '2']);
  });

  test('touches nothing when a blob is damaged', async () => {
    const { root, open, call, remove, blobs } = setUp({ a: '1', b: '2' });
    const manifest = await call(['a', 'b'], () => [remove('a'), remove('b')]);
    fs.writeFileSync(blobs()[1], 'rot');
    await expect(open().restore([manifest])).rejects.toMatchObject({ code: 'undo_expired' });
    expect(fs.readdirSync(root)).toEqual([]);
  });

  test('any session is undone exactly, and so is its undo', async () => {
    const name = fc.array(fc.constantFrom('a', 'b'), { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/'));
    const step = fc.tuple(fc.constantFrom('write', 'remove', 'move', 'chmod'), name, name, fc.boolean());
    const session = fc.asyncProperty(fc.array(step, { maxLength: 8 }), async (steps) => {
      const { root, open, at, write, remove } = setUp({ 'a/a': '1', 'a/b/a': '2', b: '3' });
      const actions = {
        write,
        remove,
        move: (from, to) => fs.renameSync(at(from), at(to)),
        chmod: (path) => fs.chmodSync(at(path), 0o700),
      };
      const before = picture(root);
      const manifests = [];
      for (const [action, first, second, crashes] of steps) {
        const { manifest } = await open().capture([at(first), at(second)]);
        // Steps that the file system refuses are part of the sample.
        await (async () => actions[action](first, second))().catch(() => {});
        manifests.push(crashes ? manifest : (await open().seal(manifest)).manifest);
      }
      const after = picture(root);
      fc.pre(JSON.stringify(after) !== JSON.stringify(before));
      const { inverse } = await open().restore(manifests.filter(Boolean), { force: steps.some((parts) => parts[3]) });
      expect(picture(root)).toEqual(before);
      await open().restore([inverse]);
      expect(picture(root)).toEqual(after);
    });
    await fc.assert(session, { numRuns: 80 });
  }, 30_000);
});

describe('preview and seal', () => {
  test('a call that changed nothing leaves no manifest', async () => {
    const { call, write } = setUp({ a: '1' });
    expect(await call(['a', 'x/y'], () => write('a', '1'))).toBeUndefined();
  });

  test('the digest follows content, mode and names, and a preview writes nothing', async () => {
    const { home, open, at, write } = setUp({ 'd/a': '12', 'd/b': '345' });
    const preview = () => open().preview([at('d'), at('d/a'), at('absent')]);
    const first = await preview();
    expect(first).toMatchObject({ undoable: true, affected: { count: 2, bytes: 5 } });
    write('d/a', '12');
    expect((await preview()).digest).toBe(first.digest);
    const digests = new Set([first.digest]);
    for (const edit of [() => write('d/a', '21'), () => fs.chmodSync(at('d/b'), 0o700), () => write('absent', '')]) {
      edit();
      digests.add((await preview()).digest);
    }
    expect(digests.size).toBe(4);
    expect(fs.readdirSync(home)).toEqual([]);
  });

  test.each([
    [{ maxCallFiles: 2 }, 'maxCallFiles'],
    [{ maxCallMegabytes: 0.005 }, 'maxCallMegabytes'],
    [{ enabled: false }, 'switched off'],
  ])('with %j it cannot be undone', async (settings, why) => {
    const { open, at } = setUp({ 'd/a': '1', 'd/b': '2' }, settings);
    expect(await open().preview([at('d')])).toMatchObject({ undoable: false, why: expect.stringContaining(why) });
    expect((await open().capture([at('d')])).obstacle).toContain(why);
  });

  test('a pipe cannot be undone, and is not opened', async () => {
    const { open, at } = setUp();
    execFileSync('mkfifo', [at('pipe')]);
    expect(await open().preview([at('pipe')])).toMatchObject({ undoable: false });
  });
});

describe('the store', () => {
  test('keeps equal content once, and a long listing out of the manifest', async () => {
    const files = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`d/${index}`, 'same']));
    const { open, at, blobs } = setUp(files);
    expect(JSON.stringify(await open().capture([at('d')])).length).toBeLessThan(500);
    expect(blobs()).toHaveLength(2);
  });

  test('stays under its size with no sweep, giving up the oldest', async () => {
    const { open, call, write, blobs } = setUp({ a: 'first' }, { maxMegabytes: 1 });
    const manifests = [];
    for (let round = 0; round < 30; round++) {
      manifests.push(await call(['a'], () => write('a', Buffer.alloc(100_000, round))));
      expect(blobs().reduce((sum, file) => sum + fs.statSync(file).size, 0)).toBeLessThanOrEqual(2 ** 20);
    }
    await expect(open().restore(manifests.slice(1))).rejects.toMatchObject({ code: 'undo_expired' });
    expect(await open().restorable()(manifests[1])).toEqual([]);
    expect((await open().restore(manifests.slice(-3))).restored).toHaveLength(1);
  });

  test('renaming large files evicts no recent snapshot, and each rename can be undone', async () => {
    const large = Object.fromEntries([0, 1, 2, 3, 4, 5].map((index) => [`f${index}`, Buffer.alloc(1_500_000, index)]));
    const { root, open, at, call, remove } = setUp({ ...large, a: '1' }, { maxMegabytes: 4 });
    const before = picture(root);
    const manifests = [await call(['a', 'f0'], () => [remove('a'), remove('f0')])];
    for (const name of Object.keys(large).slice(1)) {
      manifests.push(await call([name, `${name}x`], () => fs.renameSync(at(name), at(`${name}x`))));
    }
    for (const manifest of manifests) await open().restore([manifest]);
    expect(picture(root)).toEqual(before);
  });

  test('forgets what is too old', async () => {
    const { open, call, write, blobs } = setUp({ a: '1' }, { maxDays: 1 });
    const manifest = await call(['a'], () => write('a', '2'));
    await open().sweep();
    expect(blobs()).toHaveLength(1);
    vi.setSystemTime(Date.now() + 25 * 3_600_000);
    onTestFinished(() => vi.useRealTimers());
    await expect(open().restore([manifest])).rejects.toMatchObject({ code: 'undo_expired' });
    await open().sweep();
    expect(blobs()).toEqual([]);
  });
});
