// Whole recorded calls on PostgreSQL, beside bare inserts through the same chain trigger.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import pg from 'pg';
import { createGate } from '../../dist/index.js';
import { hasPostgres, sql, startPostgres } from '../../test/support/postgres.js';
import { inFlight, NO_LIMITS, quantile } from '../measure.mjs';

const CLI = fileURLToPath(new URL('../../dist/gatelatch.cjs', import.meta.url));
const WIDTH = 64;
const ROUNDS = 3;

async function bareInserts(url, total, width) {
  const clients = Array.from({ length: width }, () => new pg.Client(url));
  await Promise.all(clients.map((client) => client.connect()));
  const text = "INSERT INTO audit_log (tenant, category, event, body) VALUES ('bare', 'tool', 'call.ok', $1)";
  const result = await inFlight(width, total, (order, lane) =>
    clients[lane].query({ name: 'insert', text, values: [JSON.stringify({ tool: 'lookup', args: { order } })] }),
  );
  await Promise.all(clients.map((client) => client.end()));
  return result;
}

async function measure(report, fsync) {
  const cluster = await startPostgres({ fsync });
  const owner = await cluster.createDatabase();
  await sql(owner, 'CREATE ROLE runtime LOGIN');
  execFileSync(process.execPath, [CLI, 'migrate', '--store', owner, '--runtime-role', 'runtime']);

  const run = async ({ order }) => ({ order, state: 'shipped' });
  const tools = { lookup: { effect: 'read', run }, update: { effect: 'write', risk: 'low', run } };
  const store = owner.replace('postgres@', 'runtime@');
  const gates = await Promise.all([1, 2].map(() => createGate({ policy: { limits: NO_LIMITS }, tools, store })));
  const sessionsOf = (tenantOf, nodes = 1) =>
    Promise.all(
      Array.from({ length: WIDTH }, (_, lane) =>
        gates[lane % nodes].session({ principal: { subject: 'a', tenant: tenantOf(lane) } }),
      ),
    );
  const twoNodes = await sessionsOf(() => 'shared', 2);
  const [oneTenant, manyTenants] = [await sessionsOf(() => 'one'), await sessionsOf((lane) => `tenant-${lane}`)];
  const calls = (tool, sessions, width, total) =>
    inFlight(width, total, async (order, lane) =>
      assert.equal((await sessions[lane].call({ tool, args: { order } })).status, 'ok'),
    );
  const loads = {
    bareSingly: () => bareInserts(owner, 300, 1),
    bareTogether: () => bareInserts(owner, 500, WIDTH),
    twoNodes: () => calls('lookup', twoNodes, WIDTH, 2000),
    oneTenant: () => calls('lookup', oneTenant, WIDTH, 2000),
    manyTenants: () => calls('lookup', manyTenants, WIDTH, 2000),
    writes: () => calls('update', oneTenant, WIDTH, 640),
    singly: () => calls('lookup', oneTenant, 1, 100),
  };
  const results = Object.fromEntries(Object.keys(loads).map((name) => [name, []]));
  for (let round = -1; round < ROUNDS; round++) {
    for (const [name, load] of Object.entries(loads)) {
      const result = await load();
      if (round >= 0) results[name].push(result);
    }
  }

  const rate = (name) =>
    quantile(
      results[name].map((result) => result.rate),
      0.5,
    );
  const against = ['bare inserts', Math.max(rate('bareSingly'), rate('bareTogether'))];
  const figure = (name, load, goal) =>
    report({ name: `fsync ${fsync}, ${name}`, ours: rate(load), unit: 'a second', against, goal });
  figure('recorded reads, 64 sessions of one tenant', 'oneTenant', { atLeast: 1 });
  figure('recorded reads, 64 tenants', 'manyTenants', { atLeast: 1 });
  figure('recorded reads, one tenant on two nodes', 'twoNodes');
  figure('recorded writes, 64 sessions of one tenant', 'writes');
  report({ name: `fsync ${fsync}, one recorded read at a time`, ours: 1e6 / rate('singly'), unit: 'µs' });
  await Promise.all(gates.map((gate) => gate.close()));
  cluster.remove();
}

/** A slow disk flatters a shared commit, so the second pass takes the disk out. */
export default async function (report) {
  if (hasPostgres) for (const fsync of ['on', 'off']) await measure(report, fsync);
}
