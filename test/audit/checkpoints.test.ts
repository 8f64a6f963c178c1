import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sqlite } from '../store/backends.js';
import { tempFolder } from '../support/folders.js';
import { collect, openLog } from './logs.js';

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.json'))
    .map((name) => join(folder, name));
const signedSeqs = (folder) => filesIn(folder).map((file) => JSON.parse(readFileSync(file, 'utf8')).seq);

test('signs at intervals and at close, and keeps one file for a tenant', async () => {
  const { audit, append, home } = await openLog(sqlite, { settings: { interval: 0.02 } });
  await append(2);
  await vi.waitFor(() => expect(signedSeqs(home)).toEqual([2]), 10_000);
  await append(3);
  await audit.close();
  expect(signedSeqs(home)).toEqual([5]);
});

test('a short-lived process signs only when a checkpoint is due', async () => {
  const [location, home] = [await sqlite.create(), tempFolder()];
  const event = async (interval) => {
    const { audit, append } = await openLog(sqlite, { location, home, shortLived: true, settings: { interval } });
    await append(1);
    await new Promise((resolve) => setTimeout(resolve, 20));
    await audit.close();
    return signedSeqs(home);
  };
  expect([await event(3600), await event(3600), await event(0.005)]).toEqual([[1], [1], [3]]);
});

test('a store in memory touches no file', async () => {
  const { audit, append, home } = await openLog(sqlite, { location: ':memory:' });
  await append(2);
  expect(await collect(audit.export({ format: 'jsonl' }))).toHaveLength(3);
  await audit.close();
  expect([await audit.verify(), readdirSync(home)]).toEqual([{ ok: true, entries: 2, checkpoints: 0 }, []]);
});

test("two stores share a folder, named from the policy's, without disturbing each other", async () => {
  const [home, folder] = [tempFolder(), tempFolder()];
  for (const count of [3, 1]) {
    const { audit, append } = await openLog(sqlite, { home, folder, settings: { checkpoints: 'signed' } });
    await append(count);
    await audit.close();
    expect(await audit.verify()).toEqual({ ok: true, entries: count, checkpoints: 1 });
  }
  expect(signedSeqs(join(folder, 'signed')).sort()).toEqual([1, 3]);
});

test.each([
  ['edited', (text) => text.replace('"seq":3', '"seq":2')],
  ['emptied', () => ''],
])('an %s checkpoint fails verification and is not signed over', async (_, change) => {
  vi.spyOn(process, 'emitWarning').mockReturnValue();
  const { audit, append, home } = await openLog(sqlite);
  await append(3);
  await audit.checkpoint();
  const [file] = filesIn(home);
  writeFileSync(file, change(readFileSync(file, 'utf8')));
  await append(1);
  expect((await audit.checkpoint()).signed).toEqual([]);
  expect(await audit.verify()).toMatchObject({ ok: false, problem: expect.stringContaining(file) });
});

test('reports progress through a long log', async () => {
  const { audit, append } = await openLog(sqlite, { location: ':memory:' });
  await append(20_001);
  const onProgress = vi.fn();
  expect(await audit.verify({ onProgress })).toMatchObject({ ok: true, entries: 20_001 });
  expect(onProgress.mock.calls).toEqual([[10_000], [20_000]]);
});

test("a webhook gets each checkpoint once, after a failure too, and its copy holds when this host's are gone", async () => {
  const received = [];
  const statuses = [503];
  const server = createServer(async (request, response) => {
    response.statusCode = statuses.pop() ?? 204;
    const body = JSON.parse((await collect(request)).join(''));
    if (response.statusCode === 204 && request.headers.authorization === 'Bearer k') received.push(body);
    response.end();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  const webhook = { url: `http://127.0.0.1:${server.address().port}/`, headers: { authorization: 'Bearer k' } };
  const { audit, append, tamper, location, home } = await openLog(sqlite, { settings: { webhook } });
  await append(4);
  expect((await audit.checkpoint()).problems).toMatchObject([{ problem: expect.stringContaining('503') }]);
  await audit.close();
  await (await openLog(sqlite, { location, home, settings: { webhook } })).audit.close();
  expect(received).toMatchObject([{ tenant: 't', seq: 4 }]);

  await tamper('DELETE FROM audit_log WHERE seq = 4');
  const bare = await openLog(sqlite, { location });
  mkdirSync(join(bare.home, 'keys'));
  copyFileSync(join(home, 'keys/audit.pem'), join(bare.home, 'keys/audit.pem'));
  expect((await bare.audit.verify()).ok).toBe(true);
  expect(await bare.audit.verify({ checkpoints: received })).toMatchObject({ ok: false, brokenAt: 4 });
});
