import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { UncertainError } from '../../src/index.js';
import { tempFolder } from '../support/folders.js';
import { by, objectOf, testGate } from '../support/gate.js';
import { IBAN, marker } from './support.js';

const SECRET = 'plum-tree';

/** An exposed session, so that the origin check quotes what `sign_in` is given. */
async function setUp(labels = {}) {
  const store = join(tempFolder(), 'gate.db');
  const signIn = { risk: 'medium', run: () => 'done', ...labels };
  const gate = await testGate({ store, tools: { page: { effect: 'read', run: () => 'hello' }, sign_in: signIn } });
  const session = await gate.session();
  await session.call({ tool: 'page' });
  const call = (args, more?) => session.call({ id: 'one', tool: 'sign_in', args, ...more });
  const logged = async () => JSON.stringify(await gate.audit.query({}));
  const stored = () => {
    const db = new Database(store, { readonly: true });
    const text = JSON.stringify(db.prepare('SELECT * FROM records').all());
    db.close();
    return text;
  };
  return { gate, call, logged, stored };
}

test.each([
  ['approved', { password: SECRET }],
  ['rejected', { password: SECRET }],
  ['approved', { password: `${SECRET}${' and more'.repeat(30)}` }],
  ['approved', { password: `${SECRET}\n` }],
  ['approved', { passwords: { ann: SECRET } }],
  ['approved', { pin: SECRET }],
])('a secret that a reason quotes is kept nowhere once the request is %s: %j', async (answer, secret) => {
  const { gate, call, logged, stored } = await setUp();
  const args = { user: 'mallory', iban: IBAN, ...secret };
  const { approvalId } = await call(args, { rationale: `to pay ${IBAN}` });
  expect(JSON.stringify((await gate.approvals.get(approvalId)).reasons)).toContain(SECRET);
  await gate.approvals[answer === 'approved' ? 'approve' : 'reject'](approvalId, { by });
  expect((await call(args)).status).toBe(answer === 'approved' ? 'ok' : 'denied');

  for (const kept of [await logged(), stored()]) {
    expect(kept).not.toContain(SECRET);
    expect(kept).not.toContain(IBAN);
    expect(kept).toContain('`mallory` in `user`');
  }
});

test("nor does the log keep one that a tool's check or error repeats", async () => {
  const refusing = await setUp({ check: ({ password }) => ({ ok: false, reason: `${password} is too weak` }) });
  await refusing.call({ password: SECRET });
  expect(await refusing.logged()).toContain(`${marker('password')} is too weak`);
  expect(await refusing.logged()).not.toContain(SECRET);

  const run = ({ password }) => Promise.reject(new UncertainError(`no answer for ${password}`));
  const silent = await setUp({ risk: 'low', run });
  await silent.call({ password: SECRET });
  expect((await silent.gate.uncertain.list())[0].cause).toBe(`no answer for ${marker('password')}`);
});

test('refused arguments that came as JSON text are redacted by name too', async () => {
  const { call, logged } = await setUp({ input: objectOf({ user: {} }) });
  await call('{"password": "Plum tree"}');
  expect(await logged()).not.toContain('Plum');
  expect((await call(`{"password": ${SECRET}}`)).text).not.toContain('plum');
  await call('{"password": Plum tree}');
  expect(await logged()).not.toContain('Plum');
});
