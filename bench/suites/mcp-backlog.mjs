// The gateway's resident memory while one side sends without end and the other has stopped reading: its peak in the
// second 6 seconds, against that in the first.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI, file, memoryOf, node, policyFile, serve } from '../mcp/support.mjs';

const POLICY = { servers: { chatty: { command: node, args: [file('test/mcp/fixtures/chatty.mjs')] } } };
const clientInfo = { name: 'bench', version: '1' };
const HELLO = { method: 'initialize', params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo } };
const padding = 'word '.repeat(100_000);

let id = 0;
const frame = (message) => JSON.stringify({ jsonrpc: '2.0', id: ++id, ...message });
const calling = (name, args = {}) => ({
  method: 'tools/call',
  params: { name, arguments: args, _meta: { progressToken: id } },
});

/** These give a `send` whose answers are never read. */
async function onStdio() {
  const child = spawn(node, [CLI, 'mcp', '--policy', policyFile(POLICY)], { stdio: ['pipe', 'pipe', 'ignore'] });
  const send = (message) => child.stdin.write(`${frame(message)}\n`);
  child.stdin.on('error', () => {});
  send(HELLO);
  await once(child.stdout, 'readable');
  return { child, send };
}

async function onHttp() {
  const { child, url, headers } = await serve(POLICY);
  const accept = 'application/json, text/event-stream';
  Object.assign(headers, { accept, 'content-type': 'application/json', 'mcp-protocol-version': '2025-11-25' });
  const send = (message) =>
    request(url, { method: 'POST', headers }, () => {})
      .on('error', () => {})
      .end(frame(message));
  headers['mcp-session-id'] = (await once(send(HELLO), 'response'))[0].headers['mcp-session-id'];
  return { child, send };
}

/** The first message, and one that is then sent 100 times a second. */
const LOADS = {
  'a server that logs': [calling('chatter', { kind: 'log', count: 1e9 })],
  'calls with 500 KB results': [calling('large'), () => calling('large', { id, bytes: 5e5 })],
  'calls of 500 KB to a server that does not read': [calling('deafen'), () => calling('large', { id, padding })],
};

async function peakOf({ pid }) {
  const samples = [];
  while (samples.length < 12) samples.push(await sleep(500).then(() => memoryOf(pid)[0]));
  return Math.max(...samples);
}

export default async function (report) {
  for (const [transport, open] of Object.entries({ stdio: onStdio, HTTP: onHttp })) {
    for (const [name, [first, next]] of Object.entries(LOADS)) {
      const { child, send } = await open();
      send(first);
      const sender = next && setInterval(() => send(next()), 10);
      const [early, late] = [await peakOf(child), await peakOf(child)];
      clearInterval(sender);
      child.kill('SIGKILL');
      const against = ['in the first 6 s', early];
      report({ name: `${transport}, ${name}`, ours: late, unit: 'MB', against, goal: { within: 1.25 } });
    }
  }
}
