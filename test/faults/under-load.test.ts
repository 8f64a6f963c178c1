// Three processes work on one store while something goes wrong. `Fleet.check` then holds the store against what they saw.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import Sqlite from 'better-sqlite3';
import pg from 'pg';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { sqlite, useBackends } from '../store/backends.js';
import { tempFolder } from '../support/folders.js';
import { startRelay } from '../support/postgres.js';
import { findProgram } from '../support/programs.js';
import { Fleet } from './fleet.js';

/** Each test starts several processes, which takes minutes on a busy machine. */
const PATIENCE = 300_000;
vi.setConfig({ testTimeout: PATIENCE });

const bwrap = findProgram('bwrap');
const backends = useBackends();
const postgres = backends[1];

function fleetOn(location) {
  const fleet = new Fleet(location, tempFolder());
  onTestFinished(() => fleet.abort());
  return fleet;
}

/** Starts the nodes, and expects them to be refused for `reason` between `harm` and `heal`, and served afterwards. */
async function outlast(location, reason, harm, heal = () => {}) {
  const fleet = fleetOn(location);
  await fleet.start();
  await Promise.all([fleet.refused(reason), harm()]);
  await heal();
  await fleet.serving();
  expect((await fleet.check()).refusals).toBeGreaterThan(0);
}

describe.each(backends)('$name', (backend) => {
  test('nothing is lost or repeated when nodes are killed at random moments', async () => {
    const fleet = fleetOn(await backend.create());
    await fleet.kill(15);
    const { writes, refusals } = await fleet.check();
    expect([writes > 0, refusals]).toEqual([true, 0]);
  });

  test.runIf(bwrap)('a full disk refuses calls until there is room again', async () => {
    const disk = tempFolder();
    const smallDisk = ['--perms', '1777', '--size', String(96 * 2 ** 20), '--tmpfs', disk, '--setenv', 'TMPDIR', disk];
    const ownProcesses = ['--unshare-pid', '--die-with-parent', '--proc', '/proc'];
    const script = [process.execPath, 'test/faults/full-disk.js', backend === sqlite ? 'sqlite' : 'postgres'];
    const args = ['--dev-bind', '/', '/', ...smallDisk, ...ownProcesses, ...script];
    const { stdout } = await promisify(execFile)(bwrap, args, { timeout: PATIENCE - 10_000 });
    expect(JSON.parse(stdout).refusals).toBeGreaterThan(0);
  });
});

test('a locked file refuses calls until it is let go', async () => {
  const location = await sqlite.create();
  let holder;
  const lock = () => {
    holder = new Sqlite(location, { timeout: 30_000 }).exec('BEGIN IMMEDIATE');
  };
  await outlast(location, /database is locked/, lock, () => holder.close());
});

describe.runIf(postgres)('PostgreSQL', () => {
  test('a locked table refuses calls until it is let go', async () => {
    const location = await postgres.create();
    const holder = new pg.Client(location.replace('runtime@', 'postgres@'));
    await holder.connect();
    const lock = () => holder.query('BEGIN; LOCK records IN EXCLUSIVE MODE');
    await outlast(location, /lock timeout/, lock, () => holder.end());
  });

  test.each(['fast', 'immediate'])('a shutdown (%s) refuses calls until the server is back', async (mode) => {
    const { cluster } = postgres;
    await outlast(await postgres.create(), /ECONNREFUSED/, () => cluster.stop(mode), cluster.start);
  });

  test('connections are cut by the server and on the way, also between a commit and its answer', async () => {
    const relay = await startRelay(await postgres.create());
    onTestFinished(relay.close);
    const fleet = fleetOn(relay.url);
    await fleet.start();
    const lostAnswers = ['call.started', 'call.ok', 'approval.approved'].map((text) => () => relay.loseAnswerTo(text));
    for (const cut of [postgres.cluster.cutConnections, relay.cut, ...lostAnswers, ...lostAnswers]) {
      await cut();
      await fleet.serving();
    }
    expect((await fleet.check()).refusals).toBeGreaterThan(0);
  });
});
