import { beforeEach, describe, expect, test, vi } from 'vitest';
import { EMPTY_LOG, nextHash } from '../../src/store/chain.js';
import { sqlite, useBackends } from '../store/backends.js';
import { collect, openLog } from './logs.js';

const where = (seq) => `WHERE tenant = 't' AND seq ${seq}`;
const edit = (change) => `UPDATE audit_log SET ${change} ${where('= 3')}`;

const CASES = [
  ...['category', 'event', 'session', 'tool', 'subject', 'hash', 'body', 'tenant'].map((column) => [
    `an edited ${column}`,
    edit(`${column} = 'x'`),
    3,
  ]),
  ['an edited time', edit('at = at + 1'), 3],
  ['an edited seq', edit('seq = 99'), 3],
  ['a removed entry', `DELETE FROM audit_log ${where('= 3')}`, 3],
  ['a removed start', `DELETE FROM audit_log ${where('< 3')}`, 1],
  [
    'reordered entries',
    `${edit('seq = 99')}; UPDATE audit_log SET seq = 3 ${where('= 4')}; UPDATE audit_log SET seq = 4 ${where('= 99')}`,
    3,
  ],
  [
    'an entry slipped in before the first',
    "INSERT INTO audit_log (tenant, seq, at, category, event, hash, body) VALUES ('t', 0, 1, 'ops', 'x', 'h', '{}')",
    1,
  ],
  ['a cut-off end', `DELETE FROM audit_log ${where('> 4')}`, 5],
  ["a tenant's whole log removed", `DELETE FROM audit_log ${where('> 0')}`, 1],
];

/** SQL that changes entry 2 and gives every entry the hash that it then needs. */
async function rewrite(store) {
  const updates = [];
  let head = EMPTY_LOG;
  for (const row of await collect(store.chain('t'))) {
    const body = row.seq === 2 ? '{"forged":true}' : row.body;
    head = { seq: row.seq, hash: nextHash(head, 't', row.at, { ...row, body }) };
    updates.push(`UPDATE audit_log SET body = '${body}', hash = '${head.hash}' ${where(`= ${row.seq}`)}`);
  }
  return updates;
}

async function signedLog(backend) {
  const log = await openLog(backend);
  await log.append(6);
  await log.append(2, {}, 'u');
  await log.audit.checkpoint();
  expect(await log.audit.verify()).toEqual({ ok: true, entries: 8, checkpoints: 2 });
  return log;
}

beforeEach(() => {
  vi.spyOn(process, 'emitWarning').mockReset().mockReturnValue();
});

describe.each(useBackends())('$name', (backend) => {
  test.each(CASES)('detects %s', async (_, change, brokenAt) => {
    const { audit, tamper } = await signedLog(backend);
    await tamper(change);
    expect(await audit.verify()).toMatchObject({ ok: false, tenant: 't', brokenAt });
    expect(await audit.verify({ tenant: 'u' })).toMatchObject({ ok: true, entries: 2 });
    await expect(collect(audit.export({ format: 'jsonl' }))).rejects.toMatchObject({ code: 'audit_broken' });
    expect(await audit.query({ tenant: 'u' })).toHaveLength(2);
  });

  test('detects a wholly rewritten log, which the chain alone cannot', async () => {
    const { audit, store, tamper, location } = await signedLog(backend);
    await tamper((await rewrite(store)).join(';'));
    expect(await audit.verify()).toMatchObject({
      ok: false,
      brokenAt: 1,
      problem: expect.stringContaining('rewritten'),
    });
    expect((await audit.checkpoint()).problems).toHaveLength(1);
    const otherHost = await openLog(backend, { location });
    expect(await otherHost.audit.verify()).toEqual({ ok: true, entries: 8, checkpoints: 0 });
  });

  test('never signs a log that has grown again after being cut off, until an operator resets it', async () => {
    const { audit, append, tamper, location, home } = await signedLog(backend);
    await backend.administer(location, `${backend.unguard}; DELETE FROM audit_log ${where('> 4')}`);
    if (backend !== sqlite) await backend.administer(location, 'ALTER TABLE audit_log ENABLE TRIGGER USER');
    await append(5, { later: true });
    await audit.close();
    expect(process.emitWarning).toHaveBeenCalledWith(expect.stringContaining('no checkpoint'), 'GatelatchWarning');

    const reopened = (await openLog(backend, { location, home })).audit;
    expect(await reopened.checkpoint()).toMatchObject({ signed: [], problems: [{ tenant: 't' }] });
    expect((await reopened.verify()).ok).toBe(false);
    expect((await reopened.reset({ by: 'operator' })).movedTo).toContain(home);
    expect(await reopened.verify()).toEqual({ ok: true, entries: 12, checkpoints: 3 });
    expect(await reopened.query({ event: 'audit.reset' })).toMatchObject([{ subject: 'operator' }]);
    await tamper(`DELETE FROM audit_log ${where('= 9')}`);
    expect((await reopened.verify()).ok).toBe(false);
  });

  test('does not sign a forged end that hangs behind the genuine signed entry', async () => {
    const { audit, store, append, tamper } = await signedLog(backend);
    await append(2);
    const updates = await rewrite(store);
    await tamper(updates.slice(6).join(';'));
    expect((await audit.checkpoint()).signed).toEqual([]);
    await tamper(updates.join(';'));
    expect((await audit.verify()).ok).toBe(false);
  });
});

test('detects a SQLite column turned into a blob, which search would miss', async () => {
  const { audit, tamper } = await signedLog(sqlite);
  await tamper(edit('session = CAST(session AS BLOB)'));
  expect(await audit.verify()).toMatchObject({ ok: false, brokenAt: 3 });
});

test('refuses to take a SQLite entry out of the search indexes, and detects it if forced', async () => {
  const { audit, append, location, tamper } = await signedLog(sqlite);
  await append(300);
  expect((await audit.verify()).ok).toBe(true);
  await expect(sqlite.administer(location, edit('in_indexes = 0'))).rejects.toThrow('append-only');
  await tamper(edit('in_indexes = 0'));
  expect(await audit.verify()).toMatchObject({ ok: false, brokenAt: 3 });
});
