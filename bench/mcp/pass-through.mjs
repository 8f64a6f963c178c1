// The floor on stdio: the same SDK on both sides, and no check in between. The arguments are the server's command.
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Server } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';

const identity = { name: 'pass-through', version: '1' };
const [command, ...args] = process.argv.slice(2);
const client = new Client(identity);
await client.connect(new StdioClientTransport({ command, args }));
const server = new Server(identity, { capabilities: { tools: {} } });
for (const method of ['tools/list', 'tools/call'])
  server.setRequestHandler(method, ({ params }, { mcpReq: { signal } }) =>
    client.request({ method, params }, { signal }),
  );
server.onclose = () => client.close();
await server.connect(new StdioServerTransport());
