// `check` of a path, a URL and a statement, and how a statement's time grows with its length.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, realpathSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { createGate } from '../../dist/index.js';
import { compare, scratch } from '../measure.mjs';

const DIALECTS = ['postgres', 'sqlite', 'mysql'];
const LARGE = fileURLToPath(new URL('../large-sql.mjs', import.meta.url));

const query = (count, conditions) =>
  `SELECT c.name, sum(o.total) FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.total > ${count}
   ${"AND o.state <> 'void' ".repeat(conditions)} GROUP BY c.name ORDER BY 2 DESC LIMIT 10`;

export default async function (report) {
  const workspace = scratch();
  const folder = `${workspace}/src/orders`;
  mkdirSync(folder, { recursive: true });
  const toolOf = (label) => ({ effect: 'read', args: { value: label } });
  const tools = {
    path: toolOf({ kind: 'path' }),
    url: toolOf({ kind: 'url' }),
    ...Object.fromEntries(DIALECTS.map((dialect) => [dialect, toolOf({ kind: 'sql', dialect })])),
  };
  const gate = await createGate({ policy: { workspace }, tools, store: `${scratch()}/gate.db` });
  const session = await gate.session();
  const check = (tool, valueFor) => async (count) =>
    assert.equal((await session.check({ tool, args: { value: valueFor(count) } })).verdict, 'allow');

  const times = await compare({
    path: check('path', (count) => `src/orders/new-${count}.ts`),
    realpath: () => realpathSync.native(folder),
    url: check('url', (count) => `https://docs.example.com/guide/${count}?lang=en`),
  });
  report({ name: 'check of a new path', ours: times.path, unit: 'µs', against: ['bare realpath', times.realpath] });
  report({ name: 'check of a URL', ours: times.url, unit: 'µs' });

  for (const dialect of DIALECTS) {
    const sized = (conditions) => check(dialect, (count) => query(count, conditions));
    const { usual, long, longer } = await compare({ usual: sized(1), long: sized(20), longer: sized(200) });
    report({ name: `check of a ${dialect} query`, ours: usual, unit: 'µs' });
    report({ name: 'with 200 conditions', ours: longer, unit: 'µs', against: ['with 20', long], goal: { within: 10 } });
  }
  await gate.close();

  for (const dialect of DIALECTS) {
    for (const shape of ['rows', 'list', 'literal', 'inserts', 'updates']) {
      const { tenth, whole, megabytes } = JSON.parse(execFileSync(process.execPath, [LARGE, dialect, shape]));
      const name = `900 KB of ${dialect}: ${shape}`;
      report({ name, ours: whole, unit: 'ms', against: ['90 KB', tenth], goal: { within: 15 } });
      report({ name: 'peak memory that it adds', ours: megabytes, unit: 'MB' });
    }
  }
}
