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
