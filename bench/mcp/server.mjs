// The server behind every proxy: `echo`, `large`, and as many more tools as the first argument says.
import { Server } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';

const tool = (name, properties) => ({
  name,
  description: `Looks up the record that ${name} is about, and gives its fields as text.`,
  annotations: { readOnlyHint: true, openWorldHint: false },
  inputSchema: { type: 'object', properties },
});
const tools = [
  tool('echo', { text: { type: 'string' } }),
  tool('large', { bytes: { type: 'number' } }),
  ...Array.from({ length: Number(process.argv[2] ?? 0) }, (_, index) =>
    tool(`lookup_${index}`, { text: { type: 'string' }, [`limit${index}`]: { type: 'integer' } }),
  ),
];

const line = (n) =>
  `2027-01-02 09:${n % 60} order A-${n} for user${n % 977}@example.com was packed and left the depot.\n`;
let report = '';
function reportOf(bytes) {
  for (let n = report.length; report.length < bytes; n++) report += line(n);
  return report.slice(0, bytes);
}

const server = new Server({ name: 'bench', version: '1' }, { capabilities: { tools: {} } });
server.setRequestHandler('tools/list', () => ({ tools }));
server.setRequestHandler('tools/call', ({ params: { arguments: args } }) => ({
  content: [{ type: 'text', text: args.text ?? reportOf(args.bytes) }],
}));
await server.connect(new StdioServerTransport());
