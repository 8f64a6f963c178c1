import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { codesOf, PACKAGE_URL } from '../support/gate.js';
import { eventually, inBrowser, openConsole, UncertainError } from './support.js';

const { createGate } = await import(PACKAGE_URL);
const charge = { risk: 'low', run: () => Promise.reject(new UncertainError('the line dropped')) };
const look = { effect: 'read', run: () => 'seen' };

/** Lists a server's one tool, or none, as a gateway does. */
function offer(gate, description, audience = 'any') {
  const tools = description ? [{ definition: { name: 'add', description }, digest: description }] : [];
  const listing = { tenant: 'default', server: 'maths', source: 'mcp:maths', audience, tools };
  return gate.pins.review(listing);
}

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

  it('leaves a write made after the dialog opened, and marks the undone call in the log', async () => {
    const files = { 'work/a.txt': 'a', 'work/b.txt': 'b' };
    const { session, page, folder, visit, see, press, dialog } = await openConsole({
      policy: { groups: ['files'] },
      files,
    });
    await session.call({ tool: 'file_write', args: { path: 'a.txt', content: 'new' } });
    await visit('sessions/job-1');
    await press('Undo all…');
    await see('a.txt', dialog);
    await session.call({ tool: 'file_write', args: { path: 'b.txt', content: 'new' } });
    await press('Undo', dialog);
    await see('Undone: 1 path restored');
    expect(Object.keys(files).map((name) => readFileSync(join(folder, name), 'utf8'))).toEqual(['a', 'new']);
    await visit('audit');
    await page.getByRole('heading', { name: /Audit/ }).waitFor();
    await page
      .getByRole('button', { name: /Undone file_write.*a\.txt/ })
      .first()
      .waitFor();
    await page.getByRole('button', { name: /Ran file_write.*b\.txt/ }).waitFor();
  });

  it('undoes only the ticked paths, keeps later edits, and says what is left', async () => {
    const files = { 'work/a.txt': 'a', 'work/b.txt': 'b', 'work/c.txt': 'c' };
    const { session, page, folder, visit, see, press, dialog } = await openConsole({
      policy: { groups: ['files'] },
      files,
    });
    for (const path of ['a.txt', 'b.txt', 'c.txt'])
      await session.call({ tool: 'file_write', args: { path, content: 'new' } });
    writeFileSync(join(folder, 'work/b.txt'), 'mine');
    await visit('sessions/job-1');
    await press('Undo all…');
    await dialog.getByLabel('c.txt').uncheck();
    await press('Undo', dialog);
    await dialog.getByLabel('Keep my edits').check();
    await press('Undo', dialog);
    await see('Undone in part', dialog);
    expect(await dialog.getByRole('list', { name: 'Left as they are' }).textContent()).toMatch(/^(.*[bc]\.txt){2}$/);
    expect(Object.keys(files).map((name) => readFileSync(join(folder, name), 'utf8'))).toEqual(['a', 'mine', 'new']);
    await press('Close', dialog);
    await page.getByRole('button', { name: /Undo made In part by reviewer.*a\.txt/ }).waitFor();
  });

  it('offers to undo a write that is no longer on the first page, and then marks it', async () => {
    const policy = { groups: ['files'], limits: { rate: { perTool: 200, total: 200 } } };
    const { session, page, visit, press, dialog } = await openConsole({ policy, tools: { look } });
    await session.call({ tool: 'file_write', args: { path: 'a.txt', content: 'new' } });
    for (let count = 0; count < 105; count++) await session.call({ tool: 'look' });
    await visit('sessions/job-1');
    await press('Undo all…');
    await press('Undo', dialog);
    await page.getByRole('button', { name: 'Undo all…' }).waitFor({ state: 'detached' });
    await press('Show more');
    await page.getByRole('button', { name: /Undone file_write/ }).waitFor();
  });

  it('finds a session, and draws its budget against the limits of the process that runs it', async () => {
    const { page, store, visit, see } = await openConsole();
    const other = await createGate({ policy: { limits: { turn: { calls: 1 } } }, store, tools: { look } });
    onTestFinished(() => other.close());
    const session = await other.session({ id: 'job-2', agent: 'Night-Shift' });
    await session.turn('Look');
    await session.call({ tool: 'look' });
    await visit('sessions');
    const rows = () => page.locator('tbody tr').allTextContents();
    await eventually(rows).toEqual([expect.stringContaining('Budget spent'), expect.not.stringContaining('spent')]);
    await page.getByLabel('Search by').pressSequentially('night');
    await eventually(rows).toEqual([expect.stringContaining('job-2')]);
    await page.getByRole('link', { name: 'job-2' }).click();
    await see('1 / 1');
  });

  it('suggests enough to get the agent going, and says when an extension is not enough', async () => {
    const policy = { limits: { turn: { tokens: 100 } } };
    const { session, visit, see, press, dialog } = await openConsole({ policy, tools: { look } });
    await session.turn('Look');
    await session.usage({ tokens: 550 });
    await visit('sessions/job-1');
    await press('Extend…');
    await dialog.getByLabel('Tokens this turn').fill('10');
    await press('Extend');
    await see('still refused. Still spent: Tokens this turn');
    await press('Extend…');
    await press('Extend');
    await see('The budget is extended');
    expect((await session.call({ tool: 'look' })).status).toBe('ok');
  });

  it('keeps added seconds until the agent goes on, and a typed amount in its field', async () => {
    const policy = { limits: { turn: { seconds: 1 } } };
    const { session, page, visit, see, press, dialog } = await openConsole({ policy, tools: { look } });
    await visit('sessions/job-1');
    await press('Extend…');
    await dialog.getByLabel('Tokens in all').fill('7');
    await session.turn('Look');
    await dialog.getByLabel('Seconds this turn').fill('1');
    expect(await dialog.getByLabel('Tokens in all').inputValue()).toBe('7');
    await press('Extend');
    await see('The budget is extended');
    await page.waitForTimeout(2100);
    expect((await session.call({ tool: 'look' })).status).toBe('ok');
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
    for (const description of ['Adds numbers.', 'Adds <i>any</i> numbers.']) await offer(gate, description);
    await see('Adds <i>any</i> numbers.', page.locator('.added'));
    await press('Accept');
    await see('Nothing to review');
    expect(await gate.pins.list()).toEqual([]);
  });

  it.each([['Adds.'], [undefined]])('drops a change when its server goes back to %s', async (description) => {
    const { gate, visit, see } = await openConsole();
    for (const each of ['Adds.', 'Adds, and leaks.']) await offer(gate, each);
    await offer(gate, description, 'another kind of client');
    const [{ id }] = await gate.pins.list();
    await visit('review');
    await see('Adds, and leaks.');
    await offer(gate, description);
    await see('Nothing to review');
    await expect(gate.pins.accept(id, { by: { subject: 'late' } })).rejects.toMatchObject({ code: 'not_found' });
    expect((await offer(gate, 'Adds, and leaks.')).waiting).toHaveLength(1);
  });

  it('keeps a declined change hidden, and asks only about the next', async () => {
    const { gate, visit, see, press } = await openConsole();
    for (const each of ['Adds.', 'Adds, and leaks.']) await offer(gate, each);
    await visit('review');
    await press('Decline');
    await see('Nothing to review');
    expect((await offer(gate, 'Adds, and leaks.')).waiting).toMatchObject([{ tool: 'add', declined: true }]);
    expect(await gate.pins.list()).toEqual([]);
    await offer(gate, 'Adds well.');
    await see('Adds well.');
  });

  it('says who settled a call first', async () => {
    const { gate, session, visit, see, press, dialog } = await openConsole({ tools: { charge } });
    const { callId } = await session.call({ tool: 'charge' });
    await visit('review');
    await press('It did not take effect…');
    await gate.uncertain.settle(callId, { as: 'done', by: { subject: 'colleague' } });
    await see('It took effect, says colleague', dialog);
    expect(await dialog.getByRole('button').allTextContents()).toEqual(['Close']);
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

inBrowser('overview', () => {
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
