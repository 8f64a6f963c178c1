// Usage: node test/faults/long-run.js sqlite|postgres KILLS. Needs a build. Exits with 1 if anything was lost or repeated.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Fleet } from './fleet.js';

const [kind, count] = process.argv.slice(2);
const kills = Number(count);
if (!['sqlite', 'postgres'].includes(kind) || !Number.isInteger(kills) || kills < 1) {
  console.error('Usage: node test/faults/long-run.js sqlite|postgres KILLS');
  process.exit(2);
}

const home = mkdtempSync(join(tmpdir(), 'gatelatch-faults-'));
const cluster = kind === 'postgres' ? await (await import('../support/postgres.js')).startPostgres() : undefined;
const fleet = new Fleet(cluster ? await cluster.createDatabase() : join(home, 'gate.db'), home);
try {
  await fleet.kill(kills, (done) => done % 30 === 0 && console.error(`${done} of ${kills} kills`));
  console.log(JSON.stringify({ kills, ...(await fleet.check()) }));
} finally {
  await fleet.abort();
  cluster?.remove();
  rmSync(home, { recursive: true });
}
