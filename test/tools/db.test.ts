import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { by, codesOf, PACKAGE_URL } from '../support/gate.js';
import { hasPostgres, sql, startPostgres, startRelay } from '../support/postgres.js';

// The SQLite tools run their statements in a built script.
const { createGate } = await import(PACKAGE_URL);

const SHOP =
  "CREATE TABLE orders (id INTEGER PRIMARY KEY, note TEXT); INSERT INTO orders VALUES (1, 'a'), (2, 'b'), (3, 'c')";
const ENDLESS = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)';

let cluster;
beforeAll(async () => {
  if (hasPostgres) cluster = await startPostgres({ fsync: 'off' });
});
afterAll(() => cluster?.remove());

const ENGINES = {
  sqlite: {
    mark: '?',
    async create() {
      const file = join(tempFolder(), 'shop.db');
      new Sqlite(file).exec(SHOP).close();
      return file;
    },
  },
  postgres: {
    mark: '$1',
    async create() {
      const url = await cluster.createDatabase();
      await sql(url, SHOP);
      return url;
    },
  },
};

async function open(db, more = {}, store = ':memory:') {
  const gate = await createGate({ store, policy: { groups: ['db'], db, ...more } });
  onTestFinished(() => gate.close());
  const session = await gate.session();
  const query = (sql, params?) => session.call({ tool: 'db_query', args: { sql, params } });
  async function execute(sql, params?) {
    const proposal = { tool: 'db_execute', args: { sql, params } };
    const first = await session.call(proposal);
    if (first.status !== 'pending') return first;
    await gate.approvals.approve(first.approvalId, { by });
    return session.call(proposal);
  }
  return { query, execute };
}

describe.each(Object.keys(ENGINES).filter((name) => name === 'sqlite' || hasPostgres))('%s', (name) => {
  const { create, mark } = ENGINES[name];

  test('a parameter stays a value', async () => {
    const { query, execute } = await open({ database: await create() });
    const note = "x'); DROP TABLE orders; --";
    expect((await execute(`UPDATE orders SET note = ${mark} WHERE id = 2`, [note])).value).toEqual({ changed: 1 });
    expect((await query(`SELECT id FROM orders WHERE note = ${mark}`, [note])).value).toEqual({ rows: [{ id: 2 }] });
  });

  test('db_query changes nothing, and no approval drops a table', async () => {
    const { query, execute } = await open({ database: await create() });
    expect((await query('DELETE FROM orders WHERE id = 1')).status).toBe('denied');
    expect((await query('SELECT 1; DELETE FROM orders WHERE id = 1')).status).toBe('denied');
    expect(codesOf(await execute('DROP TABLE orders'))).toContain('sql_drop');
    expect((await query('SELECT id FROM orders')).value.rows).toHaveLength(3);
  });

  test('rows are cut at the cap, and an endless query ends at the time-out', async () => {
    const { query } = await open({ database: await create(), maxRows: 2, timeout: 3 });
    expect((await query(`${ENDLESS} SELECT i FROM n`)).value).toEqual({ rows: [{ i: 1 }, { i: 2 }], truncated: true });
    expect(await query(`${ENDLESS} SELECT count(*) FROM n`)).toMatchObject({
      status: 'failed',
      text: expect.stringContaining('timeout'),
    });
    expect((await query('SELECT id FROM orders WHERE id < 3')).value).toEqual({ rows: [{ id: 1 }, { id: 2 }] });
  });

  test("the gate's own store is out of reach", async () => {
    const store = name === 'sqlite' ? join(tempFolder(), 'gate.db') : await cluster.createDatabase();
    const { status, text } = await (await open({ database: store }, {}, store)).query('SELECT * FROM audit_log');
    expect(status).not.toBe('ok');
    expect(text).toContain("the gate's own store");
  });
});

describe.runIf(hasPostgres)('postgres itself', () => {
  test('refuses a write that hides in a function declared to read', async () => {
    const database = await ENGINES.postgres.create();
    await sql(database, 'CREATE FUNCTION tidy() RETURNS void LANGUAGE sql AS $$ DELETE FROM orders $$');
    const { query } = await open({ database }, { sql: { readFunctions: ['tidy'] } });
    expect((await query('SELECT tidy()')).text).toContain('read-only transaction');
    expect(await sql(database, 'SELECT id FROM orders')).toHaveLength(3);
  });

  test('a write whose answer is lost is uncertain, and one that it refuses has failed', async () => {
    const relay = await startRelay(await ENGINES.postgres.create());
    onTestFinished(relay.close);
    const { execute } = await open({ database: relay.url });
    expect((await execute("INSERT INTO orders VALUES (1, 'again')")).status).toBe('failed');
    relay.loseAnswerTo('lost');
    expect((await execute("INSERT INTO orders VALUES (4, 'lost')")).status).toBe('uncertain');
  });
});

describe('tenants', () => {
  async function notesBy(policy) {
    const gate = await createGate({ store: ':memory:', policy: { groups: ['db'], ...policy } });
    onTestFinished(() => gate.close());
    return async (tenant, sql = 'SELECT note FROM orders', tool = 'db_query') => {
      const session = await gate.session({ principal: { subject: 'ana', tenant } });
      const proposal = { tool, args: { sql } };
      let outcome = await session.call(proposal);
      if (outcome.status === 'pending') {
        await gate.approvals.approve(outcome.approvalId, { by });
        outcome = await session.call(proposal);
      }
      return outcome.status === 'ok' ? (outcome.value.rows?.map(({ note }) => note) ?? outcome.value) : outcome.text;
    };
  }

  test('one database belongs to the first tenant that uses it, unless it is shared', async () => {
    const db = { database: await ENGINES.sqlite.create() };
    const [apart, shared] = [await notesBy({ db }), await notesBy({ db, shareBetweenTenants: ['db'] })];
    expect([await apart('acme'), await shared('acme'), await shared('globex')]).toEqual(Array(3).fill(['a', 'b', 'c']));
    expect(await apart('default')).toContain('shareBetweenTenants: [db]');
    await expect(notesBy({ db, tenants: { acme: { db } } })).rejects.toThrow('also the database of tenant `default`');
    await expect(notesBy({ db: { ...db, role: '{tenant}' } })).rejects.toThrow('need a `postgres://` database');
  });

  test('each tenant has its own file, and a name cannot lead to another', async () => {
    const folder = tempFolder();
    for (const name of ['acme', 'globex'])
      new Sqlite(join(folder, `${name}.db`)).exec(`CREATE TABLE orders AS SELECT '${name}' AS note`).close();
    const notes = await notesBy({ db: { database: join(folder, '{tenant}.db') } });
    expect([await notes('acme'), await notes('globex')]).toEqual([['acme'], ['globex']]);
    expect(await notes('x/../acme')).toContain('cannot be put in');
  });

  test.skipIf(!hasPostgres)('a role or a setting keeps rows apart, and no statement can leave it', async () => {
    const owner = await ENGINES.postgres.create();
    await sql(
      owner,
      `CREATE ROLE a; CREATE ROLE b; CREATE ROLE app LOGIN IN ROLE a, b; GRANT ALL ON orders TO a, b;
      ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own ON orders USING (note IN (current_user, current_setting('app.tenant', true)))`,
    );
    const database = owner.replace('postgres@', 'app@');
    const settings = { 'app.tenant': '{tenant}' };
    for (const binding of [{ role: '{tenant}' }, { settings }]) {
      const notes = await notesBy({ db: { database, ...binding } });
      expect([await notes('a'), await notes('b'), await notes('a')]).toEqual([['a'], ['b'], ['a']]);
      expect(await notes('a', 'DELETE FROM orders WHERE id = 2', 'db_execute')).toEqual({ changed: 0 });
      for (const leaving of ["SELECT set_config('role', 'b', true)", 'DO $$ BEGIN RESET ROLE; END $$'])
        expect(await notes('a', leaving, 'db_execute')).toContain("could leave this tenant's role");
      expect(await notes('a', 'VACUUM orders', 'db_execute')).toContain('inside a transaction');
    }
    expect(await (await notesBy({ db: { database, role: '{tenant}' } }))('none')).toContain('no database role');
    expect(await (await notesBy({ db: { database: owner, settings } }))('a')).toContain('bypasses row-level security');
  });
});
