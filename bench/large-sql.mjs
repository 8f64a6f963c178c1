// Checks one large SQL text in a process of its own, so that the peak of memory is that text's. Prints the figures as JSON.
// Usage: node bench/large-sql.mjs DIALECT SHAPE
import assert from 'node:assert/strict';
import { createGate } from '../dist/index.js';
import { quantile } from './measure.mjs';

const SHAPES = {
  rows: ['INSERT INTO t (a, b, c) VALUES ', (n) => `(${n}, 'name ${n}', ${n % 7 ? `${n}.5` : 'NULL'})`, ', ', ''],
  list: ['DELETE FROM t WHERE id IN (', String, ', ', ')'],
  literal: ["INSERT INTO t VALUES ('", (n) => `it''s ${n}`, ' ', "')"],
  inserts: ['', (n) => `INSERT INTO t (a, b) VALUES (${n}, 'name ${n}')`, '; ', ''],
  updates: ['', (n) => `UPDATE t SET b = 'name ${n}' WHERE id = ${n}`, '; ', ''],
};
const [dialect, shape] = process.argv.slice(2);
const [start, item, separator, end] = SHAPES[shape];

const tools = { sql: { risk: 'low', args: { value: { kind: 'sql', dialect } } } };
const gate = await createGate({ tools, store: ':memory:' });
const session = await gate.session();

async function millisecondsFor(length) {
  let value = start + item(0);
  for (let n = 1; value.length < length; n++) value += separator + item(n);
  const began = performance.now();
  const { effect, verdict } = await session.check({ tool: 'sql', args: { value: value + end } });
  assert.deepEqual({ effect, verdict }, { effect: 'write', verdict: 'allow' });
  return performance.now() - began;
}

await millisecondsFor(100);
const before = process.memoryUsage.rss();
const tenths = [];
for (let round = 0; round < 3; round++) tenths.push(await millisecondsFor(90_000));
const whole = await millisecondsFor(900_000);
const megabytes = (process.resourceUsage().maxRSS * 1024 - before) / 2 ** 20;
console.log(JSON.stringify({ tenth: quantile(tenths, 0.5), whole, megabytes }));
await gate.close();
