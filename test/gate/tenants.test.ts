import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { codesOf, testGate } from '../support/gate.js';

const FILES = { 'all/acme/a.txt': 'of acme', 'all/globex/a.txt': 'of globex', 'big/a.txt': 'of big' };

async function open(policy, store = ':memory:') {
  const gate = await testGate({ store, policy: { groups: ['files'], ...policy } });
  const as = (tenant) => gate.session({ principal: { subject: 'ana', tenant } });
  const read = async (tenant, path = 'a.txt') => (await as(tenant)).call({ tool: 'file_read', args: { path } });
  return { as, read };
}

test('an unassigned workspace belongs to the first tenant that uses it, on every node', async () => {
  const workspace = tempFolder({ 'a.txt': 'common' });
  const store = join(tempFolder(), 'gate.db');
  const [one, two] = [await open({ workspace }, store), await open({ workspace }, store)];
  const list = { tool: 'file_list', args: { path: '.' } };
  // Neither a check nor a refused call is a use.
  expect((await (await one.as('globex')).check(list)).verdict).toBe('allow');
  expect((await one.read('globex', '../a.txt')).status).toBe('denied');

  expect([(await one.read('acme')).status, (await two.read('acme')).status]).toEqual(['ok', 'ok']);
  expect(await two.read('default')).toMatchObject({
    status: 'denied',
    text: expect.stringContaining('shareBetweenTenants: [workspace]'),
  });
  expect(codesOf(await (await two.as('globex')).call(list))).toEqual(['other_tenant']);

  for (const policy of [{ workspace, shareBetweenTenants: ['workspace'] }, { tenants: { globex: { workspace } } }])
    expect((await (await open(policy, store)).read('globex')).status).toBe('ok');
});

test('of the tenants that race for a workspace, one gets it', async () => {
  const { read } = await open({ workspace: tempFolder({ 'a.txt': 'common' }) });
  const outcomes = await Promise.all(['a', 'b', 'c'].map((tenant) => read(tenant)));
  expect(outcomes.map(({ status }) => status).sort()).toEqual(['denied', 'denied', 'ok']);
});

test("beside a tenant's own workspace, the common one is the default tenant's", async () => {
  const workspace = tempFolder({ ...FILES, 'a.txt': 'common' });
  const { read } = await open({ workspace, tenants: { big: { workspace: join(workspace, 'big') } } });
  expect([(await read('acme')).status, (await read('default')).status]).toEqual(['denied', 'ok']);
});

test("a tenant works in its own folder, and never reaches another's", async () => {
  const root = tempFolder(FILES);
  const { as, read } = await open({
    workspace: join(root, 'all/{tenant}'),
    tenants: { big: { workspace: join(root, 'big') } },
    paths: { readOutside: 'allow' },
    grants: [{ tools: ['file_write'], args: { path: 'a.txt' } }],
  });
  for (const tenant of ['acme', 'globex', 'big']) expect((await read(tenant)).text).toContain(`of ${tenant}`);
  for (const path of ['../globex/a.txt', '../../big/a.txt'])
    expect(codesOf(await read('acme', path))).toContain('path_other_tenant');
  expect(codesOf(await read('x/../acme', join(root, 'all/acme/a.txt')))).toContain('path_other_tenant');
  await (await as('acme')).call({ tool: 'file_write', args: { path: 'a.txt', content: 'new' } });
  const contents = ['acme', 'globex'].map((tenant) => readFileSync(join(root, 'all', tenant, 'a.txt'), 'utf8'));
  expect(contents).toEqual(['new', 'of globex']);
});

test.each([
  [undefined, '/srv/a', '/srv/a', true],
  [undefined, '/srv/a', '/srv/a/b', true],
  ['/srv/a', '/srv/a', '/srv/b', true],
  ['/srv/{tenant}', '/srv/a', '/opt/b', true],
  [undefined, '/srv/a', '/srv/ab', false],
  ['/srv', '/srv/a', '/srv/b', false],
])('beside %s, the workspaces %s and %s overlap: %s', async (workspace, a, b, overlap) => {
  const opening = open({ workspace, tenants: { a: { workspace: a }, b: { workspace: b } } });
  await (overlap ? expect(opening).rejects.toThrow('overlaps') : expect(opening).resolves.toBeDefined());
});

test("a tool that is not on a tenant's list is neither listed nor callable", async () => {
  const workspace = join(tempFolder(FILES), 'all/{tenant}');
  const { as, read } = await open({ workspace, tenants: { acme: { tools: ['file_l*'] } } });
  expect((await (await as('acme')).tools()).map(({ name }) => name)).toEqual(['file_list']);
  expect([codesOf(await read('acme')), (await read('globex')).status]).toEqual([['unknown_tool'], 'ok']);
});
