// A whole recorded call through the library, beside the least that any chained log on SQLite costs.
import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import Database from 'better-sqlite3';
import { createGate } from '../../dist/index.js';
import { compare, inFlight, NO_LIMITS, quantile, scratch } from '../measure.mjs';

/** One row in one transaction, its hash covering the row before. */
function bareAppend(synchronous) {
  const db = new Database(`${scratch()}/bare.db`);
  db.pragma('journal_mode = WAL');
  db.pragma(`synchronous = ${synchronous}`);
  db.exec('CREATE TABLE log (seq INTEGER PRIMARY KEY, body TEXT, hash TEXT)');
  const last = db.prepare('SELECT hash FROM log ORDER BY seq DESC LIMIT 1').pluck();
  const insert = db.prepare('INSERT INTO log (body, hash) VALUES (?, ?)');
  const append = db.transaction((body) => insert.run(body, hash('sha256', (last.get() ?? '') + body)));
  return (count) => append.immediate(JSON.stringify({ event: 'call', tool: 'lookup', args: { order: count } }));
}

export default async function (report) {
  const input = {
    type: 'object',
    properties: { order: { type: 'integer' }, note: { type: 'string' } },
    required: ['order'],
  };
  const run = async ({ order }) => ({ order, state: 'shipped' });
  const tools = { lookup: { input, effect: 'read', run }, update: { input, effect: 'write', risk: 'low', run } };
  const gate = await createGate({ policy: { limits: NO_LIMITS }, tools, store: `${scratch()}/gate.db` });
  const session = await gate.session();
  await session.turn('Where is my order?');
  const call = (tool, note) => async (order) =>
    assert.equal((await session.call({ tool, args: { order, note } })).status, 'ok');

  const reads = await compare({ ours: call('lookup'), bare: bareAppend('NORMAL') }, { milliseconds: 150 });
  report({
    name: 'recorded read',
    ours: reads.ours,
    unit: 'µs',
    against: ['bare chained append', reads.bare],
    goal: { within: 8 },
  });
  const writes = await compare({ ours: call('update'), bare: bareAppend('FULL') }, { milliseconds: 150 });
  report({
    name: 'recorded write',
    ours: writes.ours,
    unit: 'µs',
    against: ['bare flushed append', writes.bare],
    goal: { within: 3 },
  });

  const words = 'The parcel left the depot on time. ';
  const sizes = await compare({ small: call('lookup', words.repeat(300)), large: call('lookup', words.repeat(3000)) });
  report({
    name: 'read with 100 KB of arguments',
    ours: sizes.large,
    unit: 'µs',
    against: ['with 10 KB', sizes.small],
    goal: { within: 10 },
  });

  const { rate, latencies } = await inFlight(64, 100_000, call('lookup'));
  const [median, tail] = [0.5, 0.99].map((share) => quantile(latencies, share));
  report({ name: 'recorded reads, 64 in flight', ours: rate, unit: 'a second' });
  report({ name: 'their p99', ours: tail, unit: 'µs', against: ['median', median], goal: { within: 10 } });
  await gate.close();
}
