// Erasing and pruning a long log while another process makes calls. LOG_ENTRIES=10000000 is the full size.
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createGate } from '../../dist/index.js';
import { hasPostgres, sql, startPostgres } from '../../test/support/postgres.js';
import { scratch } from '../measure.mjs';

const SIZE = Number(process.env.LOG_ENTRIES ?? 50_000);
const STEP = 1000;
/** One entry in so many is about the person. */
const SHARE = 100;

function entryOf(count) {
  const digest = hash('sha256', String(count));
  const to = count % SHARE === 0 ? 'Ann Lee' : `customer ${count}`;
  return {
    ...{
      category: 'tool',
      event: 'call.ok',
      session: `s${count >> 6}`,
      tool: `lookup_${count % 20}`,
      subject: 'clerk',
    },
    ...{ callId: digest.slice(0, 24), args: { to }, fingerprint: digest, policyHash: '5'.repeat(64), durationMs: 3 },
    ...{ verdict: 'allow', effect: 'read', risk: 'low', reasons: [{ layer: 'risk', code: 'risk_low' }] },
  };
}

/** Times `work`, and samples the live heap from its progress reports. */
async function whileCalling(report, label, store, work) {
  const caller = fork(new URL('../upkeep/caller.mjs', import.meta.url), [store]);
  await once(caller, 'message');
  const heaps = [];
  let sampledAt = 0;
  const onProgress = () => {
    if (performance.now() - sampledAt < 1000) return;
    globalThis.gc();
    heaps.push(process.memoryUsage().heapUsed / 2 ** 20);
    sampledAt = performance.now();
  };
  const start = performance.now();
  const result = await work(onProgress);
  report({ name: label, ours: (performance.now() - start) / 1000, unit: 's' });
  caller.send('stop');
  const [[{ calls, refused, slowest }]] = await Promise.all([once(caller, 'message'), once(caller, 'exit')]);
  report({ name: `${label}, largest heap`, ours: Math.max(...heaps), unit: 'MB' });
  report({ name: `${label}, slowest of ${calls} calls meanwhile`, ours: slowest, unit: 'ms' });
  assert.equal(refused, 0);
  return result;
}

async function measure(report, name, store) {
  const gate = await createGate({ store, policy: { audit: { interval: 86_400 } } });
  for (let count = 0; count < SIZE; )
    await gate.log('default', ...Array.from({ length: STEP }, () => entryOf(count++)));
  // What autovacuum does within a minute on a running server.
  if (name === 'PostgreSQL') await sql(store, 'ANALYZE');
  await gate.audit.checkpoint();
  const [{ at }] = await gate.audit.query({ tenant: 'default', before: SIZE * 0.9, limit: 1 });
  const label = `${name}, ${SIZE.toLocaleString('en-US')} entries`;

  const erased = await whileCalling(report, `${label}, erase 1%`, store, (onProgress) =>
    gate.audit.erase({ by: 'bench', matching: 'Ann Lee', onProgress }),
  );
  assert.equal(erased.entries, SIZE / SHARE);
  const size = await gate.audit.size();
  await whileCalling(report, `${label}, prune 90%`, store, (onProgress) =>
    gate.audit.prune({ by: 'bench', before: at, onProgress }),
  );
  report({
    name: `${label}, size after`,
    ours: (await gate.audit.size()) / 1e6,
    unit: 'MB',
    against: ['before', size / 1e6],
  });
  assert((await gate.audit.verify()).ok);
  await gate.close();
}

export default async function (report) {
  const folder = scratch();
  await measure(report, 'SQLite', `${folder}/gate.db`);
  rmSync(folder, { recursive: true });
  if (!hasPostgres) return;
  const cluster = await startPostgres();
  await measure(report, 'PostgreSQL', await cluster.createDatabase());
  cluster.remove();
}
