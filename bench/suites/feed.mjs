// Taking the log elsewhere: the feed, an export and `store move`, as the log grows. `cli` has `audit export`.
import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { hasPostgres, startPostgres } from '../../test/support/postgres.js';
import { cli, FLAT, growth, LINEAR, openGate } from '../growth.mjs';
import { inFlight } from '../measure.mjs';

const lookup = { input: { type: 'object', properties: { order: { type: 'integer' } } }, effect: 'read', run: () => 1 };

async function readAll(page, least) {
  let [count, after] = [0, undefined];
  for (let more = true; more; ) {
    const read = await page(after);
    count += (read.entries ?? read.items).length;
    ({ cursor: after, more } = read);
  }
  assert(count >= least);
}

const wholeLog = (cluster) => async (size) => {
  const { gate, home, as } = await openGate({}, { lookup });
  const session = await gate.session();
  await inFlight(64, size, (order) => session.call({ tool: 'lookup', args: { order } }));
  const auditor = await as('siem', 'auditor');
  const exported = async (format) => assert((await Readable.from(gate.audit.export({ format })).toArray()).length > 0);
  const target = await cluster?.createDatabase();
  return {
    'the whole feed (library)': () => readAll((after) => gate.audit.feed({ after, limit: 1000 }), size),
    'the whole feed (HTTP)': () => readAll((after) => auditor('/v1/audit/feed', { after, limit: 1000 }), size),
    'signed export (library)': () => exported('jsonl'),
    'CSV export (library)': () => exported('csv'),
    'signed export (HTTP)': () => auditor('/v1/audit/export'),
    ...(target && {
      'store move (CLI)': () => gate.close().then(() => cli(home, 'store', 'move', '--to', target, '-y')),
    }),
  };
};

const polling = (tenants, entries) => async (size) => {
  const { gate } = await openGate({});
  const entry = { category: 'tool', event: 'call.ok' };
  await inFlight(64, tenants ?? size, (index) => gate.log(`tenant-${index}`, ...Array(entries ?? size).fill(entry)));
  const { cursor: after } = await gate.audit.feed({ after: 'now' });
  return { 'a feed with nothing new': async () => assert.equal((await gate.audit.feed({ after })).entries.length, 0) };
};

export default async function (report) {
  const cluster = hasPostgres ? await startPostgres() : undefined;
  try {
    await growth(report, { size: 2000, of: 'entries', within: LINEAR, once: true }, wholeLog(cluster));
  } finally {
    cluster?.remove();
  }
  await growth(report, { size: 2000, of: 'entries', within: FLAT }, polling(1, undefined));
  await growth(report, { size: 100, of: 'tenants', within: LINEAR }, polling(undefined, 1));
}
