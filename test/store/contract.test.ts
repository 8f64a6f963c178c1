import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { openAuditLog } from '../../src/audit/index.js';
import { recordKind } from '../../src/store/types.js';
import { tempFolder } from '../support/folders.js';
import { counter, entry, increment, open, useBackends, writerProgram } from './backends.js';

const item = recordKind('item', (value) => value.index ?? {});
const AWKWARD = [
  '',
  '"',
  '""',
  'a\0b',
  '\ud800',
  '\udc00',
  '\ufffd',
  'a\nb',
  "o'; --",
  '\\',
  '?',
  '$1',
  '{,}',
  'NULL',
  '退款😀',
];

const get = (store, key = 'n', tenant = 't') => store.read(tenant, (view) => view.get(counter, key));
const fail = () => {
  throw new Error('mine');
};

describe.each(useBackends())('$name', (backend) => {
  const fresh = async () => open(await backend.create());
  const pair = async () => {
    const location = await backend.create();
    return [await open(location), await open(location), location];
  };

  test('keeps records apart by tenant, and deletes them', async () => {
    const store = await fresh();
    await store.transact('a', increment);
    expect([await get(store, 'n', 'a'), await get(store, 'n', 'b')]).toEqual([1, undefined]);
    await store.transact('a', (transaction) => transaction.delete(counter, 'n'));
    expect(await get(store, 'n', 'a')).toBeUndefined();
  });

  test('runs concurrent transactions in order, and drops a faulty one alone', async () => {
    const store = await fresh();
    const spoiling = (spoil) => (transaction) => {
      increment(transaction);
      transaction.append(entry());
      transaction.emit('spoilt', {});
      spoil(transaction);
    };
    const works = [
      increment,
      spoiling(fail),
      spoiling((transaction) => transaction.append(entry({ big: 1n }))),
      spoiling((transaction) => transaction.put(counter, 'other', 1n)),
      increment,
    ];
    const results = await Promise.allSettled(works.map((work) => store.transact('t', work)));
    const seen = results.map(({ value, reason }) => value ?? reason.code ?? reason.message);
    expect(seen).toEqual([1, 'mine', 'not_storable', 'not_storable', 2]);
    expect([await store.entries({}), await store.lastEventId('t')]).toEqual([[], 0]);
    await expect(store.read('t', fail)).rejects.toThrow(/^mine$/);
  });

  test('a value that was put or got cannot be changed from outside', async () => {
    const [store, other] = await pair();
    const read = (from) => from.read('t', (view) => view.get(item, 'k'));
    const given = { rows: [{ amount: 1 }] };
    const inTransaction = await store.transact('t', (transaction) => {
      transaction.put(item, 'k', given);
      return transaction.get(item, 'k');
    });
    given.rows[0].amount = 2;
    for (const got of [inTransaction, await read(store), await read(other)]) {
      expect(() => Object.assign(got.rows[0], { amount: 3 })).toThrow(TypeError);
    }
    const [listed] = await store.list(item, { key: 'k' });
    listed.value.rows.pop();
    for (const each of [store, other]) expect(await read(each)).toEqual({ rows: [{ amount: 1 }] });
  });

  test('never answers from a stale cache, also about a missing record', async () => {
    const [one, two] = await pair();
    expect(await get(one)).toBeUndefined();
    await two.transact('t', increment);
    expect(await get(one)).toBe(1);
    await two.transact('t', increment);
    expect(await one.transact('t', increment)).toBe(3);
    await two.transact('t', (transaction) => transaction.delete(counter, 'n'));
    expect(await one.transact('t', increment)).toBe(1);
  });

  test('follows a chain of dependent reads, though the work throws on missing records', async () => {
    const [one, two] = await pair();
    await one.transact('t', (transaction) => {
      for (let link = 0; link < 8; link++) transaction.put(counter, `k${link}`, { next: `k${link + 1}` });
    });
    const walk = (view) => Array.from({ length: 8 }).reduce((key) => view.get(counter, key).next, 'k0');
    expect(await two.read('t', walk)).toBe('k8');
  });

  test('with one unit left, admits one of many callers on two connections', async () => {
    const stores = (await pair()).slice(0, 2);
    const take = (transaction) => transaction.get(counter, 'n') === undefined && increment(transaction) === 1;
    const taken = await Promise.all(Array.from({ length: 10 }, (_, index) => stores[index % 2].transact('t', take)));
    expect(taken.filter(Boolean)).toHaveLength(1);
  });

  test('behaves like a map under any mix of transactions from two connections', async () => {
    const stores = (await pair()).slice(0, 2);
    const step = fc.record({ key: fc.constantFrom('a', 'b', 'c'), act: fc.constantFrom('add', 'delete', 'throw') });
    const rounds = fc.array(fc.tuple(fc.nat(1), fc.array(step, { maxLength: 6 })), { maxLength: 6 });
    let tenants = 0;
    const property = fc.asyncProperty(rounds, async (plan) => {
      const tenant = `t${tenants++}`;
      const model = new Map();
      for (const [which, steps] of plan) {
        const expected = steps.map(({ key, act }) => {
          const next = (model.get(key) ?? 0) + 1;
          if (act !== 'throw') model.set(key, act === 'add' ? next : 0);
          return act === 'throw' ? undefined : next;
        });
        const results = steps.map(({ key, act }) =>
          stores[which].transact(tenant, (transaction) => {
            const next = increment(transaction, key);
            if (act === 'delete') transaction.delete(counter, key);
            return act === 'throw' ? fail() : next;
          }),
        );
        expect((await Promise.allSettled(results)).map((result) => result.value)).toEqual(expected);
      }
    });
    await fc.assert(property, { numRuns: 40 });
  });

  test('holds any text as a tenant, key, value, entry or event', async () => {
    const [one, two] = await pair();
    const long = ['x', 'y'].map((end) => `${'长'.repeat(5000)}${end}`);
    const cases = [...AWKWARD.map((text) => [text, text]), ...long.map((text) => ['t', text])];
    const write = ([tenant, text]) =>
      one.transact(tenant, (transaction) => {
        transaction.put(item, text, { text, index: { at: 1, status: text, session: text } });
        transaction.append(entry({ session: text, tool: text, args: { [text]: text } }));
        transaction.emit(text, { text });
      });
    await Promise.all(cases.map(write));
    for (const [tenant, text] of cases) {
      expect((await two.read(tenant, (view) => view.get(item, text))).text).toBe(text);
      expect(await two.list(item, { status: text, session: text })).toMatchObject([{ tenant, key: text }]);
      expect(await two.entries({ session: text, tool: text })).toMatchObject([{ tenant }]);
      expect(await two.events(tenant, 0, 9)).toContainEqual(expect.objectContaining({ type: text, data: { text } }));
    }
    const audit = openAuditLog(two, { home: tempFolder(), folder: '.' });
    await audit.close();
    expect(await audit.verify()).toEqual({ ok: true, entries: cases.length, checkpoints: AWKWARD.length + 1 });
  });

  test('holds a record of 20 MB, and refuses an endless tenant name', async () => {
    const [one, two] = await pair();
    const big = 'ab"c\n'.repeat(4_000_000);
    await one.transact('t', (transaction) => transaction.put(counter, 'n', big));
    expect((await get(two)) === big).toBe(true);
    await expect(one.transact('长'.repeat(257), increment)).rejects.toMatchObject({ code: 'invalid_tenant' });
    expect(await one.transact('长'.repeat(256), increment)).toBe(1);
  });

  test('lists, filters, counts and pages records', async () => {
    const store = await fresh();
    const put = (tenant, key, index) => store.transact(tenant, (transaction) => transaction.put(item, key, { index }));
    await put('a', 'k1', { at: 2, status: 'open', session: 's' });
    await put('a', 'k2', { at: 2, status: 'done' });
    await put('b', 'k3', { at: 1, status: 'open' });
    await put('a', 'unlisted', {});
    const keys = async (query) => (await store.list(item, query)).map(({ key }) => key);
    expect(await keys({})).toEqual(['k3', 'k1', 'k2']);
    expect(await keys({ tenant: 'a', status: 'open' })).toEqual(['k1']);
    expect(await keys({ session: 's' })).toEqual(['k1']);
    expect(await keys({ key: 'unlisted' })).toEqual(['unlisted']);
    const [first] = await store.list(item, { order: 'newest', limit: 1 });
    expect(await keys({ order: 'newest', after: first.cursor })).toEqual(['k1', 'k3']);
    expect(await store.count(item, { status: 'open' })).toBe(2);
    await expect(keys({ after: 'nonsense' })).rejects.toMatchObject({ code: 'invalid_query' });
    await expect(keys({ limit: -1 })).rejects.toMatchObject({ code: 'invalid_query' });
  });

  test('searches the log by each field, newest first', async () => {
    const store = await fresh();
    const append = async (tenant, more) => {
      await store.transact(tenant, (transaction) => transaction.append(entry(more)));
      await new Promise((resolve) => setTimeout(resolve, 3));
    };
    await append('a', { n: 1, session: 's', tool: 'x' });
    await append('b', { n: 2, category: 'security', event: 'halt', subject: 'ops' });
    await append('a', { n: 3, tool: 'x' });
    const found = async (query) => (await store.entries(query)).map(({ n }) => n);
    const [{ at }] = await store.entries({ tenant: 'b' });
    expect(await found({})).toEqual([3, 2, 1]);
    expect(await found({ limit: 2 })).toEqual([3, 2]);
    expect(await found({ tenant: 'a', before: 2 })).toEqual([1]);
    expect([await found({ since: at }), await found({ until: at })]).toEqual([
      [3, 2],
      [2, 1],
    ]);
    for (const query of [{ tool: 'x' }, { category: 'tool' }, { event: 'call.ok' }])
      expect(await found(query)).toEqual([3, 1]);
    for (const query of [{ subject: 'ops' }, { category: 'security' }, { event: 'halt' }])
      expect(await found(query)).toEqual([2]);
    expect([await found({ session: 's' }), await found({ session: '' })]).toEqual([[1], []]);
  });

  test('a loop of searches does not hold up the commit that it waits for', async () => {
    const store = await fresh();
    const appended = store.transact('a', (transaction) => transaction.append(entry()));
    let found = [];
    for (let tries = 0; tries < 10_000 && found.length === 0; tries++) found = await store.entries({ tenant: 'a' });
    expect(found).toHaveLength(1);
    await appended;
  });

  test('finds every entry of a long log once, whether or not it is indexed yet', async () => {
    const store = await fresh();
    const append = (tenant, n) => store.transact(tenant, (tx) => tx.append(entry({ n, session: `s${n % 7}` })));
    const numbers = Array.from({ length: 300 }, (_, index) => 300 - index);
    await Promise.all(numbers.toReversed().flatMap((n) => [append('a', n), append('b', n)]));
    const found = async (query) => (await store.entries({ tenant: 'a', limit: 999, ...query })).map(({ n }) => n);
    expect([await found({}), await found({ since: 1 })]).toEqual([numbers, numbers]);
    expect(await found({ session: 's3' })).toEqual(numbers.filter((n) => n % 7 === 3));
    expect(await found({ before: 259, limit: 4 })).toEqual([258, 257, 256, 255]);
  });

  test('wakes watchers on any connection, and numbers events in order', async () => {
    const [one, two] = await pair();
    const [near, far] = [vi.fn(), vi.fn()];
    one.watch('t', near);
    two.watch(undefined, far);
    await Promise.all(['x', 'y'].map((type) => one.transact('t', (transaction) => transaction.emit(type, {}))));
    await one.transact('t', (transaction) => transaction.emit('z', {}));
    await vi.waitFor(() => expect([near, far].map((wake) => wake.mock.calls.length)).not.toContain(0), 5000);
    expect(await two.events('t', 1, 9)).toMatchObject([
      { id: 2, type: 'y' },
      { id: 3, type: 'z' },
    ]);
    expect([await two.lastEventId('t'), await two.lastEventId('u')]).toEqual([3, 0]);
  });

  test('sweeps expired records, what they own and old events, and nothing else', async () => {
    const [store, , location] = await pair();
    await store.transact('t', (transaction) => {
      for (let n = 0; n < 700; n++)
        transaction.put(item, `old${n}`, { index: { at: 1, keepUntil: transaction.now - 5000 } });
      transaction.put(item, 'live', { index: { at: 1, keepUntil: Number.POSITIVE_INFINITY } });
      transaction.put(item, 'a-orphan', { index: { at: 1, owner: { kind: 'item', key: 'old699' } } });
      transaction.put(item, 'owned', { index: { at: 1, owner: { kind: 'item', key: 'live' } } });
      for (const type of ['x', 'y']) transaction.emit(type, {});
    });
    await store.transact('u', (transaction) => transaction.put(item, 'old1', { index: { at: 2 } }));
    await store.sweep();
    expect((await store.list(item, {})).map(({ key }) => key)).toEqual(['live', 'owned', 'old1']);
    expect(await store.read('t', (view) => view.get(item, 'old1'))).toBeUndefined();
    expect(await store.events('t', 0, 9)).toHaveLength(2);
    await backend.administer(location, 'UPDATE events SET at = 1');
    await store.sweep();
    await store.transact('t', (transaction) => transaction.emit('z', {}));
    expect((await store.events('t', 0, 9)).map(({ id }) => id)).toEqual([2, 3]);
  });

  test('commits what is queued when it closes, and refuses what comes after', async () => {
    const [one, two] = await pair();
    const flushed = (transaction) => transaction.flush() ?? increment(transaction);
    const queued = Array.from({ length: 600 }, () => one.transact('t', flushed));
    await one.close();
    expect(await get(two)).toBe(600);
    expect((await Promise.all(queued)).at(-1)).toBe(600);
    for (const late of [() => one.transact('t', increment), () => get(one), () => one.heads()]) {
      await expect(late()).rejects.toMatchObject({ code: 'store_unavailable' });
    }
  });

  test('refuses to change or remove an entry, even for the owner', async () => {
    const [store, , location] = await pair();
    await store.transact('t', (transaction) => transaction.append(entry()));
    for (const change of ["UPDATE audit_log SET tool = 'x'", 'DELETE FROM audit_log']) {
      await expect(backend.administer(location, change)).rejects.toThrow('append-only');
    }
  });

  test('three processes write one chain, lose no update and leave few checkpoints', async () => {
    const [location, home, write] = [await backend.create(), tempFolder(), writerProgram()];
    const runs = await Promise.all(['a', 'b', 'c'].map((name) => write({ location, home, name, times: 200 })));
    expect(runs.map(({ stderr }) => stderr)).toEqual(['', '', '']);
    const store = await open(location);
    const entries = await store.entries({ limit: 1000 });
    expect(entries.map(({ count }) => count)).toEqual(Array.from({ length: 600 }, (_, index) => 600 - index));
    expect(await openAuditLog(store, { home, folder: home, shortLived: true }).verify()).toMatchObject({
      ok: true,
      entries: 600,
    });
    const files = readdirSync(home, { recursive: true }).filter((name) => name.endsWith('.json'));
    expect(files.some((name) => name.includes('/600-'))).toBe(true);
    expect(files.length).toBeLessThanOrEqual(3);
  });

  test('does not keep a process alive', async () => {
    const location = await backend.create();
    await writerProgram()({ location, home: tempFolder(), name: 'a', times: 1, leaveOpen: true });
    expect(await get(await open(location))).toBe(1);
  });
});
