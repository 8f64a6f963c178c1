// A long log beside a short one, on both stores. LOG_ENTRIES=10000000 is the full size, and needs 14 GB of disk.
import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { rmSync, statSync } from 'node:fs';
import { createGate } from '../../dist/index.js';
import { hasPostgres, sql, startPostgres } from '../../test/support/postgres.js';
import { compare, scratch } from '../measure.mjs';

const LONG = Number(process.env.LOG_ENTRIES ?? 50_000);
const SHORT = 10_000;
const STEP = 1000;
const SESSION_LENGTH = 50;

const sessionOf = (count) => hash('md5', String(Math.floor(count / SESSION_LENGTH)));

/** Of the shape and size of a call's entry. Refusals are all among the oldest, so a scan would have far to go. */
function entryOf(count) {
  const digest = hash('sha256', String(count));
  const isRefused = count < SHORT && count % 50 === 0;
  return {
    ...{ category: isRefused ? 'security' : 'tool', event: isRefused ? 'call.denied' : 'call.ok' },
    ...{ session: sessionOf(count), tool: isRefused ? 'refund' : `lookup_${count % 20}`, subject: `user-${count % 2}` },
    ...{ callId: digest.slice(0, 24), args: { order: count }, fingerprint: digest, policyHash: '5'.repeat(64) },
    ...{ verdict: 'allow', effect: 'read', risk: 'low', reasons: [{ layer: 'risk', code: 'risk_low' }] },
    ...{ durationMs: 3, result: { sha256: digest, bytes: 33 } },
  };
}

async function filledLog(store, size) {
  const gate = await createGate({ store, policy: { audit: { interval: 86_400 } } });
  let count = 0;
  const append = (many) => {
    const entries = Array.from({ length: many }, () => entryOf(count++));
    return gate.log('default', ...entries);
  };
  while (count < size) await append(STEP);
  const [early] = await gate.audit.query({ tenant: 'default', before: SHORT / 2, limit: 1 });
  return { gate, append, early };
}

const SEARCHES = {
  newest: () => ({}),
  session: () => ({ session: sessionOf(500) }),
  tool: () => ({ tool: 'refund' }),
  'absent subject': () => ({ subject: 'nobody' }),
  event: () => ({ event: 'call.denied' }),
  'category and subject': () => ({ category: 'security', subject: 'user-0' }),
  time: ({ at }) => ({ until: at }),
  'time and tool': ({ at }) => ({ until: at, tool: 'lookup_3' }),
  'old page': ({ seq }) => ({ tenant: 'default', before: seq }),
};

async function verifying({ gate }) {
  const every = Math.ceil(LONG / 10 / 10_000) * 10_000;
  const heaps = [];
  const onProgress = (entries) => {
    if (entries % every !== 0) return;
    globalThis.gc();
    heaps.push(process.memoryUsage().heapUsed / 2 ** 20);
  };
  const start = performance.now();
  const { ok, entries } = await gate.audit.verify({ onProgress });
  assert(ok && entries >= LONG);
  return { heaps, rate: entries / ((performance.now() - start) / 1000) };
}

async function measure(report, name, { create, bytes }) {
  const locations = [await create(), await create()];
  const [short, long] = [await filledLog(locations[0], SHORT), await filledLog(locations[1], LONG)];
  const [, size] = await Promise.all(locations.map(bytes));
  const label = `${name}, ${LONG.toLocaleString('en-US')} entries`;
  report({ name: `${label}, size`, ours: size / LONG, unit: 'bytes an entry' });
  const flat = async (what, action, within) => {
    const times = await compare({ long: () => action(long), short: () => action(short) }, { milliseconds: 25 });
    const against = ['at 10,000', times.short];
    report({ name: `${label}, ${what}`, ours: times.long, unit: 'µs', against, goal: { within } });
  };
  for (const [what, query] of Object.entries(SEARCHES)) {
    await flat(`search by ${what}`, (log) => log.gate.audit.query(query(log.early)), 3);
  }
  await flat('append of 16', (log) => log.append(16), 1.5);

  const { heaps, rate } = await verifying(long);
  const against = ['after a tenth', heaps[0]];
  report({ name: `${label}, verify`, ours: rate, unit: 'entries a second' });
  report({ name: `${label}, its largest heap`, ours: Math.max(...heaps), unit: 'MB', against, goal: { within: 1.25 } });
  await Promise.all([short.gate.close(), long.gate.close()]);
}

export default async function (report) {
  const folder = scratch();
  let files = 0;
  await measure(report, 'SQLite', { create: () => `${folder}/${files++}.db`, bytes: (file) => statSync(file).size });
  rmSync(folder, { recursive: true });
  if (!hasPostgres) return;
  const cluster = await startPostgres();
  const bytes = async (url) => {
    // What autovacuum does within a minute on a running server.
    await sql(url, 'ANALYZE');
    return Number((await sql(url, "SELECT pg_total_relation_size('audit_log') AS size"))[0].size);
  };
  await measure(report, 'PostgreSQL', { create: () => cluster.createDatabase(), bytes });
  cluster.remove();
}
