import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { startServer } from '../../src/doors/http/index.js';
import { openGate } from '../../src/gate/open.js';
import { loadPolicy } from '../../src/policy/load.js';
import { tempFolder } from '../support/folders.js';
import { runNode } from '../support/gate.js';
import { fixture, remote } from './support.js';

const SUITE = resolve('node_modules/@modelcontextprotocol/conformance/dist/index.js');

/** How many checks each scenario passed and failed. */
async function scores(url) {
  const { stdout } = await runNode([SUITE, 'server', '--url', url, '--suite', 'all'], { cwd: tempFolder() });
  const rows = [...stdout.matchAll(/^. ([\w-]+): (\d+) passed, (\d+) failed/gmu)];
  return Object.fromEntries(rows.map(([, name, passed, failed]) => [name, { passed: +passed, failed: +failed }]));
}

/** The service as `gatelatch serve` runs it. The suite cannot send a token, so a relay adds one and changes nothing else. */
async function served(policy) {
  const gate = await openGate({ home: tempFolder(), policy: loadPolicy(policy) });
  const service = await startServer(gate, { port: 0 });
  const { token } = await service.token({ subject: 'suite', roles: ['agent'] });
  const relay = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    const onward = request(`${service.url}/mcp`, { method: incoming.method, headers }, (answer) => {
      outgoing.writeHead(answer.statusCode, answer.headers).flushHeaders();
      pipeline(answer, outgoing, () => {});
    });
    pipeline(incoming, onward, () => {});
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(async () => {
    relay.close().closeAllConnections();
    await service.close();
    await gate.close();
  });
  return `http://127.0.0.1:${relay.address().port}/mcp`;
}

test('every conformance scenario that the fixture passes directly also passes through the gateway', async () => {
  const { url } = await remote(fixture('conformance', 'both'));
  const direct = await scores(url);
  const guarded = await scores(await served({ servers: { fixture: { url } }, mcp: { sampling: true } }));
  const passing = (all) => Object.keys(all).filter((name) => all[name].failed === 0);
  expect(passing(direct).length).toBeGreaterThanOrEqual(30);
  expect(passing(guarded)).toEqual(passing(direct));
}, 180_000);
