import { readFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import { expect, it } from 'vitest';
import { eventually, inBrowser, openConsole, UncertainError } from './support.js';

const look = { effect: 'read', run: () => 'seen' };
const charge = { risk: 'low', run: () => Promise.reject(new UncertainError('the line dropped')) };
const by = { subject: 'operator' };
const PHONE = { viewport: { width: 390, height: 800 }, locale: 'zh-CN' };

const linesOf = (page) => page.locator('.entry-line').allTextContents();

async function exported(page, format) {
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText(`Export ${format}`).click()]);
  return readFileSync(await download.path(), 'utf8');
}

function tamper(store, sql) {
  const database = new Database(store);
  for (const name of database.prepare("SELECT name FROM sqlite_master WHERE type = 'trigger'").pluck().all()) {
    database.exec(`DROP TRIGGER ${name}`);
  }
  database.exec(sql).close();
}

inBrowser('searching the log', () => {
  it('takes in the whole last minute, and links to the same period from any time zone', async () => {
    const device = { timezoneId: 'Asia/Shanghai' };
    const { gate, session, page, visit, see, press } = await openConsole({ tools: { look }, device });
    await session.call({ tool: 'look' });
    const [{ at }] = await gate.audit.query({ tool: 'look' });
    const minute = at - (at % 60_000);
    const local = (time) => new Date(time + 8 * 3_600_000).toISOString().slice(0, 16);
    await visit('audit');
    await page.getByLabel('Tool', { exact: true }).fill('look');
    await page.getByLabel('To (Asia/Shanghai)').fill(local(minute - 60_000));
    await press('Search');
    await see('0 entries');
    await page.getByLabel('From (').fill(local(minute));
    await page.getByLabel('To (').fill(local(minute));
    await press('Search');
    await see('1 entry');
    expect(Object.fromEntries(new URLSearchParams(page.url().split('?')[1]))).toEqual({
      tool: 'look',
      since: new Date(minute).toISOString(),
      until: new Date(minute + 59_999).toISOString(),
    });
    await page.reload();
    expect(await page.getByLabel('To (').inputValue()).toBe(local(minute));
    expect(await exported(page, 'JSONL')).toContain('"entries":1');
  });

  it('finds rows by their word, counts past one page, and exports the filters as typed', async () => {
    const { gate, session, page, visit, see, press } = await openConsole({ tools: { look } });
    await session.call({ tool: 'missing', args: { list: [1, -5] } });
    for (let count = 0; count < 120; count++) await gate.log('default', { category: 'tool', event: 'call.ok' });
    await visit('audit');
    await page.getByLabel('Event').fill('Ran');
    await press('Search');
    await see('120 entries');
    await page.getByLabel('Event').fill('refused');
    const csv = await exported(page, 'CSV');
    expect(csv).toContain('[1,-5]');
    expect(csv).not.toContain('call.ok');
    await eventually(() => linesOf(page)).toEqual([expect.stringContaining('Refused')]);
  });

  it('finds a settlement by who made it, and says how', async () => {
    const { gate, session, page, visit, see } = await openConsole({ tools: { charge } });
    const { callId } = await session.call({ tool: 'charge' });
    await gate.uncertain.settle(callId, { as: 'not_done', by });
    await session.call({ tool: 'missing', args: { settledBy: 'operator' } });
    await visit('audit?person=operator');
    await see('1 entry');
    await eventually(() => linesOf(page)).toEqual([expect.stringContaining('It did not take effect, says operator')]);
    expect((await exported(page, 'JSONL')).match(/"event":"[\w.]+"/g)).toEqual(['"event":"call.settled"']);
    await visit('audit?person=requester&event=call.settled');
    await see('1 entry');
  });

  it('shows a move from its source to its destination', async () => {
    const { session, visit, see } = await openConsole();
    await session.call({ tool: 'move_file', args: { source: 'old.txt', destination: 'new.txt' } });
    await visit('audit');
    await see('old.txt · new.txt');
  });

  it.each([
    ['time', "at = 'yesterday'"],
    ['body', `body = '{"tool":7,"subject":{},"reasons":[null]}'`],
  ])('opens an entry whose %s was edited, and refuses to export', async (_, edit) => {
    const { gate, session, page, store, visit, see, press } = await openConsole({ tools: { look } });
    await session.call({ tool: 'look' });
    tamper(store, `UPDATE audit_log SET ${edit} WHERE seq = 2`);
    await visit('audit');
    await see('Entries from number 2 on cannot be trusted');
    await page.getByRole('link', { name: 'Open entry 2' }).click();
    await see('Entry 2, and those before it');
    await see('Entry 2', page.locator('.sought .entry-details'));
    for (const [index, format] of ['JSONL', 'CSV'].entries()) {
      await press(`Export ${format}`);
      await eventually(() => gate.audit.query({ event: 'audit.export_refused' })).toHaveLength(index + 1);
      await see('Nothing was exported, because the chain is broken');
    }
    expect(await gate.audit.query({ event: 'audit.exported' })).toEqual([]);
  });
});

inBrowser('how entries read', () => {
  it('tells of corrections and of approvals that are not yet enough', async () => {
    const { gate, session, page, visit, see } = await openConsole({ policy: { tools: { send: { quorum: 2 } } } });
    const { approvalId } = await session.call({ tool: 'send', args: { to: 'wrong' } });
    await gate.approvals.approve(approvalId, { by, args: { to: 'right' } });
    await visit('audit');
    await see('by operator; more approvals are needed');
    await page.getByRole('button', { name: /Corrected send by operator/ }).click();
    await eventually(() => page.locator('.entry-details').textContent()).toMatch(
      /proposed.*wrong.*corrected it to.*right/,
    );
  });

  it('marks a call that would have asked', async () => {
    const { session, page, visit, see } = await openConsole({ policy: { mode: 'observe' } });
    await session.call({ tool: 'send', args: { to: 'x' } });
    await visit('sessions/job-1');
    await page.getByRole('button', { name: /Would have asked/ }).click();
    await see('Nobody was asked');
  });

  it('tells of erased and pruned entries, and planted files', async () => {
    const { gate, session, page, visit, see } = await openConsole({ tools: { look } });
    await gate.audit.prune({ by: 'operator', before: Date.now() + 1 });
    await session.call({ tool: 'missing', args: { name: 'a private matter' } });
    await gate.audit.erase({ by: 'operator', matching: 'a private matter' });
    await gate.log('default', { category: 'security', event: 'files.planted', paths: ['.git/hooks/pre-commit'] });
    await visit('audit');
    for (const text of ['The content of 1 entry was erased', 'Stands for the pruned entries', /Entries 1 to \d/])
      await see(text);
    await see(/1 erased and \d+ pruned/);
    await page.getByRole('button', { name: /Refused missing Erased/ }).click();
    await see('Unknown tool');
    await page.getByRole('button', { name: /Files planted.*pre-commit/ }).click();
    await see('decide what runs later');
  });

  it('gives the gate’s reasons in Chinese on a phone, with a person’s words as written', async () => {
    const policy = { groups: ['files'] };
    const { gate, session, page, visit, see } = await openConsole({ policy, device: PHONE });
    await session.call({ tool: 'file_read', args: { path: '../outside.txt' } });
    await gate.halt({ session: 'job-1' }, { by, reason: 'a fire drill' });
    await session.call({ tool: 'send', args: { to: 'x' } });
    await visit('audit');
    await page.getByLabel('事件').fill('已拦截');
    await page.keyboard.press('Enter');
    await see('共 2 条记录');
    await eventually(() => linesOf(page)).toHaveLength(2);
    for (const line of await page.locator('.entry-line').all()) await line.click();
    await see('有人暂停了此会话：a fire drill');
    await see('../outside.txt 指向工作区之外。可以使用');
    expect(await page.locator('.page').evaluate((node) => node.scrollWidth - node.clientWidth)).toBe(0);
  });
});

inBrowser('the overview', () => {
  it('counts a rejected call once, however often its agent comes back', async () => {
    const { gate, session, visit, see } = await openConsole();
    for (const [id, retries] of [
      ['never', 0],
      ['often', 3],
    ]) {
      const call = { id, tool: 'send', args: { to: id } };
      await gate.approvals.reject((await session.call(call)).approvalId, { by });
      for (let count = 0; count < retries; count++) expect((await session.call(call)).status).toBe('denied');
    }
    await visit('overview');
    await see('Refused 2');
    expect((await gate.status.overview('default', 'day')).refusals).toEqual([{ layer: 'approval', count: 2 }]);
  });
});
