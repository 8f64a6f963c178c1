import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { codesOf, testGate } from '../support/gate.js';

const FILES = { 'all/acme/a.txt': 'of acme', 'all/globex/a.txt': 'of globex', 'big/a.txt': 'of big' };

async function open(policy) {
  const gate = await testGate({ policy: { groups: ['files'], ...policy } });
  const as = (tenant) => gate.session({ principal: { subject: 'ana', tenant } });
  const read = async (tenant, path = 'a.txt') => (await as(tenant)).call({ tool: 'file_read', args: { path } });
  return { as, read };
}

test("one workspace is the default tenant's alone, unless it is shared", async () => {
  const workspace = tempFolder({ 'a.txt': 'common' });
  const [apart, shared] = [await open({ workspace }), await open({ workspace, shareBetweenTenants: ['workspace'] })];
  for (const path of ['a.txt', join(workspace, 'a.txt')])
    expect(await apart.read('acme', path)).toMatchObject({
      status: 'denied',
      text: expect.stringContaining('shareBetweenTenants'),
    });
  expect([(await apart.read('default')).status, (await shared.read('acme')).status]).toEqual(['ok', 'ok']);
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
