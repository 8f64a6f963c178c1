import { createLocalJWKSet, decodeProtectedHeader, jwtVerify } from 'jose';
import { expect, test, vi } from 'vitest';
import { keyFiles, retireKeys, rotateKey } from '../../src/base/keys.js';
import { actionKeys, verifyExport } from '../../src/index.js';
import { ownTokens } from '../../src/tools/actions/tokens.js';
import { testServer } from '../server/support.js';
import { sqlite } from '../store/backends.js';
import { tempFolder } from '../support/folders.js';
import { runCli } from '../support/gate.js';
import { collect, openLog } from './logs.js';

test('after a rotation a running log signs with the new key, and old signatures verify', async () => {
  const { audit, append, home } = await openLog(sqlite);
  await append(2, { subject: 'ann' });
  await audit.erase({ by: 'operator', subject: 'ann' });
  const [oldKey, oldExport] = [audit.publicKey(), await collect(audit.export({ format: 'jsonl' }))];
  const keys = (...args) => runCli(['keys', ...args], { env: { GATELATCH_HOME: home } });
  expect((await keys('retire', 'audit')).status).toBe(1);
  expect((await keys('rotate', 'audit', '--overlap', '0')).status).toBe(0);
  await append(1);
  expect(await audit.checkpoint()).toMatchObject({ signed: [{ seq: 4 }], problems: [] });
  expect((await verifyExport(await collect(audit.export({ format: 'jsonl' })), oldKey)).ok).toBe(false);

  expect((await keys('retire', 'audit')).status).toBe(0);
  expect(keyFiles(home, 'audit').map(({ state }) => state)).toEqual(['current', 'retired']);
  expect(await audit.verify()).toMatchObject({ ok: true, erased: 2 });
  expect((await verifyExport(oldExport, audit.publicKey())).ok).toBe(true);
});

test("a running service takes the old key's tokens until that key is retired", async () => {
  const { as, gate } = await testServer({ home: tempFolder() });
  const [used, unused] = [await as('auditor'), await as('auditor')];
  rotateKey(gate.home, 'service', 0);
  const fresh = await as('auditor');
  expect((await used('GET /v1/me')).status).toBe(200);
  retireKeys(gate.home, 'service');
  expect([(await unused('GET /v1/me')).status, (await fresh('GET /v1/me')).status]).toEqual([401, 200]);
});

test("an action's new key is published for the whole overlap before it signs", async () => {
  const home = tempFolder();
  const provider = ownTokens({ home, policy: { document: { actions: { tokenSeconds: 3600 } } } });
  const mint = () => provider({ audience: 'shop', principal: { subject: 'ann', tenant: 't' } });
  const first = await mint();
  rotateKey(home, 'actions', 60_000);
  const cachedByBackEnd = createLocalJWKSet(await actionKeys(home));
  const during = await mint();
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_001 });
  const after = await mint().finally(vi.useRealTimers);
  const tokens = [first, during, after];
  const [one, two, three] = tokens.map((token) => decodeProtectedHeader(token).kid);
  expect([two === one, three === one]).toEqual([true, false]);
  for (const token of tokens) expect((await jwtVerify(token, cachedByBackEnd)).payload.sub).toBe('ann');
});
