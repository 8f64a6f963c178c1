import pg from 'pg';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { migrateStore, openStore } from '../../src/store/open.js';
import { hasPostgres, sql, startRelay } from '../support/postgres.js';
import { counter, entry, increment, open, usePostgres } from './backends.js';

const recorded = (transaction) => transaction.append(entry()) ?? increment(transaction);
const UNAVAILABLE = { code: 'store_unavailable' };

describe.runIf(hasPostgres)('PostgreSQL', () => {
  const backend = usePostgres();

  async function relayed() {
    const relay = await startRelay(await backend.create());
    onTestFinished(relay.close);
    return [await open(relay.url), relay];
  }

  test('nodes that start together migrate once', async () => {
    const url = await backend.cluster.createDatabase();
    const stores = await Promise.all(Array.from({ length: 6 }, () => open(url)));
    expect((await Promise.all(stores.map((store) => store.transact('t', recorded)))).sort()).toEqual([
      1, 2, 3, 4, 5, 6,
    ]);
  });

  test('says why a database cannot be used, and never shows the password', async () => {
    const { cluster } = backend;
    const url = await cluster.createDatabase();
    await expect(openStore(url.replace('postgres@', 'runtime@'))).rejects.toThrow('gatelatch migrate');
    await expect(migrateStore(url, { runtimeRole: 'postgres' })).rejects.toThrow('plain role');
    await expect(migrateStore(url, { runtimeRole: 'absent' })).rejects.toThrow('no role');
    expect((await open(url.replace('@', ':hunter2@'))).location).toBe(url.replace('postgres@', ''));
    await sql(url, 'INSERT INTO gatelatch_schema VALUES (99)');
    await expect(openStore(url)).rejects.toMatchObject({ code: 'store_too_new' });
    const taken = await cluster.createDatabase();
    await sql(taken, `CREATE TABLE events (id int); REVOKE ALL ON DATABASE ${taken.split('/').at(-1)} FROM PUBLIC`);
    await expect(openStore(taken.replace('postgres@', 'runtime@'))).rejects.toThrow('unavailable: permission denied');
    await expect(openStore(taken)).rejects.toThrow('of its own');
    await expect(openStore(await cluster.createDatabase("ENCODING 'LATIN1' TEMPLATE template0"))).rejects.toThrow(
      'UTF8',
    );
    for (const bad of [cluster.url('absent', 'postgres:hunter2'), cluster.url('absent', 'postgres:hunter2#/')]) {
      const { name, message } = await openStore(bad).catch((error) => error);
      expect([name, message.includes('hunter2')]).toEqual(['GateError', false]);
    }
  });

  test('lives in the schema that the search path names', async () => {
    const url = await backend.cluster.createDatabase();
    await sql(url, 'CREATE TABLE events (id int); CREATE SCHEMA gate');
    const store = await open(`${url}?options=-c%20search_path%3Dgate`);
    expect([await store.transact('t', recorded), store.location.endsWith('#gate')]).toEqual([1, true]);
  });

  test('refuses an isolation level under which it could not see other nodes', async () => {
    const url = await backend.create();
    const store = await open(`${url}?options=-c%20default_transaction_isolation%3Dserializable`);
    await expect(store.transact('t', recorded)).rejects.toThrow('read committed');
  });

  test('the runtime role sees only the tenant that it names, and cannot lift a guard', async () => {
    const url = await backend.create();
    const store = await open(url);
    for (const tenant of ['a', 'b']) await store.transact(tenant, (each) => each.emit('x', {}) ?? recorded(each));
    const asA = "SET gatelatch.tenants = 'a';";
    for (const table of ['records', 'events', 'audit_log']) {
      expect(await sql(url, `SELECT tenant FROM ${table}`)).toEqual([]);
      expect(await sql(url, `${asA} SELECT tenant FROM ${table}`)).toEqual([{ tenant: 'a' }]);
    }
    const insert = (tenant) =>
      `INSERT INTO audit_log (tenant, category, event, body) VALUES ('${tenant}', 'ops', 'x', '{}')`;
    await expect(sql(url, `${asA} ${insert('b')}`)).rejects.toThrow('row-level security');
    expect(await sql(url, `${asA} ${insert('a')} RETURNING seq`)).toEqual([{ seq: '2' }]);
    for (const change of [backend.unguard, 'DROP TABLE audit_log', 'TRUNCATE audit_log', 'DELETE FROM audit_log']) {
      await expect(sql(url, change)).rejects.toMatchObject({ code: '42501' });
    }
    await expect(backend.administer(url, 'TRUNCATE audit_log')).rejects.toThrow('append-only');
  });

  test('an SQL function verifies a chain and names the first broken entry', async () => {
    const url = await backend.create();
    const store = await open(url);
    await Promise.all([1, 2, 3].map(() => store.transact('t', recorded)));
    const verify = async () => (await sql(url, "SELECT * FROM gatelatch_verify('t')"))[0];
    expect(await verify()).toEqual({ ok: true, entries: '3', broken_at: null });
    await backend.administer(url, `${backend.unguard}; UPDATE audit_log SET session = 'x' WHERE seq = 2`);
    expect(await verify()).toEqual({ ok: false, entries: '1', broken_at: '2' });
    await backend.administer(url, 'DELETE FROM audit_log WHERE seq = 1');
    expect(await verify()).toMatchObject({ ok: false, broken_at: '1' });
  });

  test('takes one round trip for an operation, and one for many tenants at once', async () => {
    const [store, relay] = await relayed();
    const operations = [
      () => store.transact('t', recorded),
      () => store.transact('t', recorded),
      () => store.read('t', (view) => view.get(counter, 'n')),
      () => store.entries({ tenant: 't' }),
      () => store.list(counter, {}),
      () => Promise.all(['a', 'a', 'b', 'c'].map((tenant) => store.transact(tenant, recorded))),
    ];
    for (const operation of operations) {
      relay.roundTrips = 0;
      await operation();
      expect(relay.roundTrips).toBe(1);
    }
  });

  test('a commit whose answer was lost is refused and not applied again', async () => {
    const [store, relay] = await relayed();
    relay.loseAnswerTo('gatelatch_commit');
    await expect(store.transact('t', recorded)).rejects.toMatchObject(UNAVAILABLE);
    expect(await store.transact('t', recorded)).toBe(2);
    expect(await store.heads()).toMatchObject([{ seq: 2 }]);
  });

  test('tenants do not wait for those whose chains are held', async () => {
    const url = await backend.create();
    const store = await open(url);
    const holder = new pg.Client(url.replace('runtime@', 'postgres@'));
    await holder.connect();
    await holder.query(`BEGIN; INSERT INTO audit_log (tenant, category, event, body)
      SELECT 'held' || n, 'ops', 'x', '{}' FROM generate_series(0, 9) AS n`);
    const done = [];
    const held = Array.from({ length: 10 }, (_, n) => store.transact(`held${n}`, recorded).then(() => done.push(n)));
    for (let count = 1; count <= 20; count++) expect(await store.transact('free', recorded)).toBe(count);
    expect(done).toEqual([]);
    await holder.query('COMMIT');
    await Promise.all([holder.end(), ...held]);
    expect(await store.entries({ tenant: 'held0' })).toHaveLength(2);
  });

  test('an entry that the database rejects does not sink its batch', async () => {
    const url = await backend.create();
    await backend.administer(url, "ALTER TABLE audit_log ADD CHECK (tool <> 'bad')");
    const store = await open(url);
    const calls = [
      ['a', 'x'],
      ['a', 'bad'],
      ['a', 'y'],
      ['b', 'z'],
    ].map(([tenant, tool]) =>
      store.transact(tenant, (transaction) => transaction.append(entry({ tool })) ?? increment(transaction)),
    );
    expect((await Promise.allSettled(calls)).map(({ value }) => value)).toEqual([1, undefined, 2, 1]);
  });

  test("follows the database's clock, whatever this host's clocks do", async () => {
    const store = await open(await backend.create());
    const [began, steady] = [Date.now(), performance.now.bind(performance)];
    onTestFinished(() => vi.restoreAllMocks());
    vi.spyOn(Date, 'now').mockReturnValue(0);
    vi.spyOn(performance, 'now').mockImplementation(() => steady() + 3_600_000);
    const now = await store.transact('t', (transaction) => transaction.append(entry()) ?? transaction.now);
    const [{ at }] = await store.heads();
    for (const time of [now, at]) expect(Math.abs(time - began)).toBeLessThan(30_000);
  });

  test('notices name the tenant, and come again after the connection is cut', async () => {
    const url = await backend.create();
    const [one, two] = [await open(url), await open(url)];
    const listeners = async () =>
      (await backend.administer(url, "SELECT 1 FROM pg_stat_activity WHERE query LIKE 'LISTEN%' AND state = 'idle'"))
        .length;
    const wakes = { t: 0, other: 0 };
    for (const tenant of ['t', 'other']) two.watch(tenant, () => wakes[tenant]++);
    for (const round of [1, 2]) {
      await vi.waitFor(async () => expect(await listeners()).toBe(1), 10_000);
      await one.transact('t', (transaction) => transaction.emit('x', {}));
      await vi.waitFor(() => expect(wakes.t - wakes.other).toBe(round), 10_000);
      await backend.cluster.cutConnections();
    }
    await vi.waitFor(() => expect(wakes.other).toBeGreaterThan(2), 10_000);
  });

  test('refuses while the server is down, and resumes by itself with nothing lost', async () => {
    const store = await open(await backend.create());
    await store.transact('t', recorded);
    await backend.cluster.stop('immediate');
    await expect(store.transact('t', recorded)).rejects.toMatchObject(UNAVAILABLE);
    await expect(store.heads()).rejects.toMatchObject(UNAVAILABLE);
    await backend.cluster.start();
    expect(await store.transact('t', recorded)).toBe(2);
  });
});
