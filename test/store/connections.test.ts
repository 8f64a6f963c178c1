import { execFile, execFileSync, spawn } from 'node:child_process';
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { openStore } from '../../src/store/open.js';
import { openPostgres } from '../../src/tools/db/postgres.js';
import { tempFolder } from '../support/folders.js';
import { account, freePort, hasPostgres, sql } from '../support/postgres.js';
import { findProgram } from '../support/programs.js';
import { increment, open, usePostgres } from './backends.js';

const CAPS = { timeoutMs: 4321, maxRows: 10, maxBytes: 10_000 };
const pgbouncer = findProgram('pgbouncer', ['/usr/sbin']);
const works = (attempt) =>
  attempt.then(
    () => true,
    () => false,
  );

async function runTool(url, text, readOnly = false) {
  const database = openPostgres(CAPS);
  return database
    .run({ database: url, sql: text, params: [], readOnly }, new AbortController().signal)
    .finally(database.close);
}

describe.runIf(hasPostgres)('connections to PostgreSQL', () => {
  const backend = usePostgres();
  afterEach(() => vi.unstubAllEnvs());

  test('`prefer` falls back where the server has no TLS, and `require` does not', async () => {
    const url = await backend.create();
    expect(await (await open(`${url}?sslmode=prefer`)).transact('t', increment)).toBe(1);
    await expect(openStore(`${url}?sslmode=require`)).rejects.toThrow('does not support SSL');
    await expect(openStore(`${url}?sslmode=required`)).rejects.toThrow('must be one of');
  });

  test.runIf(pgbouncer)('db_execute leaves no setting to the other clients of PgBouncer', async () => {
    const folder = tempFolder();
    chmodSync(folder, 0o755);
    const direct = new URL(await backend.cluster.createDatabase());
    const port = await freePort();
    writeFileSync(
      join(folder, 'pgbouncer.ini'),
      `[databases]\napp = host=127.0.0.1 port=${direct.port} dbname=${direct.pathname.slice(1)} user=postgres
[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = ${port}\nunix_socket_dir =\nauth_type = any
pool_mode = transaction\ndefault_pool_size = 1\n`,
    );
    const pooler = spawn(pgbouncer, [join(folder, 'pgbouncer.ini')], { ...account(), stdio: 'ignore' });
    onTestFinished(() => void pooler.kill('SIGKILL'));
    const url = `postgres://postgres@127.0.0.1:${port}/app`;
    await vi.waitFor(() => sql(url, 'CREATE TABLE seen (timeout text)'), 10_000);

    await runTool(url, "INSERT INTO seen VALUES (current_setting('statement_timeout'))");
    await runTool(url, 'CREATE INDEX CONCURRENTLY by_timeout ON seen (timeout)');
    await expect(runTool(url, 'INSERT INTO seen VALUES (1 / 0)')).rejects.toMatchObject({ code: '22012' });
    expect(await sql(url, "SELECT timeout, current_setting('statement_timeout') AS mine FROM seen")).toEqual([
      { timeout: '4321ms', mine: '0' },
    ]);
    expect(await (await open(url)).transact('t', increment)).toBe(1);
  });

  describe('with a self-signed certificate for localhost', () => {
    const files = {};
    let url;
    beforeAll(async () => {
      url = await backend.create();
      const [{ data_directory: data }] = await sql(backend.cluster.url(), 'SHOW data_directory');
      for (const name of ['server', 'other']) {
        files[name] = join(data, `${name}.crt`);
        const request = 'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=localhost';
        const outputs = ['-out', files[name], '-keyout', join(data, `${name}.key`)];
        execFileSync(findProgram('openssl'), [...request.split(' '), ...outputs], {
          ...account(),
          cwd: data,
          stdio: 'ignore',
        });
      }
      writeFileSync(join(data, 'pg_hba.conf'), 'hostssl all all all trust\n');
      await sql(backend.cluster.url(), 'ALTER SYSTEM SET ssl = on');
      await backend.cluster.restart();
    });

    test.each([
      ['127.0.0.1', 'sslmode=disable', false],
      ['127.0.0.1', 'sslmode=allow', true],
      ['127.0.0.1', 'sslmode=prefer', true],
      ['127.0.0.1', 'sslmode=require', true],
      ['127.0.0.1', 'sslmode=require&sslrootcert=server', true],
      ['127.0.0.1', 'sslmode=require&sslrootcert=other', false],
      ['127.0.0.1', 'sslmode=verify-ca', false],
      ['127.0.0.1', 'sslmode=verify-ca&sslrootcert=server', true],
      ['127.0.0.1', 'sslmode=verify-full&sslrootcert=server', false],
      ['localhost', 'sslmode=verify-full&sslrootcert=server', true],
      ['localhost', 'sslmode=verify-full', false],
    ])('%s with %s connects: %s, as with psql', async (host, query, expected) => {
      const full = `${url.replace('127.0.0.1', host)}?${query.replace(/server|other/, (name) => files[name])}`;
      const psql = works(promisify(execFile)(findProgram('psql'), [full, '-c', 'SELECT 1']));
      const tool = works(runTool(full.replace(/gate_\d+/, 'postgres'), 'SELECT 1', true));
      expect(await Promise.all([psql, works(open(full)), tool])).toEqual([expected, expected, expected]);
    });

    test("`sslrootcert=system` trusts the system's authorities, and checks the name", async () => {
      const named = `${url.replace('127.0.0.1', 'localhost')}?sslrootcert=system`;
      await expect(openStore(named)).rejects.toThrow('self-signed');
      vi.stubEnv('SSL_CERT_FILE', files.server);
      expect(await works(open(named))).toBe(true);
      expect(await works(open(`${url}?sslrootcert=system`))).toBe(false);
      await expect(openStore(`${named}&sslmode=require`)).rejects.toThrow('needs `sslmode=verify-full`');
    });
  });
});
