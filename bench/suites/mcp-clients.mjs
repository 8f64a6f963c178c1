// The memory of `gatelatch serve` and all of its descendants, with many clients of three servers. Each client holds its
// stream open, and lists tools, prompts and resources.
import { once } from 'node:events';
import { file, memoryOf, node, serve } from '../mcp/support.mjs';
import { inFlight, scratch } from '../measure.mjs';

const reference = (name) => file(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
const SERVERS = {
  files: [[reference('filesystem'), scratch()], 'list_allowed_directories', {}],
  demo: [[reference('everything'), 'stdio'], 'echo', { message: 'Hello.' }],
  bench: [[file('bench/mcp/server.mjs'), '20'], 'echo', { text: 'Hello.' }],
};

async function measure({ shared, clients, callers }) {
  const servers = Object.entries(SERVERS).map(([name, [args]]) => [name, { command: node, args, shared }]);
  const { child, connect } = await serve({ servers: Object.fromEntries(servers), mcp: { maxClients: clients } });
  const open = [];
  await inFlight(8, clients, async (index) => {
    const client = await connect();
    open.push(client);
    await Promise.all([client.listTools(), client.listPrompts(), client.listResources()]);
    for (const [server, [, tool, args]] of index < callers ? Object.entries(SERVERS) : []) {
      const { isError, content } = await client.callTool({ name: `${server}__${tool}`, arguments: args });
      if (isError) throw new Error(content[0].text);
    }
  });
  const tree = memoryOf(child.pid);
  await Promise.all(open.map((client) => client.close()));
  child.kill();
  await once(child, 'exit');
  return { processes: tree.length, megabytes: tree.reduce((sum, each) => sum + each) };
}

export default async function (report) {
  for (const [name, load] of [
    ['20 clients that each call 3 shared servers', { shared: true, clients: 20, callers: 20 }],
    ['200 clients that each call 3 shared servers', { shared: true, clients: 200, callers: 200 }],
    ['200 clients of 3 unshared servers, none calling', { shared: false, clients: 200, callers: 0 }],
    ['200 clients of 3 unshared servers, 2 calling each', { shared: false, clients: 200, callers: 2 }],
  ]) {
    const { processes, megabytes } = await measure(load);
    report({ name: `${name} (${processes} processes)`, ours: megabytes, unit: 'MB', goal: { within: 1000 } });
  }
}
