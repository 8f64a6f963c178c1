import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { CLI, PACKAGE_URL, runCli, runNode } from '../support/gate.js';

const SPY = `
import { appendFileSync } from 'node:fs';
export function load(url, context, next) {
  appendFileSync(new URL('loaded', import.meta.url), url + '\\n');
  return next(url, context);
}`;
const REGISTER = "import { register } from 'node:module'; register('./spy.mjs', import.meta.url);";

/** The packages that Node imports while it runs with these arguments. */
async function packagesLoadedBy(...args) {
  const folder = tempFolder({ 'spy.mjs': SPY, 'register.mjs': REGISTER });
  expect((await runNode(['--import', join(folder, 'register.mjs'), ...args])).status).toBe(0);
  const loaded = readFileSync(join(folder, 'loaded'), 'utf8');
  return [...new Set(loaded.match(/(?<=\/node_modules\/)(?:@[^/]+\/)?[^/]+/g))].sort();
}
const running = (code) =>
  packagesLoadedBy('--input-type=module', '-e', `import { createGate } from '${PACKAGE_URL}'; ${code}`);

test('importing the library loads no other package', async () => {
  expect(await running('')).toEqual([]);
});

test('--help loads only the command-line parser', async () => {
  expect(await packagesLoadedBy(CLI, '--help')).toEqual(['commander']);
});

test('a gate loads only the parsers and the driver that it uses', async () => {
  const loaded = await running(`
    const gate = await createGate({ tools: { run: { args: { command: { kind: 'shell' } } } } });
    await (await gate.session()).check({ tool: 'run', args: { command: 'ls' } });
    await gate.close();`);
  expect(loaded).toEqual(expect.arrayContaining(['better-sqlite3', 'unbash']));
  expect(
    loaded.filter((name) => /^(pg|hono|undici|libpg-query|ajv|@guanmingchiu|@modelcontext|@marcbachmann)/.test(name)),
  ).toEqual([]);
});

test("--version gives the package's version", async () => {
  const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
  expect((await runCli(['--version'])).stdout).toBe(`${version}\n`);
});
