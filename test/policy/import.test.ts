import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { serveGate } from '../../src/index.js';
import { loadPolicy } from '../../src/policy/load.js';
import { script, testUpstream } from '../proxy/support.js';
import { tempFolder } from '../support/folders.js';
import { runCli, testGate } from '../support/gate.js';

const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const id = { name: 'id', in: 'path', schema: { type: 'integer', format: 'int64' } };
const body = (type, schema) => ({ required: true, content: { [type]: { schema } } });
const SHOP = {
  openapi: '3.0.3',
  servers: [{ url: 'https://{region}.shop.example/v2/', variables: { region: { default: 'eu' } } }],
  security: [{ key: [] }],
  paths: {
    '/orders/{id}': {
      parameters: [id],
      get: {
        operationId: 'getOrder',
        summary: 'Get an order',
        responses: { 200: {}, 204: {} },
        parameters: [{ name: 'expand', in: 'query', schema: { type: 'string' } }],
      },
      delete: { responses: { 204: {}, 404: {} } },
    },
    '/orders/{id}/refunds': {
      post: { operationId: 'refunds.create', parameters: [id], requestBody: body('application/json', ref('Refund')) },
    },
    '/photos': { post: { operationId: 'upload', requestBody: body('image/png', {}) } },
    '/leak/${HOME}': { get: { operationId: 'leak', parameters: [{ ...id, name: 'HOME' }] } },
  },
  components: {
    securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'X-Key' } },
    schemas: {
      Money: {
        type: 'object',
        required: ['id', 'amount'],
        properties: {
          id: { readOnly: true },
          amount: { type: 'number', minimum: 0, exclusiveMinimum: true, example: 5 },
        },
      },
      Refund: { allOf: [ref('Money'), { properties: { replaces: ref('Refund') } }] },
    },
  },
};

function folderWith(files) {
  const folder = tempFolder();
  for (const [name, value] of Object.entries(files)) writeFileSync(join(folder, name), stringify(value));
  return folder;
}
const importing = (cwd, ...flags) => runCli(['policy', 'import', 'openapi.yaml', ...flags], { cwd });

test("chosen operations become actions that call the API, under the policy's own labels", async () => {
  const api = await testUpstream(script({ raw: { body: { total: 5 } } }, { raw: { body: { done: true } } }));
  const policy = { include: ['actions.yaml'], tools: { refunds_create: { risk: 'low' } } };
  const cwd = folderWith({ 'openapi.yaml': SHOP, 'gatelatch.yaml': policy });
  const flags = ['--operation', 'getOrder', '--operation', 'refunds.*', '--url', api.url, '--out', 'actions.yaml'];
  expect(await importing(cwd, ...flags)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Wrote 2 actions'),
  });

  vi.stubEnv('API_TOKEN', 'shop-key-123');
  const session = await (await testGate({ policy: join(cwd, 'gatelatch.yaml') })).session();
  expect((await session.check({ tool: 'refunds_create', args: { id: 7, amount: 0 } })).verdict).toBe('deny');
  await session.call({ tool: 'refunds_create', args: { id: 7, amount: 5 } });
  await session.call({ tool: 'getOrder', args: { id: 7, expand: 'a b' } });
  expect(api.requests).toMatchObject([
    { url: '/orders/7/refunds', text: '{"amount":5}', headers: { 'x-key': 'shop-key-123' } },
    { url: '/orders/7?expand=a%20b' },
  ]);
});

test('with no choice it prints all that it can import, and names the rest', async () => {
  const { stdout, stderr } = await importing(folderWith({ 'openapi.yaml': SHOP }));
  const { tools } = parse(stdout);
  expect(Object.keys(tools)).toEqual(['getOrder', 'delete_orders_id', 'refunds_create']);
  expect(tools.delete_orders_id).toMatchObject({
    effect: 'destructive',
    http: { url: 'https://eu.shop.example/v2/orders/{id}' },
  });
  expect([tools.delete_orders_id.result, tools.getOrder.result]).toEqual([{ properties: {} }, undefined]);
  expect(stderr).toMatch(/`upload`.*not JSON\n.*`leak`.*environment variable/);
});

test.each([
  [['--operation', 'getOrdr'], 'did you mean `getOrder`'],
  [['--operation', 'upload'], 'its body is not JSON'],
  [['--out', 'openapi.yaml'], 'add --force'],
])('%j fails', async (flags, words) => {
  expect(await importing(folderWith({ 'openapi.yaml': SHOP }), ...flags)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(words),
  });
});

test('a faulty parameter leaves its operation out, and an id with no Latin letter gives way to the path', async () => {
  const get = (operationId, more) => ({ get: { operationId, parameters: [{ name: 'n', in: 'query', ...more }] } });
  const paths = {
    '/a': get('place', { in: 'Query' }),
    '/b': get('bound', { schema: { type: 'integer', maximum: '10' } }),
    '/c': get('查询订单', { schema: { type: 'integer', maximum: 10 } }),
  };
  const { stdout, stderr } = await importing(folderWith({ 'openapi.yaml': { ...SHOP, paths } }));
  expect(Object.keys(parse(stdout).tools)).toEqual(['get_c']);
  expect(stderr).toMatch(/`place`.*did you mean `query`.*\n.*`bound`.*maximum/);
});

test('a fault is reported in the file that has it', () => {
  const folder = folderWith({
    'a.yaml': { tools: { pay: { effect: 'wirte' } } },
    'p.yaml': { include: ['a.yaml'], tools: { pay: { risk: 'hihg' } } },
  });
  expect(() => loadPolicy(join(folder, 'p.yaml'))).toThrow(
    /a\.yaml:3: tools.pay.effect.*\n.*p\.yaml:5: tools.pay.risk/,
  );
});

test('an included file holds only tools', () => {
  const folder = folderWith({ 'a.yaml': { tools: {}, grants: [] }, 'p.yaml': { include: ['a.yaml'] } });
  expect(() => loadPolicy(join(folder, 'p.yaml'))).toThrow(/a\.yaml:2: grants: an included file holds/);
});

test('an included file is out of reach of tools, and the service follows its changes', async () => {
  const folder = folderWith({ 'p.yaml': { include: ['work/a.yaml'], groups: ['files'], workspace: 'work' } });
  mkdirSync(join(folder, 'work'));
  const write = (effect) => writeFileSync(join(folder, 'work/a.yaml'), stringify({ tools: { look: { effect } } }));
  write('read');
  const gate = await testGate({ policy: join(folder, 'p.yaml') });
  const writing = async (path) =>
    (await (await gate.session()).check({ tool: 'file_write', args: { path, content: '' } })).verdict;
  expect(await writing('a.yaml')).toBe('deny');
  expect(await writing('b.yaml')).not.toBe('deny');
  const server = await serveGate(gate, { port: 0, logLevel: 'silent' });
  write('write');
  await vi.waitFor(() => expect(gate.policy.document.tools.look.effect).toBe('write'), 20_000).finally(server.close);
});
