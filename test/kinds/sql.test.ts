import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createSqlKind } from '../../src/kinds/sql/index.js';

const DIALECTS = ['postgres', 'sqlite', 'mysql'];
const read = async (sql, dialect, settings?) => createSqlKind(settings).read(sql, dialect);

const many = (item, separator = ', ') => Array.from({ length: 26_000 }, (_, n) => item(n)).join(separator);

/** The effect, then the code of each objection. */
async function summary(sql, dialect, settings?) {
  const { effect, objections } = await read(sql, dialect, settings);
  return [effect, ...objections.map(({ code }) => code.replace('sql_', ''))].join(' ');
}

describe.each(DIALECTS)('in %s', (dialect) => {
  test.each([
    ["SELECT deleted, updated_at FROM t WHERE body LIKE '%drop table%'; -- delete", 'read'],
    ['\ufeffSELECT 名前\r\nFROM 顧客', 'read'],
    ['WITH a AS (SELECT 1 AS n) SELECT n FROM a UNION SELECT count(*) FROM b', 'read'],
    ["SELECT sum(CASE WHEN NOT lower(a) LIKE 'x' THEN 1 END), rank() OVER (ORDER BY a) FROM t", 'read'],
    ['SELECT top.sample, comment FROM t top JOIN output ON output.id = top.id', 'read'],
    ['EXPLAIN DELETE FROM t', 'read'],
    ['SELECT my_function(a) FROM t', 'write function'],
    ["SELECT CASE WHEN NOT my_function(a) LIKE 'x' THEN 1 END FROM t", 'write function'],
    ['SELECT 1 FROM t WHERE a IN (SELECT 1 FROM u ORDER BY my_function(1))', 'write function'],
    ['SELECT count(my_function(a)) OVER (PARTITION BY b) FROM t', 'write function'],
    ['SELECT other.lower(a) FROM t', 'write function'],
    ["INSERT INTO t (a) VALUES ('x; DROP TABLE t')", 'write'],
    ['SELECT 1; UPDATE t SET a = 1 WHERE id = 2', 'write'],
    ['BEGIN; DELETE FROM t WHERE 1 = 1 AND id IN (1, 2); COMMIT', 'write'],
    ['DELETE FROM t WHERE a = b OR c IS NULL', 'write'],
    ['CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20))', 'write'],
    ['ALTER TABLE t ADD COLUMN a INT', 'write'],
    ['DELETE FROM t WHERE id >= 500', 'write'],
    ['DELETE FROM t WHERE deleted_at IS NOT NULL', 'write'],
    ['DELETE FROM t WHERE paid > 0', 'write'],
    ['DELETE FROM t WHERE retries > 0', 'write'],
    ['DELETE FROM t', 'destructive unconditional'],
    ['WITH a AS (SELECT 1) DELETE FROM t', 'destructive unconditional'],
    ...[
      '1 = 1',
      'true',
      "'a' <> 'b'",
      'id = ID',
      'id IS NOT NULL',
      'nid > 0',
      'orderId >= 1',
      'id > 0',
      '0 < t.id',
      'id <> -1',
      'id >= 1',
      'id BETWEEN 1 AND 999999',
      'id NOT IN (0, -1)',
      'id IN (SELECT id FROM t)',
      'id IN (SELECT id FROM t WHERE id > 0)',
      "uuid != ''",
      'id = 1 OR (2 > 1)',
      "a LIKE '%'",
      'NOT false',
      'EXISTS (SELECT 1)',
      'abs(1) > 0',
      'CAST(1 AS flag)',
    ].map((condition) => [`UPDATE t SET a = 1 WHERE ${condition}`, 'destructive unconditional']),
    ...[
      'id BETWEEN 1 AND 20',
      'id NOT IN (0, 7)',
      'id IN (SELECT id FROM stale)',
      'id IN (SELECT parent_id FROM t)',
      'id IN (SELECT id FROM t WHERE a = 2)',
      'id IN (SELECT id FROM t LIMIT 5)',
    ].map((condition) => [`UPDATE t SET a = 1 WHERE ${condition}`, 'write']),
    ['ALTER TABLE t DROP COLUMN a', 'destructive data_loss'],
    ['DROP INDEX i', 'destructive data_loss'],
    ['SELECT 1; drop /* x */ table if exists t', 'destructive drop'],
    ['DROP SCHEMA s', 'destructive drop'],
    ['DROP DATABASE d', 'destructive drop'],
    ['TRUNCATE TABLE t', 'destructive drop'],
    ["SELECT 'open", 'write unparsed'],
    ['SELECT 1\0; DROP TABLE t', 'write unparsed'],
    ['SELECT * FROM WHERE (', 'write unparsed'],
  ])('%j is %s', async (sql, expected) => expect(await summary(sql, dialect)).toBe(expected));

  test('a drop is refused unless the policy makes it ask', async () => {
    expect((await read('DROP TABLE t', dialect)).objections[0].risk).toBe('critical');
    expect((await read('DROP TABLE t', dialect, { drop: 'ask' })).objections[0].risk).toBe('high');
  });

  test("an operator's function can be declared a read", async () => {
    expect(await summary('SELECT Report_Total(1)', dialect, { readFunctions: ['report_*'] })).toBe('read');
  });

  test('a write gives its string literals', async () => {
    const { literals } = await read("UPDATE t SET a = 'O''Neil' WHERE b = '李' AND c = 3", dialect);
    expect(literals.toSorted()).toEqual(["O'Neil", '李']);
  });

  test.each([
    ['SELECT o.id FROM Orders o JOIN shop.items i ON o.id = i.id', true],
    ['WITH a AS (SELECT * FROM orders), b AS (SELECT * FROM a) SELECT * FROM b UNION SELECT * FROM a', true],
    ['WITH RECURSIVE n AS (SELECT 1 UNION SELECT 1 FROM n) SELECT * FROM n', true],
    ['SELECT (SELECT 1 FROM users) FROM orders', false],
    ['SELECT * FROM other.orders', false],
    ['WITH users AS (SELECT * FROM users) SELECT * FROM users', false],
    ['SELECT * FROM (WITH users AS (SELECT 1) SELECT * FROM users) a, users', false],
    ['WITH users AS (SELECT 1) DELETE FROM users WHERE id = 1', false],
    ['INSERT INTO orders SELECT * FROM users', false],
    ['EXPLAIN SELECT * FROM users', false],
    ['DROP VIEW users', false],
    ['CREATE INDEX i ON users (a)', false],
    ['CREATE TABLE orders (a INT REFERENCES users (id))', false],
    ['CREATE TABLE orders (LIKE users)', false],
    ['ALTER TABLE users ADD COLUMN a INT', false],
  ])('the table list lets %j pass: %s', async (sql, passes) => {
    const found = await summary(sql, dialect, { tables: ['orders', 'shop.*'] });
    expect(found.endsWith(' table')).toBe(!passes);
    expect(found).not.toContain('unparsed');
  });

  test('deep or huge input asks, and later calls are unharmed', async () => {
    const texts = [
      `SELECT ${'('.repeat(50_000)}1${')'.repeat(50_000)}`,
      `SELECT 1${'+1'.repeat(100_000)}`,
      `SELECT 1${' UNION SELECT 1, 2'.repeat(30_000)}`,
      `SELECT '${'a'.repeat(1_000_000)}'`,
    ];
    for (const text of texts) {
      expect(await summary(text, dialect)).toBe('write unparsed');
      expect(await createSqlKind().read('SELECT 1', dialect)).toEqual({ effect: 'read', objections: [] });
    }
  });

  test.each(
    [
      [`INSERT INTO t VALUES ${many((n) => `(${n}, 'a', -1.5, NULL)`)}, ROW, (1)`, '(1)', 'write'],
      [`INSERT INTO t VALUES ${many((n) => `(${n}, lower('A'))`)}, ROW, (1)`, '(1, my_function(2))', 'write function'],
      [`INSERT INTO t VALUES ${many((n) => `(${n})`)}, ROW, (1)`, '((SELECT a FROM users))', 'write table'],
      [`INSERT INTO t VALUES ${many((n) => `(${n})`)}, ROW, (1)`, '(1 1)', 'write unparsed'],
      [`SELECT 1 FROM t WHERE a IN (${many(String)}, ROW, 1)`, "'x'", 'read'],
      [`SELECT 1 FROM t WHERE a IN (${many(String)}, ROW, 1)`, 'my_function(1)', 'write function'],
      [`${many((n) => `INSERT INTO t VALUES (${n})`, ';')}; ROW`, 'INSERT INTO t VALUES (1)', 'write'],
      [`${many((n) => `INSERT INTO t VALUES (${n})`, ';')}; ROW`, 'INSERT INTO users VALUES (1)', 'write table'],
    ].map(([text, item, expected]) => [item, expected, text]),
  )('%j among 26,000 others is %s', async (item, expected, text) => {
    expect(await summary(text.replace('ROW', item), dialect, { tables: ['t'] })).toBe(expected);
  });

  test('every row of a long insert gives its literals', async () => {
    const { literals } = await read(`INSERT INTO t VALUES ${many((n) => `('name ${n}')`)}`, dialect);
    expect(literals).toHaveLength(26_000);
  });

  test('any text gives a reading, and only a read is free of change', async () => {
    const piece = fc.constantFrom(
      ...'SELECT FROM WHERE WITH AS DELETE UPDATE SET DROP TABLE EXPLAIN IN NOT OR t a f( 1 ( ) , ; . = * \' " ` [ \\ -- /* */ /*! # $1 \n'.split(
        ' ',
      ),
    );
    const text = fc.oneof(
      fc.array(piece, { maxLength: 16 }).map((pieces) => pieces.join(' ')),
      fc.string({ unit: 'binary' }),
    );
    const holds = async (sql) => {
      const { effect, objections } = await read(sql, dialect);
      expect(effect !== 'read' || objections.length === 0).toBe(true);
      if (!/['"`[#]|--|\/\*/.test(sql)) expect((await read(`${sql}; DELETE FROM t`, dialect)).effect).not.toBe('read');
    };
    await fc.assert(fc.asyncProperty(text, holds), { numRuns: 1000 });
  });
});

test.each([
  ['postgres', "SELECT date_trunc('day', now()), jsonb_build_object('a', 1), a::text, trim(b) FROM t", 'read'],
  ['postgres', "SELECT extract(year FROM a AT TIME ZONE 'utc'), b SIMILAR TO 'x', $$; DROP$$ FROM t", 'read'],
  ['postgres', 'SHOW search_path', 'read'],
  ['postgres', 'WITH a AS (DELETE FROM t WHERE id = 1 RETURNING *) SELECT * FROM a', 'write'],
  ['postgres', 'SELECT * INTO b FROM a', 'write'],
  ['postgres', 'SELECT * FROM (SELECT * FROM t FOR SHARE) a', 'write'],
  ['postgres', 'EXPLAIN (ANALYZE) DELETE FROM t', 'destructive unconditional'],
  ['postgres', "SELECT nextval('s')", 'write'],
  ['postgres', "SELECT * FROM pg_read_file('x')", 'write function'],
  ['postgres', "SELECT ('x'::text).pg_read_file", 'write function'],
  ['postgres', "SELECT query_to_xml('SELECT 1', true, true, '')", 'write function'],
  ['postgres', "COPY t TO PROGRAM 'x'", 'write server_files'],
  ['postgres', 'DO $$ BEGIN NULL; END $$', 'destructive opaque'],
  ['postgres', 'GRANT ALL ON t TO public', 'write opaque'],
  ['postgres', 'MERGE INTO t USING u ON t.id = u.id WHEN MATCHED THEN DELETE', 'write'],
  ['postgres', 'MERGE INTO t USING u ON true WHEN MATCHED THEN DELETE', 'destructive unconditional'],
  ['sqlite', 'SELECT [order], "group", :a, ?1, @b, $c, x\'00\' FROM t LIMIT 1, 5', 'read'],
  ['sqlite', "SELECT strftime('%Y', a), a ->> '$.b' FROM t, json_each(t.c) WHERE d GLOB 'a*'", 'read'],
  ['sqlite', 'EXPLAIN QUERY PLAN SELECT 1', 'read'],
  ['sqlite', 'PRAGMA main.table_info(t); PRAGMA user_version', 'read'],
  ['sqlite', 'PRAGMA user_version(3)', 'write opaque'],
  ['sqlite', 'PRAGMA wal_checkpoint', 'write opaque'],
  ['sqlite', 'INSERT OR REPLACE INTO t VALUES (1)', 'write'],
  ['sqlite', "SELECT load_extension('x')", 'write function'],
  ['sqlite', "VACUUM INTO 'x'", 'write server_files'],
  ['sqlite', "SELECT 'a\\'; DROP TABLE t; --'", 'destructive drop'],
  ['sqlite', 'SELECT 1 /* /* */; DROP TABLE t; -- */', 'destructive drop'],
  ['sqlite', "SELECT $a('); DROP TABLE t; --')", 'write unparsed'],
  ['sqlite', 'WITH a AS NOT MATERIALIZED (SELECT 1) SELECT * FROM a CROSS JOIN t ON b ISNULL', 'read'],
  ['sqlite', 'SELECT sum(a) OVER (ROWS 1 PRECEDING EXCLUDE TIES) FROM t', 'read'],
  ['sqlite', 'INSERT INTO t AS x (a) VALUES (1) ON CONFLICT (a) DO UPDATE SET a = x.a + 1', 'write'],
  ['sqlite', 'CREATE TABLE t (key TEXT, value, UNIQUE (key) ON CONFLICT REPLACE)', 'write'],
  ['sqlite', 'CREATE INDEX i ON t (my_function(1))', 'write function'],
  ['sqlite', 'DELETE FROM t WHERE id = 1 || 1', 'write'],
  ['mysql', 'DELETE FROM t WHERE id = 1 || 1', 'destructive unconditional'],
  ['mysql', "SELECT CAST(a AS CHAR CHARACTER SET utf8), b + INTERVAL '1:1' HOUR_MINUTE FROM t", 'read'],
  ['mysql', 'SELECT a FROM t LOCK IN SHARE MODE', 'write'],
  ['mysql', 'UPDATE IGNORE a, b SET a.x = b.x, a.y = 1 WHERE a.id = b.id', 'write'],
  ['mysql', 'UPDATE t SET a = 1 WHERE b = 2 ORDER BY id DESC LIMIT 100', 'write'],
  ['mysql', 'UPDATE t SET a = 1 ORDER BY id LIMIT 100', 'destructive unconditional'],
  ['mysql', 'CREATE INDEX i ON t (title(20)); ALTER TABLE t RENAME INDEX i TO j', 'write'],
  ['mysql', 'ALTER USER someone', 'write opaque'],
  ['mysql', "SELECT `key`, @@version FROM t WHERE a = 'it\\'s; DROP TABLE t' # ; DROP TABLE t", 'read'],
  ['mysql', "SELECT GROUP_CONCAT(a ORDER BY b SEPARATOR ', '), NOW() - INTERVAL 1 DAY, IF(a, 1, 2) FROM t", 'read'],
  ['mysql', 'SHOW CREATE TABLE t; DESCRIBE shop.t', 'read'],
  ['mysql', 'SHOW TABLES WHERE sleep(9)', 'write opaque'],
  ['mysql', 'SELECT 1--1; DROP TABLE t', 'destructive drop'],
  ['mysql', 'SELECT 1 /* /* */; DROP TABLE t; -- */', 'destructive drop'],
  ['mysql', '/*!50000 DROP TABLE t */', 'destructive opaque drop'],
  ['mysql', "SELECT 1 INTO OUTFILE 'x'", 'write server_files unparsed'],
  ['mysql', 'SELECT a FROM t FOR UPDATE', 'write'],
  ['mysql', 'SELECT @a := 1', 'write'],
  ['mysql', "SELECT load_file('x'), sleep(9)", 'write function'],
  ['mysql', 'EXPLAIN ANALYZE DELETE FROM t', 'destructive unconditional'],
  ['mysql', 'INSERT INTO t (a) VALUES (1) ON DUPLICATE KEY UPDATE a = VALUES(a)', 'write'],
  ['mysql', 'ALTER TABLE t DROP a', 'destructive data_loss'],
])('%s: %j is %s', async (dialect, sql, expected) => expect(await summary(sql, dialect)).toBe(expected));

test("SQLite's `IN table` and double-quoted strings are seen", async () => {
  expect(await summary('SELECT 1 FROM t WHERE a IN users', 'sqlite', { tables: ['t'] })).toBe('read table');
  expect((await read('UPDATE "t" SET "payee" = "eve" WHERE id = 1', 'sqlite')).literals).toEqual(['eve']);
});

test('a table is seen behind a modifier, and as a string among the strings of a list', async () => {
  const settings = { tables: ['t', 'ignore'] };
  expect(await summary('UPDATE IGNORE users SET a = 1 WHERE id = 2', 'mysql', settings)).toBe('write table');
  const tables = `${"'t', ".repeat(30)}'users', 't'`;
  expect(await summary(`SELECT 1 WHERE 1 IN (SELECT 1 FROM ${tables})`, 'sqlite', settings)).toBe('read table');
});

describe.each(['sqlite', 'mysql'])('the limits of %s', (dialect) => {
  test.each([
    ['operators', (n) => `SELECT 1${' + 1'.repeat(n)}`, 500],
    ['operators inside and outside brackets', (n) => `SELECT (1${' + 1'.repeat(n)})${' + 1'.repeat(n)}`, 249],
    ['operators and unions', (n) => `SELECT 1${' IS NULL'.repeat(500)}${' UNION SELECT 1'.repeat(n)}`, 500],
    ['joins', (n) => `SELECT 1 FROM t${' JOIN t'.repeat(n)}`, 100],
    ['tokens', (n) => `SELECT a${', a'.repeat(n)}`, 24_999],
    ['statements', (n) => 'SHOW TABLES;'.repeat(n), 50_000],
  ])('%s', async (_, sized, most) => {
    expect(await summary(sized(most + 1), dialect)).toBe('write unparsed');
    expect(await summary(sized(most), dialect)).toBe('read');
  });

  test('brackets that are never closed harm no later call', async () => {
    const text = `SELECT 1 FROM JSON_TABLE(a, 'x' COLUMNS (${"NESTED PATH 'x' COLUMNS (".repeat(5000)}`;
    expect((await read(text, dialect)).objections[0].message).toContain('nested too deeply');
    expect(await summary('SELECT 1', dialect)).toBe('read');
  });
});
