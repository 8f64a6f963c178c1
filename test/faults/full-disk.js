// Usage: full-disk.js sqlite|postgres, with a small file system of its own as TMPDIR, which it fills under running nodes.
import assert from 'node:assert/strict';
import { appendFileSync, rmSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Fleet } from './fleet.js';

const { blocks, bsize } = statfsSync(tmpdir());
assert(blocks * bsize <= 256 * 2 ** 20, 'this would fill a real disk: give it a small one');

const ballast = join(tmpdir(), 'ballast');
const home = join(tmpdir(), 'state');
const isPostgres = process.argv[2] === 'postgres';
const cluster = isPostgres ? await (await import('../support/postgres.js')).startPostgres() : undefined;
const fleet = new Fleet(cluster ? await cluster.createDatabase() : join(home, 'gate.db'), home);

function fill() {
  try {
    for (const bytes = Buffer.alloc(2 ** 20); ; ) appendFileSync(ballast, bytes);
  } catch (error) {
    assert.equal(error.code, 'ENOSPC');
  }
}

try {
  await fleet.start();
  const refused = fleet.refused(/disk is full|No space left/);
  fill();
  await refused;
  rmSync(ballast);
  await fleet.serving();
  console.log(JSON.stringify(await fleet.check()));
} finally {
  await fleet.abort();
}
