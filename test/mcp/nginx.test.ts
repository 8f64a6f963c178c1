// Runs examples/two-nodes/nginx.conf, with its addresses replaced and without TLS.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createGate, serveGate } from '../../src/index.js';
import { client, sessionOf, started } from '../server/support.js';
import { tempFolder } from '../support/folders.js';
import { findProgram } from '../support/programs.js';
import { connectTo, eventually, jsonOf, machine, statusOf } from './support.js';

const nginx = findProgram('nginx', ['/usr/sbin']);

async function startNginx(nodes) {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const site = readFileSync('examples/two-nodes/nginx.conf', 'utf8')
    .replace(/10\.0\.0\.(\d):\d+/g, (_, number) => new URL(nodes[number - 1].url).host)
    .replace('443 ssl', `127.0.0.1:${port}`)
    .replace(/ssl_certificate.*/g, '');
  const paths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
  const main = `daemon off; master_process off; pid pid; events {} http { access_log off; ${paths.join(' ')} ${site} }`;
  const folder = tempFolder({ 'nginx.conf': main });
  const { output } = started(nginx, ['-p', folder, '-c', join(folder, 'nginx.conf'), '-e', 'stderr']);
  const url = `http://127.0.0.1:${port}`;
  await eventually(() => fetch(`${url}/healthz`).catch(() => expect.fail(output.stderr)));
  return url;
}

test.skipIf(!nginx)(
  'two nodes behind nginx serve every MCP client, and the loss of one ends only its sessions',
  async () => {
    const { env, workshop, journal } = machine();
    const policy = { servers: { shop: workshop() }, tools: { send_confirmed: { risk: 'low' } } };
    const nodes = [];
    for (const _ of ['a', 'b']) {
      const gate = await createGate({ home: env.GATELATCH_HOME, policy });
      const node = await serveGate(gate, { port: 0, logLevel: 'silent' });
      onTestFinished(() => node.close().then(() => gate.close()));
      nodes.push(node);
    }
    const url = await startNginx(nodes);
    const tokenOf = async (subject, role) => (await nodes[0].token({ subject, roles: [role] })).token;
    const headers = new Headers({ authorization: `Bearer ${await tokenOf('bot', 'agent')}` });
    const answers = { 'elicitation/create': () => ({ action: 'accept', content: { word: 'yes' } }) };

    const modern = await connectTo(`${url}/mcp`, headers, { sdk: 'modern', answers });
    expect(statusOf(await modern.call('send_confirmed'))).toBe('ok');
    const { call, transport } = await connectTo(`${url}/mcp`, headers, { sdk: 'v1', answers });
    expect(statusOf(await call('send_confirmed'))).toBe('ok');
    const { pid } = jsonOf(await call('whoami'));
    for (let renewal = 0; renewal < 8; renewal++) {
      headers.set('authorization', `Bearer ${await tokenOf('bot', 'agent')}`);
      expect(jsonOf(await call('whoami')).pid).toBe(pid);
    }

    const approver = client(url, await tokenOf('ann', 'approver'));
    const sending = call('send', { to: 'ops' });
    const { id } = await eventually(
      async () => (await approver('GET /v1/approvals?status=pending')).body.items[0] ?? expect.fail(),
    );
    await approver(`POST /v1/approvals/${id}/approve`, {});
    expect(statusOf(await sending)).toBe('ok');
    expect(journal().filter((line) => line !== 'asked')).toEqual(['confirmed yes', 'confirmed yes', 'send ops']);

    const agent = client(url, await tokenOf('bot', 'agent'));
    const session = await sessionOf(agent);
    await nodes[transport.sessionId.startsWith('a.') ? 0 : 1].close();
    await expect(call('whoami')).rejects.toMatchObject({ code: 404 });
    expect(statusOf(await (await connectTo(`${url}/mcp`, headers, { sdk: 'v1' })).call('whoami'))).toBe('ok');
    for (const _ of nodes) expect((await agent(`GET ${session}/limits`)).status).toBe(200);
  },
);
