import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { runNode } from '../support/gate.js';
import { fixture, machine, remote } from './support.js';

const SUITE = resolve('node_modules/@modelcontextprotocol/conformance/dist/index.js');

/** How many checks each scenario passed and failed. */
async function scores(url) {
  const { stdout } = await runNode([SUITE, 'server', '--url', url, '--suite', 'all'], { cwd: tempFolder() });
  const rows = [...stdout.matchAll(/^. ([\w-]+): (\d+) passed, (\d+) failed/gmu)];
  return Object.fromEntries(rows.map(([, name, passed, failed]) => [name, { passed: +passed, failed: +failed }]));
}

test('every conformance scenario that the fixture passes directly also passes through the gateway', async () => {
  const { url } = await remote(fixture('conformance', 'both'));
  const direct = await scores(url);
  expect(Object.values(direct).filter(({ failed }) => failed === 0).length).toBeGreaterThanOrEqual(30);
  const service = await machine().http({ servers: { fixture: { url } }, mcp: { sampling: true } });
  expect(await scores(service.url)).toEqual(direct);
}, 180_000);
