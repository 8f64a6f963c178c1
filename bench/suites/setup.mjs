// `policy import`, and starting under what it wrote, as the API grows, and `init` as a client's servers do.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { cli, growth, LINEAR } from '../growth.mjs';
import { scratch } from '../measure.mjs';

const SERVER = fileURLToPath(new URL('../mcp/server.mjs', import.meta.url));

function description(operations) {
  const [paths, schemas] = [{}, {}];
  const text = { type: 'string', description: 'As the customer gave it.' };
  for (let index = 0; index < operations / 2; index++) {
    schemas[`Item${index}`] = { type: 'object', properties: { name: text, note: text, count: { type: 'integer' } } };
    const content = { 'application/json': { schema: { $ref: `#/components/schemas/Item${index}` } } };
    paths[`/items${index}/{id}`] = {
      parameters: [{ name: 'id', in: 'path', required: true, schema: text }],
      get: { operationId: `get_item_${index}`, summary: 'Gives the item.' },
      put: { operationId: `put_item_${index}`, summary: 'Replaces the item.', requestBody: { content } },
    };
  }
  return { openapi: '3.0.3', servers: [{ url: 'https://api.example.com' }], paths, components: { schemas } };
}

function importing(size) {
  const home = scratch();
  writeFileSync(join(home, 'api.json'), JSON.stringify(description(size)));
  writeFileSync(join(home, 'api.yaml'), stringify(description(size), { aliasDuplicateObjects: false }));
  writeFileSync(join(home, 'policy.yaml'), 'include: [actions.yaml]');
  const imported = (file) => () => cli(home, 'policy', 'import', file, '--out', 'actions.yaml', '--force');
  return {
    'policy import of JSON': imported('api.json'),
    'policy import of YAML': imported('api.yaml'),
    'check under the included actions': () => cli(home, 'check', '--policy', 'policy.yaml', 'get_item_1', '{"id":"7"}'),
    'run under them': () => cli(home, 'run', '--policy', 'policy.yaml', '--', process.execPath, '-e', '0'),
  };
}

function guarding(servers, tools) {
  const home = scratch();
  const entry = { command: process.execPath, args: [SERVER, String(tools)] };
  const mcpServers = Object.fromEntries(Array.from({ length: servers }, (_, index) => [`server${index}`, entry]));
  writeFileSync(join(home, '.mcp.json'), JSON.stringify({ mcpServers }));
  return {
    init: () => cli(home, 'init', '.mcp.json', '--yes'),
    'init --undo': () => cli(home, 'init', '.mcp.json', '--undo', '--yes'),
  };
}

export default async function (report) {
  const goal = { within: LINEAR, once: true };
  await growth(report, { size: 100, of: 'operations', ...goal }, importing);
  await growth(report, { size: 2, of: 'servers', ...goal }, (servers) => guarding(servers, 10));
  await growth(report, { size: 100, of: 'tools', ...goal }, (tools) => guarding(1, tools));
}
