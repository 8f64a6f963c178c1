import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sqlite } from '../store/backends.js';
import { tempFolder } from '../support/folders.js';
import { runCli } from '../support/gate.js';
import { openLog } from './logs.js';

/** A signed log of five entries, and the command as its operator and as an auditor on another host would run it. */
async function signedLog() {
  const log = await openLog(sqlite);
  await log.append(5);
  const { signed } = await log.audit.checkpoint();
  const cwd = tempFolder({
    'key.pem': log.audit.publicKey(),
    'copies.jsonl': `\uFEFF${JSON.stringify(signed[0])}\r\n\r\n`,
  });
  const as =
    (home) =>
    (...args) =>
      runCli(['audit', ...args], { cwd, env: { GATELATCH_HOME: home, GATELATCH_STORE: log.location } });
  return { ...log, cwd, operator: as(log.home), auditor: (...args) => as(tempFolder())(...args) };
}

const says = (status, text) => ({ status, [status === 2 ? 'stderr' : 'stdout']: expect.stringContaining(text) });

test('an auditor checks the store with copied checkpoints and the public key alone', async () => {
  const { auditor, tamper } = await signedLog();
  const withCopies = ['verify', '--checkpoints', 'copies.jsonl', '--key', 'key.pem'];
  expect(await auditor(...withCopies)).toMatchObject(says(0, '5 entries, 1 signed checkpoint.'));
  await tamper('DELETE FROM audit_log WHERE seq = 5');
  expect(await auditor('verify')).toMatchObject(says(0, 'would pass too'));
  expect(await auditor(...withCopies)).toMatchObject(says(1, 'cut off'));
});

test('an export verifies with no store, names its filters, and fails once it is edited', async () => {
  const { operator, auditor, cwd } = await signedLog();
  const file = join(cwd, 'log.jsonl');
  writeFileSync(file, (await operator('export', '--tool', 'tool1')).stdout);
  const check = () => auditor('verify', '--file', file, '--key', 'key.pem');
  expect(await check()).toMatchObject(says(0, '3 entries, filtered by {"tool":"tool1"}'));
  writeFileSync(file, readFileSync(file, 'utf8').replace('"n":3', '"n":4'));
  expect(await check()).toMatchObject(says(1, 'The export is broken at entry 3'));
});

test('reading the log changes nothing in the store, and signs nothing until asked', async () => {
  const { location, append } = await openLog(sqlite);
  await append(2);
  const home = tempFolder();
  const audit = (...args) => runCli(['audit', ...args], { env: { GATELATCH_HOME: home, GATELATCH_STORE: location } });
  expect(await audit('list')).toMatchObject(says(0, 'tool1'));
  expect(await audit('verify')).toMatchObject(says(0, '2 entries, 0 signed checkpoints'));
  expect([readdirSync(home), await sqlite.query(location, 'SELECT kind FROM records')]).toEqual([[], []]);
  expect(await audit('checkpoint')).toMatchObject(says(0, 'Signed entry 2 of tenant t.'));
  await sqlite.administer(location, `${sqlite.unguard}; DELETE FROM audit_log WHERE seq = 2`);
  expect(await audit('checkpoint')).toMatchObject(says(1, 'cut off'));
});

test('a lost key is reported with the way out, which is itself recorded', async () => {
  const { operator, home, audit } = await signedLog();
  await audit.close();
  for (const name of readdirSync(join(home, 'keys'))) rmSync(join(home, 'keys', name));
  expect(await operator('verify')).toMatchObject(says(1, 'gatelatch audit reset'));
  await operator('reset');
  expect(await operator('verify')).toMatchObject(says(0, '6 entries'));
});

test('a misspelt or unreadable file is refused, and no store is made', async () => {
  const { operator, cwd } = await signedLog();
  expect(await operator('verify', '--store', 'typo.db')).toMatchObject(says(2, 'no store `typo.db`'));
  const fromVariable = await runCli(['audit', 'verify'], { cwd, env: { GATELATCH_STORE: 'typo.db' } });
  expect(fromVariable).toMatchObject(says(2, 'no store `typo.db`'));
  expect(existsSync(join(cwd, 'typo.db'))).toBe(false);
  expect(await operator('verify', '--checkpoints', 'key.pem')).toMatchObject(says(2, 'line 1 of `key.pem`'));
});
