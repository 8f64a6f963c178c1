// What the gateway's suites start and connect with.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { NO_LIMITS, scratch } from '../measure.mjs';

export const file = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const CLI = file('dist/gatelatch.cjs');
export const node = process.execPath;

export function policyFile(document) {
  const policy = join(scratch(), 'gatelatch.json');
  writeFileSync(policy, JSON.stringify({ ...document, limits: NO_LIMITS }));
  return policy;
}

export async function clientOn(transport, mode = 'legacy') {
  const client = new Client({ name: 'bench', version: '1' }, { versionNegotiation: { mode } });
  await client.connect(transport);
  return client;
}

/** Starts a proxy on a free loopback port. */
export async function onHttp(args, headers) {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const child = spawn(node, args(['--port', String(port)]), { stdio: 'ignore' });
  process.once('exit', () => child.kill());
  const isUp = (socket = connect(port, '127.0.0.1')) =>
    once(socket, 'connect').then(
      () => socket.end(),
      () => false,
    );
  while (!(await isUp())) {
    if (child.exitCode !== null) throw new Error(`${args([]).join(' ')} did not start`);
    await sleep(50);
  }
  const url = new URL(`http://127.0.0.1:${port}/mcp`);
  const transport = () => new StreamableHTTPClientTransport(url, { requestInit: { headers } });
  return { child, url, headers, connect: (mode) => clientOn(transport(), mode) };
}

/** Starts `gatelatch serve`. */
export function serve(document) {
  const token = execFileSync(node, [CLI, 'token', '--role', 'agent'], { encoding: 'utf8' }).trim();
  const args = (port) => [CLI, 'serve', ...port, '--policy', policyFile(document)];
  return onHttp(args, { authorization: `Bearer ${token}` });
}

/** The resident megabytes of a process, and then of each of its descendants. */
export function memoryOf(pid) {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((row) => row.trim().split(/\s+/).map(Number));
  const tree = rows.filter(([id]) => id === pid);
  for (const [id] of tree) tree.push(...rows.filter(([, parent]) => parent === id));
  return tree.map(([, , kilobytes]) => kilobytes / 1024);
}
