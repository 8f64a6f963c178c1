// The calls that the gateway's suites time.
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { inFlight, quantile } from '../measure.mjs';
import { clientOn, file, node } from './support.mjs';

export const SERVER = file('bench/mcp/server.mjs');
export const policyFor = (moreTools) => ({ servers: { bench: { command: node, args: [SERVER, String(moreTools)] } } });

export const onStdio = (...args) => clientOn(new StdioClientTransport({ command: node, args, env: process.env }));

/** The median call's milliseconds over the `direct` client's. The clients take turns, so that noise hits all alike. */
export async function added(clients, action, { warmUp = 2, turn = 100, rounds = 15 } = {}) {
  const entries = Object.entries(clients).map(([name, client]) => ({ name, run: () => action(client), times: [] }));
  // The client's `fetch` keeps a listener for each request until a full collection.
  for (let left = warmUp; left > 0; left -= 1000) {
    for (const { run } of entries) await inFlight(1, Math.min(left, 1000), run);
    globalThis.gc();
  }
  for (let round = 0; round < rounds; round++) {
    for (const { run, times } of entries) times.push(...(await inFlight(1, turn, run)).latencies);
  }
  const median = Object.fromEntries(entries.map(({ name, times }) => [name, quantile(times, 0.5) / 1000]));
  return Object.fromEntries(entries.map(({ name }) => [name, median[name] - median.direct]));
}

async function call(client, name, args, leastLength) {
  const { isError, content } = await client.callTool({ name, arguments: args });
  if (isError || content[0].text.length < leastLength) throw new Error(`${name} failed: ${content[0].text}`);
}

let calls = 0;
export const echo = (client, name = 'echo') =>
  call(client, name, { text: `Order A-${calls++} left the depot today.` }, 30);
export const large = (client) => call(client, 'large', { bytes: 5e6 }, 5e6);
export const closeAll = (clients) => Promise.all(Object.values(clients).map((client) => client.close()));
