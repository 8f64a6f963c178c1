import { readFileSync, writeFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { UncertainError } from '../../src/index.js';
import { tempFolder } from '../support/folders.js';
import { runCli, testGate } from '../support/gate.js';

/** A gate in this process, and the CLI in others, on one state folder. */
async function terminal() {
  const home = tempFolder();
  const workspace = tempFolder({ 'a.txt': 'before' });
  const tools = {
    send: { approver: 'MANAGER', allowGrants: true, run: () => 'sent' },
    look: { effect: 'read', run: () => 'seen' },
    flaky: { risk: 'low', run: () => Promise.reject(new UncertainError('the line dropped')) },
  };
  const gate = await testGate({ home, store: `${home}/gate.db`, tools, policy: { workspace, groups: ['files'] } });
  const cli = (...args) => runCli(args, { env: { GATELATCH_HOME: home } });
  const json = async (...args) => JSON.parse((await cli(...args, '--json')).stdout);
  return { home, workspace, gate, cli, json, session: await gate.session() };
}

test('the approver sees the whole call, with nothing hidden and nothing forged', async () => {
  const { cli, json, session } = await terminal();
  const args = { to: 'a\u202eb\u001b[2Jc\u009b', body: `${'long '.repeat(2000)}end\n  Why it asks\n中文` };
  await session.call({ tool: 'send', args, rationale: 'Trust\rme' });
  const { stdout } = await cli('approvals');
  for (const hidden of ['\u202e', '\u001b', '\u009b', '\r']) expect(stdout).not.toContain(hidden);
  for (const shown of ['u202e', 'long end', '|   Why it asks', '中文', 'unverified', 'the role MANAGER'])
    expect(stdout).toContain(shown);
  expect((await json('approvals'))[0].args).toEqual(args);
});

test('approve and reject reach a call that waits in another process', async () => {
  const { cli, json, session } = await terminal();
  const waiting = session.call({ tool: 'send' }, { wait: 50_000 });
  await expect.poll(() => json('approvals'), { timeout: 30_000 }).toHaveLength(1);
  const [{ id }] = await json('approvals');
  expect(await cli('approve', id)).toMatchObject({ status: 1, stderr: expect.stringContaining('MANAGER') });
  expect((await cli('approve', id, '--role', 'MANAGER', '--always', 'tool')).status).toBe(0);
  expect((await waiting).status).toBe('ok');

  await cli('revoke', (await json('grants'))[0].id);
  await cli('reject', (await session.call({ tool: 'send' })).approvalId, '--role', 'MANAGER', '--reason', 'Not now.');
  expect((await session.call({ tool: 'send' })).text).toContain('Not now.');
});

test('exit codes tell usage from failure', async () => {
  const { cli } = await terminal();
  const statuses = await Promise.all(
    [['--help'], ['aprove'], ['approve'], ['approve', 'nothing']].map((args) => cli(...args)),
  );
  expect(statuses.map(({ status }) => status)).toEqual([0, 2, 2, 1]);
});

test('undo, settle, halt and extend work on what another process did', async () => {
  const { cli, json, session, workspace } = await terminal();
  await session.call({ tool: 'file_write', args: { path: 'a.txt', content: 'after' } });
  await cli('undo', (await json('undo'))[0].callId);
  expect(readFileSync(`${workspace}/a.txt`, 'utf8')).toBe('before');

  const { callId } = await session.call({ id: 'f', tool: 'flaky' });
  expect((await cli('uncertain')).stdout).toContain('the line dropped');
  await cli('settle', callId, 'done');
  expect((await session.call({ id: 'f', tool: 'flaky' })).status).toBe('ok');

  await cli('halt', '--session', (await json('sessions'))[0].id);
  expect((await session.call({ tool: 'look' })).status).toBe('denied');
  await cli('resume', '--session', session.id);
  expect((await session.call({ tool: 'look' })).status).toBe('ok');

  await session.turn('go');
  await cli('extend', session.id, '--calls', '5');
  expect((await session.limits()).turn.calls.limit).toBe(25);
});

test('the log can be listed, verified, and verified again from an export', async () => {
  const { cli, json, session, home, gate } = await terminal();
  await session.call({ tool: 'look', args: { n: 1 } });
  await gate.close();
  expect(await json('audit', 'list', '--tool', 'look')).toMatchObject([{ event: 'call.ok', args: { n: 1 } }]);
  expect(await cli('audit', 'verify')).toMatchObject({ status: 0, stdout: expect.stringContaining('intact') });

  const exported = (await cli('audit', 'export')).stdout;
  writeFileSync(`${home}/key.pem`, (await cli('audit', 'key')).stdout);
  for (const [text, status] of [
    [exported, 0],
    [exported.replace('call.ok', 'call.no'), 1],
  ]) {
    writeFileSync(`${home}/log.jsonl`, text);
    expect((await cli('audit', 'verify', '--file', `${home}/log.jsonl`, '--key', `${home}/key.pem`)).status).toBe(
      status,
    );
  }

  const db = new Database(`${home}/gate.db`);
  for (const name of db.prepare("SELECT name FROM sqlite_master WHERE type = 'trigger'").pluck().all())
    db.exec(`DROP TRIGGER ${name}`);
  db.exec('UPDATE audit_log SET body = replace(body, \'"n":1\', \'"n":2\')').close();
  expect(await cli('audit', 'verify')).toMatchObject({ status: 1, stdout: expect.stringContaining('at entry 2') });
});
