// What a tenant's own workspace adds to a session that checks one file read.
import assert from 'node:assert/strict';
import { createGate } from '../../dist/index.js';
import { compare, NO_LIMITS, scratch } from '../measure.mjs';

export default async function (report) {
  const open = (workspace) =>
    createGate({ store: ':memory:', policy: { groups: ['files'], workspace, limits: NO_LIMITS } });
  const [common, apart] = [await open(scratch()), await open(`${scratch()}/{tenant}`)];
  let tenants = 0;
  const check = (gate, tenant) => async () => {
    const session = await gate.session({ principal: { subject: 'ana', tenant: tenant() } });
    assert.equal((await session.check({ tool: 'file_read', args: { path: 'a.txt' } })).verdict, 'allow');
  };
  const times = await compare({
    common: check(common, () => 'default'),
    known: check(apart, () => 'acme'),
    first: check(apart, () => `tenant-${tenants++}`),
  });
  const against = ['with one workspace', times.common];
  report({ name: "session and check in a tenant's workspace", ours: times.known, unit: 'µs', against });
  report({ name: "a tenant's first", ours: times.first, unit: 'µs', against });
  await Promise.all([common.close(), apart.close()]);
}
