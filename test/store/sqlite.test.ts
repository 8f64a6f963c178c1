import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { openStore } from '../../src/store/open.js';
import { tempFolder } from '../support/folders.js';
import { counter, entry, increment, open, sqlite, writerProgram } from './backends.js';

test('makes its folder and files private', async () => {
  const folder = join(tempFolder(), 'new');
  await (await open(join(folder, 'gate.db'))).transact('t', increment);
  const modes = ['.', ...readdirSync(folder)].map((name) => statSync(join(folder, name)).mode & 0o777);
  expect(modes).toEqual([0o700, 0o600, 0o600, 0o600]);
});

test("refuses a text file and another program's database, and leaves them as they were", async () => {
  const folder = tempFolder({ 'notes.txt': 'Some notes.\n'.repeat(99), 'empty.db': '' });
  await sqlite.administer(join(folder, 'app.db'), 'CREATE TABLE users (name)');
  for (const file of [join(folder, 'notes.txt'), join(folder, 'app.db')]) {
    const before = readFileSync(file);
    await expect(openStore(file)).rejects.toMatchObject({
      code: 'store_invalid',
      message: expect.stringContaining(file),
    });
    expect(readFileSync(file)).toEqual(before);
  }
  expect(await (await open(join(folder, 'empty.db'))).transact('t', increment)).toBe(1);
});

test('refuses to replace an entry', async () => {
  const location = await sqlite.create();
  await (await open(location)).transact('t', (transaction) => transaction.append(entry()));
  const replace = sqlite.administer(location, 'REPLACE INTO audit_log SELECT * FROM audit_log');
  await expect(replace).rejects.toThrow('append-only');
});

test('refuses a newer schema, a folder and a URL of another kind', async () => {
  const location = await sqlite.create();
  await (await openStore(location)).close();
  await sqlite.administer(location, 'PRAGMA user_version = 99');
  await expect(openStore(location)).rejects.toMatchObject({ code: 'store_too_new' });
  await expect(openStore(tempFolder())).rejects.toMatchObject({ code: 'store_unavailable' });
  await expect(openStore('mysql://user:secret@127.0.0.1/db')).rejects.toThrow(/^a store is the path/);
});

test('processes that start together on a new file all succeed', async () => {
  const [location, home, write] = [await sqlite.create(), tempFolder(), writerProgram()];
  await Promise.all(['a', 'b', 'c', 'd'].map((name) => write({ location, home, name, times: 1 })));
  expect(await (await open(location)).transact('t', increment)).toBe(5);
});

test('a locked file stops neither reads nor the event loop, ends in a refusal, and service resumes', async () => {
  const location = await sqlite.create();
  const store = await open(location);
  const other = new Sqlite(location).exec('BEGIN IMMEDIATE');
  let ticks = 0;
  const timer = setInterval(() => ticks++, 10);
  expect(await store.read('t', (view) => view.get(counter, 'n'))).toBeUndefined();
  await expect(store.transact('t', increment)).rejects.toMatchObject({ code: 'store_unavailable' });
  clearInterval(timer);
  expect(ticks).toBeGreaterThan(20);
  setTimeout(() => other.close(), 50);
  expect(await store.transact('t', increment)).toBe(1);
});

test('a failed commit leaves nothing behind, not even in the cache', async () => {
  const location = await sqlite.create();
  const store = await open(location);
  await sqlite.administer(
    location,
    "CREATE TRIGGER fault BEFORE INSERT ON events BEGIN SELECT RAISE(ABORT, 'full'); END",
  );
  const work = (emits) => (transaction) => {
    transaction.append(entry());
    if (emits) transaction.emit('x', {});
    return increment(transaction);
  };
  await expect(store.transact('t', work(true))).rejects.toMatchObject({ code: 'store_unavailable' });
  expect(await store.transact('t', work(false))).toBe(1);
  expect(await store.heads()).toMatchObject([{ seq: 1 }]);
});

test('a record that cannot be read is a fault, even if the caller swallows it', async () => {
  const location = await sqlite.create();
  const store = await open(location);
  await store.transact('t', increment);
  await sqlite.administer(location, "UPDATE records SET value = '{'");
  const swallowing = (view) => {
    try {
      return view.get(counter, 'n');
    } catch {
      return 0;
    }
  };
  await expect(store.read('t', swallowing)).rejects.toMatchObject({ code: 'store_unavailable' });
  await expect(store.transact('t', swallowing)).rejects.toMatchObject({ code: 'store_unavailable' });
});

test('a read sees one moment, though another connection commits in the middle of it', async () => {
  const location = await sqlite.create();
  const store = await open(location);
  await store.transact('t', (transaction) => ['a', 'b'].map((key) => increment(transaction, key)));
  const reader = await open(location);
  const seen = await reader.read('t', (view) => {
    const a = view.get(counter, 'a');
    void sqlite.administer(location, 'UPDATE records SET value = value + 1');
    return [a, view.get(counter, 'b')];
  });
  expect(seen).toEqual([2, 2]);
});

test('opens a backup made while it runs', async () => {
  const location = await sqlite.create();
  await (await open(location)).transact('t', increment);
  await sqlite.administer(location, `VACUUM INTO '${location}.copy'`);
  const copy = await open(`${location}.copy`);
  for (const expected of [1, 2]) {
    expect(await copy.read('t', (view) => view.get(counter, 'n'))).toBe(expected);
    await copy.transact('t', (transaction) => transaction.flush() ?? increment(transaction));
  }
});

test("closing one connection keeps the other's locks, so it still sees what other processes commit", async () => {
  const location = await sqlite.create();
  const [one, two] = [await open(location), await open(location)];
  const count = (store) => store.read('t', (view) => view.get(counter, 'n'));
  for (const store of [one, one, two, two]) await count(store);
  await two.close();
  const write = writerProgram();
  for (const expected of [1, 2]) {
    await write({ location, home: tempFolder(), name: 'a', times: 1 });
    expect(await count(one)).toBe(expected);
  }
});

test('short-lived processes lose nothing and keep the write-ahead log short', async () => {
  const location = await sqlite.create();
  const sizes = [];
  for (let run = 1; run <= 60; run++) {
    const store = await openStore(location, { shortLived: true });
    expect(await store.transact('t', (transaction) => transaction.append(entry()) ?? increment(transaction))).toBe(run);
    await store.close();
    sizes.push(statSync(`${location}-wal`, { throwIfNoEntry: false })?.size ?? 0);
  }
  expect(Math.max(...sizes)).toBeLessThan(256 * 1024);
  expect(sizes.filter((size) => size > 0).length).toBeGreaterThan(40);
});

test.each([10, 20_000])('leaves no bytes of a replaced record of %i characters in the closed file', async (size) => {
  const location = await sqlite.create();
  const store = await open(location);
  for (const value of [`${'x'.repeat(size)}hunter2`.repeat(8), 'redacted']) {
    await store.transact('t', (transaction) => transaction.put(counter, 'k', value));
  }
  await store.close();
  expect(['hunter2', 'redacted'].map((text) => readFileSync(location).includes(text))).toEqual([false, true]);
});
