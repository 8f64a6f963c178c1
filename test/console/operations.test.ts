import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, it, onTestFinished } from 'vitest';
import { codesOf } from '../support/gate.js';
import { eventually, inBrowser, openConsole, UncertainError } from './support.js';

const look = { effect: 'read', run: () => 'seen' };

inBrowser('sessions', () => {
  it('undoes a call, and overwrites a later edit only when told to', async () => {
    const { session, page, folder, visit, see, press, dialog } = await openConsole({
      policy: { groups: ['files'] },
      files: { 'work/a.txt': 'before' },
    });
    const file = join(folder, 'work/a.txt');
    await session.call({ tool: 'file_write', args: { path: 'a.txt', content: 'after' } });
    writeFileSync(file, 'edited later');
    await visit('sessions');
    await page.getByRole('link', { name: 'job-1' }).click();
    await press('Undo');
    await see('a.txt', dialog);
    await press('Undo', dialog);
    await see('Files were edited after the call', dialog);
    expect(readFileSync(file, 'utf8')).toBe('edited later');
    await dialog.getByLabel('Overwrite the later edits').check();
    await press('Undo', dialog);
    await see('Undone: 1 path restored');
    expect(readFileSync(file, 'utf8')).toBe('before');
  });

  it('undoes a whole session', async () => {
    const files = { 'work/a.txt': 'a', 'work/b.txt': 'b' };
    const { session, folder, visit, see, press, dialog } = await openConsole({ policy: { groups: ['files'] }, files });
    for (const path of ['a.txt', 'b.txt']) await session.call({ tool: 'file_write', args: { path, content: '' } });
    await visit('sessions/job-1');
    await press('Undo all…');
    await press('Undo', dialog);
    await see('Undone: 2 paths restored');
    expect(Object.keys(files).map((name) => readFileSync(join(folder, name), 'utf8'))).toEqual(['a', 'b']);
  });

  it('extends a spent budget', async () => {
    const { session, visit, see, press } = await openConsole({
      policy: { limits: { turn: { calls: 1 } } },
      tools: { look },
    });
    await session.turn('Look twice');
    await session.call({ tool: 'look' });
    expect(codesOf(await session.call({ tool: 'look' }))).toContain('budget_exceeded');
    await visit('sessions/job-1');
    await press('Extend…');
    await press('Extend');
    await see('The budget is extended');
    expect((await session.call({ tool: 'look' })).status).toBe('ok');
  });

  it.each([
    ['Session', ['denied', 'ok', 'ok']],
    ['Agent', ['denied', 'denied', 'ok']],
    ['Whole tenant', ['denied', 'denied', 'denied']],
  ])('halts and resumes: %s', async (scope, expected) => {
    const { gate, session, page, visit, see, press, dialog } = await openConsole({ tools: { look } });
    const sessions = [session, await gate.session({ agent: 'assistant' }), await gate.session({ agent: 'other' })];
    const statuses = () => Promise.all(sessions.map(async (each) => (await each.call({ tool: 'look' })).status));
    await visit('sessions/job-1');
    await press('Halt…');
    await dialog.getByRole('radio', { name: scope }).check();
    await dialog.getByLabel('Reason').fill('a drill');
    await press('Halt now');
    await see('halted by reviewer. a drill');
    expect(await statuses()).toEqual(expected);
    await press('Resume');
    await page.getByText('halted by reviewer').waitFor({ state: 'detached' });
    expect(await statuses()).toEqual(['ok', 'ok', 'ok']);
  });
});

inBrowser('review', () => {
  it('settles an uncertain call', async () => {
    const charge = { risk: 'low', run: () => Promise.reject(new UncertainError('the line dropped')) };
    const { gate, session, visit, see, press, dialog } = await openConsole({ tools: { charge } });
    await visit('review');
    await see('Nothing to review');
    await session.call({ id: 'one', tool: 'charge' });
    await see('the line dropped');
    await press('Ask the tool');
    await see('The tool cannot tell');
    await press('It did not take effect…');
    await dialog.getByLabel('Comment').fill('not on the statement');
    await press('Settle');
    await see('Nothing to review');
    expect(await gate.audit.query({ event: 'call.settled' })).toMatchObject([
      { as: 'not_done', settledBy: 'reviewer', comment: 'not on the statement' },
    ]);
  });

  it('accepts a changed tool by its diff', async () => {
    const { gate, page, visit, see, press } = await openConsole();
    await visit('review');
    for (const description of ['Adds numbers.', 'Adds <i>any</i> numbers.']) {
      const tools = [{ definition: { name: 'add', description }, digest: description }];
      const listing = { tenant: 'default', server: 'maths', source: 'mcp:maths', audience: 'any', tools };
      await gate.pins.review(listing, { holdAtFirstSight: 'none', scan: () => [] });
    }
    await see('Adds <i>any</i> numbers.', page.locator('.added'));
    await press('Accept');
    await see('Nothing to review');
    expect(await gate.pins.list()).toEqual([]);
  });

  it('puts a new policy in force only when it is accepted', async () => {
    const server = { acceptPolicy: true };
    const { session, page, folder, visit, see, press } = await openConsole({ policy: { server } });
    const verdict = async () => (await session.check({ tool: 'send', args: { to: 'x' } })).verdict;
    await visit('review');
    writeFileSync(join(folder, 'gatelatch.yaml'), JSON.stringify({ server, tools: { send: { risk: 'critical' } } }));
    await see('risk: critical', page.locator('.added'));
    expect(await verdict()).toBe('ask');
    await press('Put in force');
    await see('Nothing to review');
    expect(await verdict()).toBe('deny');
  });
});

inBrowser('audit and overview', () => {
  it('searches the log, exports what was found, and reports a broken chain', async () => {
    const { session, page, store, visit, see, press } = await openConsole({ tools: { look } });
    await session.call({ tool: 'look' });
    await session.call({ tool: 'missing' });
    await visit('audit');
    await see('The chain is intact');
    await page.getByLabel('Tool', { exact: true }).fill('missing');
    await press('Search');
    await eventually(() => page.getByRole('listitem').allTextContents()).toEqual([expect.stringContaining('Refused')]);

    const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Export CSV').click()]);
    const exported = readFileSync(await download.path(), 'utf8');
    expect(exported).toContain('call.denied');
    expect(exported).not.toContain('call.ok');

    const database = new Database(store);
    for (const name of database.prepare("SELECT name FROM sqlite_master WHERE type = 'trigger'").pluck().all()) {
      database.exec(`DROP TRIGGER ${name}`);
    }
    database.exec("UPDATE audit_log SET subject = 'someone-else' WHERE seq = 2").close();
    await press('Check again');
    await see('Entries from number 2 on cannot be trusted');
  });

  it('charts calls, refusals and what shadow mode would have stopped', async () => {
    const policy = { limits: { rate: { perTool: 2 }, rollout: { mode: 'shadow' } } };
    const { session, page, visit, see } = await openConsole({ policy, tools: { look } });
    for (const tool of ['look', 'look', 'look', 'missing']) await session.call({ tool });
    await visit('overview');
    for (const text of ['Ran 3', 'Refused 1', 'Tool not allowed', 'Rate exceeded']) await see(text);
    expect(await page.locator('.chart rect.series-denied').count()).toBe(1);
  });

  it('points out a failing notification channel', async () => {
    const hook = createServer((_, response) => response.writeHead(500).end()).listen(0, '127.0.0.1');
    await once(hook, 'listening');
    onTestFinished(() => void hook.close());
    const channels = { 'on-call': { type: 'slack', url: `http://127.0.0.1:${hook.address().port}/` } };
    const { session, page, see } = await openConsole({ policy: { notify: { channels } } });
    await session.call({ tool: 'send', args: { to: 'x' } });
    await see('1 notification channel is failing');
    await page.getByRole('link', { name: 'Details' }).click();
    await see('500', page.getByRole('listitem').filter({ hasText: 'on-call' }));
  });
});
