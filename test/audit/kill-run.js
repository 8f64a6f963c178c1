// Kills `audit erase`, `audit prune` and `store move` before each of their steps in turn, migration included, on stores
// that the first release wrote. After each kill nothing may be lost, and a second run must finish the job.
//   npm run build && node test/audit/kill-run.js [erase|prune|move]
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createGate, verifyExport } from '../../dist/index.js';
import { sql, startPostgres } from '../support/postgres.js';
import { BOB, buildFirstRelease, PERSON, POLICY, toolsFor } from './first-release.js';

const CLI = fileURLToPath(new URL('../../dist/gatelatch.cjs', import.meta.url));
const KILLER = fileURLToPath(new URL('kill-at.cjs', import.meta.url));
/** Enough for several batches of an erasure and several steps of a pruning. */
const READS = 520;

const root = mkdtempSync(join(tmpdir(), 'gatelatch-kills-'));
process.once('exit', () => rmSync(root, { recursive: true, force: true }));
const [home, saved, archive] = ['home', 'saved', 'archive'].map((name) => join(root, name));
const fill = buildFirstRelease(join(root, 'release'));
const cluster = await startPostgres({ fsync: 'off' });
const [source, target] = [cluster.url('source'), cluster.url('target')];

async function recreate(name, template = 'template0') {
  await sql(cluster.url(), `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`);
  await sql(cluster.url(), `CREATE DATABASE ${name} TEMPLATE ${template}`);
}

async function withGate(store, use, sent = []) {
  const gate = await createGate({ store, home, tools: toolsFor(sent), policy: POLICY });
  return use(gate).finally(gate.close);
}

const everyEntry = (gate) => gate.audit.query({ limit: 1e6 });
const placeOf = ({ tenant, seq, hash }) => `${tenant} ${seq} ${hash}`;

/** The log verifies against the first release's signatures, and each old entry is in it or in a sealed export. */
async function checkNothingLost(gate, { entries, checkpoints }) {
  const verified = await gate.audit.verify({ checkpoints });
  assert(verified.ok, verified.problem);
  const kept = new Map((await everyEntry(gate)).map((entry) => [placeOf(entry), entry]));
  for (const name of existsSync(archive) ? readdirSync(archive).filter((each) => each.endsWith('.jsonl')) : []) {
    const lines = readFileSync(join(archive, name), 'utf8').trim().split('\n');
    assert((await verifyExport(lines, gate.audit.publicKey())).ok);
    for (const { entry, previous, replacedBy, ...place } of lines.slice(0, -1).map((line) => JSON.parse(line))) {
      if (!replacedBy) kept.set(placeOf(place), { ...entry, ...place });
    }
  }
  for (const entry of entries) {
    const found = kept.get(placeOf(entry));
    if (found?.erased)
      assert.deepEqual([found.event, found.subject, found.verdict], [entry.event, entry.subject, entry.verdict]);
    else assert.deepEqual(found, entry);
  }
}

/** Tries Bob's approved call, and gives how often it ran. */
async function spendApproval(store) {
  const sent = [];
  const call = async (gate) => {
    const session = await gate.session({ id: 'chat-bob', principal: { subject: 'clerk-bob' } });
    await session.call({ id: 'approved', tool: 'send', args: { ...BOB, text: `${BOB.text}?` } });
  };
  await withGate(store, call, sent).catch((error) => assert.match(error.message, /it was moved/));
  return sent.length;
}

const JOBS = {
  erase: {
    args: ['audit', 'erase', '--matching', 'Ann Lee'],
    async isDone(gate) {
      const closed = await Promise.all(
        ['spent', 'withdrawn', 'pending'].map((status) => gate.approvals.list({ status })),
      );
      const { records } = await gate.audit.erase({ by: 'test', matching: 'Elm Street', dryRun: true });
      return !PERSON.test(JSON.stringify([await everyEntry(gate), closed])) && Object.keys(records).length === 0;
    },
  },
  prune: {
    args: ['audit', 'prune', '--days', '0.000001', '--export-to', archive],
    isDone: async (gate) => (await gate.audit.query({ category: 'tool' })).length === 0,
  },
  move: {
    args: ['store', 'move', '--to', target],
    endsIn: target,
    isDone: async (gate) => (await gate.audit.query({ event: 'store.moved' })).length === 1,
  },
};

async function killAtEachStep(name, store) {
  const { args, isDone, endsIn = store } = JOBS[name];
  const run = (killAt) => {
    const env = { ...process.env, GATELATCH_HOME: home, GATELATCH_STORE: store, KILL_AT: killAt };
    return spawnSync(process.execPath, ['--require', KILLER, CLI, ...args, '--yes'], { env, encoding: 'utf8' });
  };
  async function restore() {
    for (const folder of [home, archive]) rmSync(folder, { recursive: true, force: true });
    cpSync(saved, home, { recursive: true });
    await (store === source ? recreate('source', 'saved') : recreate('target'));
  }

  for (const folder of [home, saved]) rmSync(folder, { recursive: true, force: true });
  await recreate('source');
  fill(store, home, READS);
  cpSync(home, saved, { recursive: true });
  await recreate('saved', 'source');
  const signed = readdirSync(home, { recursive: true }).filter((file) => file.endsWith('.json'));
  const checkpoints = signed.map((file) => JSON.parse(readFileSync(join(home, file), 'utf8')));
  const before = { checkpoints, entries: await withGate(store, everyEntry) };

  for (let step = 1; ; step++) {
    await restore();
    const { signal, status, stderr } = run(step);
    assert(signal || status === 0, stderr);
    await withGate(store, (gate) => checkNothingLost(gate, before));
    if (signal) {
      const second = run(0);
      assert(second.status === 0 || /nothing to erase/.test(second.stderr), `step ${step}: ${second.stderr}`);
    }
    await withGate(endsIn, async (gate) => {
      await checkNothingLost(gate, before);
      assert(await isDone(gate), `step ${step}: the job is not finished`);
    });
    assert.deepEqual([await spendApproval(endsIn), await spendApproval(store)], [1, 0], `step ${step}`);
    if (!signal) return step - 1;
  }
}

for (const name of process.argv[2] ? [process.argv[2]] : Object.keys(JOBS)) {
  for (const store of name === 'move' ? [join(home, 'gate.db')] : [join(home, 'gate.db'), source]) {
    const kills = await killAtEachStep(name, store);
    assert(kills > 5, 'the command was hardly ever killed');
    console.log(`${name} on ${store === source ? 'PostgreSQL' : 'SQLite'}: ${kills} kills, nothing lost`);
  }
}
