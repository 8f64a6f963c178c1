import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { verifyExport } from '../../src/index.js';
import { sqlite, useBackends } from '../store/backends.js';
import { tempFolder } from '../support/folders.js';
import { by, codesOf, runCli, testGate } from '../support/gate.js';
import { ANN, BOB, buildFirstRelease, PERSON, POLICY, toolsFor } from './first-release.js';
import { collect } from './logs.js';

const backends = useBackends();
const postgres = backends[1];
const release = mkdtempSync(join(tmpdir(), 'gatelatch-release-'));
let fillWithRelease;
beforeAll(() => {
  fillWithRelease = buildFirstRelease(release);
});
afterAll(() => rmSync(release, { recursive: true }));

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((file) => statSync(file).isFile());

async function oldStore(backend) {
  const home = tempFolder();
  const store = backend === sqlite ? join(home, 'gate.db') : await backend.cluster.createDatabase();
  const waiting = fillWithRelease(store, home);
  const signed = filesIn(join(home, 'checkpoints')).filter((file) => file.endsWith('.json'));
  const checkpoints = signed.map((file) => JSON.parse(readFileSync(file, 'utf8')));
  const sent = [];
  const open = (location = store) => testGate({ store: location, home, tools: toolsFor(sent), policy: POLICY });
  const cli = (...args) => runCli(args, { env: { GATELATCH_HOME: home, GATELATCH_STORE: store } });
  return { home, store, waiting, checkpoints, sent, open, cli };
}

const sessionOf = (gate, name) => gate.session({ id: `chat-${name}`, principal: { subject: `clerk-${name}` } });
const sendToBob = async (gate, id, more = '') =>
  (await sessionOf(gate, 'bob')).call({ id, tool: 'send', args: { ...BOB, text: BOB.text + more } });

/** The bytes of the database's files. PostgreSQL's write-ahead log is the administrator's to expire. */
async function bytesOf(backend, { home, store }) {
  if (backend === sqlite) {
    // Closing a file in this process would drop SQLite's locks, so no gate may be open.
    return filesIn(home).map((file) => readFileSync(file, 'latin1'));
  }
  const where = "SELECT current_setting('data_directory') || '/base/' || oid AS folder FROM pg_database";
  const [{ folder }] = await backend.query(store, `CHECKPOINT; ${where} WHERE datname = current_database()`);
  return filesIn(folder).map((file) => readFileSync(file, 'latin1'));
}

describe.each(backends)("the first release's store on $name", (backend) => {
  test('is migrated, erased from and pruned, and its signatures verify throughout', async () => {
    const old = await oldStore(backend);
    const { checkpoints, cli, waiting, sent } = old;
    if (backend !== sqlite) await backend.query(old.store, 'ANALYZE');
    const holdsPerson = async () => (await bytesOf(backend, old)).some((bytes) => PERSON.test(bytes));
    const asked = await cli('audit', 'erase', '--matching', 'ann lee');
    expect(asked).toMatchObject({ status: 2, stdout: expect.stringContaining('Found 8 entries') });
    expect(await holdsPerson()).toBe(true);
    const erased = await cli('audit', 'erase', '--matching', 'ann lee', '--yes');
    expect(erased).toMatchObject({ status: 0, stderr: '' });
    expect(await holdsPerson()).toBe(false);
    expect((await cli('audit', 'erase', '--matching', 'ann lee', '--yes')).status).toBe(1);

    const gate = await old.open();
    const verified = await gate.audit.verify({ checkpoints });
    expect(verified).toMatchObject({ ok: true, erased: 9, checkpoints: 4 });
    const [write] = await gate.audit.query({ event: 'call.ok', tool: 'send', subject: 'clerk-ann' });
    expect(write).toMatchObject({ erased: true, session: 'chat-ann', verdict: 'ask', approver: 'manager' });
    expect((await gate.audit.query({ event: 'call.ok', subject: 'clerk-bob' }))[0].args).toEqual(BOB);
    expect((await gate.approvals.get(waiting.ann)).status).toBe('withdrawn');
    const repeat = await (await sessionOf(gate, 'ann')).call({ id: 'done', tool: 'send', args: ANN });
    expect([repeat.status, repeat.text, sent]).toEqual(['ok', '[erased]', []]);

    const exportTo = tempFolder();
    const pruned = await gate.audit.prune({ by: 'operator', before: Date.now() + 1, exportTo });
    expect(pruned.entries).toBe(verified.entries);
    expect(await gate.audit.verify({ checkpoints })).toMatchObject({ ok: true, entries: 2, pruned: verified.entries });
    for (const file of pruned.files) {
      expect(await verifyExport(readFileSync(file, 'utf8').split('\n'), gate.audit.publicKey())).toMatchObject({
        ok: true,
      });
    }
    await gate.approvals.approve(waiting.bob, { by });
    expect((await sendToBob(gate, 'waits', '!')).status).toBe('ok');
    expect((await gate.audit.verify({ checkpoints })).ok).toBe(true);
  });
});

describe.runIf(postgres)('store move', () => {
  test('takes the log, sessions, grants and requests along, and leaves the source unable to take a call', async () => {
    const { open, cli, checkpoints, waiting, sent } = await oldStore(sqlite);
    const source = await open();
    await source.audit.erase({ by: 'operator', subject: 'clerk-ann' });
    await source.audit.prune({ by: 'operator', tenant: 'acme', before: Date.now() + 1 });
    const before = await source.audit.query({ limit: 1000 });
    const stale = await sessionOf(source, 'bob');

    const to = await postgres.cluster.createDatabase();
    expect((await cli('store', 'move', '--to', to)).status).toBe(2);
    const moved = await cli('store', 'move', '--to', to, '--runtime-role', 'runtime', '--yes');
    expect(moved).toMatchObject({ status: 0, stderr: '' });
    for (const proposal of [
      { id: 'approved', tool: 'send', args: { ...BOB, text: `${BOB.text}?` } },
      { tool: 'look', args: BOB },
    ]) {
      const refused = await stale.call(proposal);
      expect(codesOf(refused)).toEqual(['store_unavailable']);
      expect(refused.text).toContain('moved');
    }

    const gate = await open(to.replace('postgres@', 'runtime@'));
    const after = await gate.audit.query({ limit: 1000 });
    expect(after[0].event).toBe('store.moved');
    expect(after.slice(1)).toEqual(before);
    expect(await gate.audit.verify({ checkpoints })).toMatchObject({ ok: true, checkpoints: 4 });
    await gate.approvals.approve(waiting.bob, { by });
    for (const [id, more] of [['done'], ['approved', '?'], ['approved', '?'], ['waits', '!'], ['by-grant']]) {
      expect((await sendToBob(gate, id, more)).status, id).toBe('ok');
    }
    expect(sent.map(({ text }) => text.slice(BOB.text.length))).toEqual(['?', '!', '']);

    expect((await cli('store', 'move', '--to', to, '--yes')).status).toBe(0);
    const second = await cli('store', 'move', '--to', await postgres.cluster.createDatabase(), '--yes');
    expect(second).toMatchObject({ status: 1, stderr: expect.stringContaining('already moved') });
    expect(await collect(source.audit.export({ format: 'jsonl' }))).toHaveLength(before.length + 1);
  });

  test('leaves the source open if the target has a log or refuses the copy', async () => {
    const { open, cli } = await oldStore(sqlite);
    const [used, failing] = [await postgres.cluster.createDatabase(), await postgres.create()];
    await (await open(used)).session();
    await postgres.administer(failing, "ALTER TABLE records ADD CHECK (kind <> 'approval')");
    expect((await cli('store', 'move', '--to', used, '--yes')).stderr).toContain('already has a log');
    expect((await cli('store', 'move', '--to', failing, '--yes')).stderr).toContain('as the owner');
    expect((await cli('store', 'move', '--to', failing.replace('runtime@', 'postgres@'), '--yes')).status).toBe(1);
    expect(await postgres.query(failing, 'SELECT seq FROM audit_log')).toEqual([]);
    expect((await sendToBob(await open(), 'approved', '?')).status).toBe('ok');
  });
});
