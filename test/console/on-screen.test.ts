import { expect, it } from 'vitest';
import { by } from '../support/gate.js';
import { eventually, inBrowser, LONG_WAIT, openConsole } from './support.js';

const mail = (to) => ({ tool: 'send', args: { to } });
const enabled = (page, name) => page.getByRole('button', { name, exact: true, disabled: false }).first();

/** Two clicks on one spot. The page has moved on between them. */
async function doubleClick(page, name, afterFirst) {
  await enabled(page, name).hover();
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    if (clickCount === 1) await afterFirst();
  }
}

inBrowser('an action', () => {
  it('reaches neither a request that the filter hides nor one that has just appeared', async () => {
    const { session, gate, page, see, request, dialog, toast } = await openConsole();
    await session.call(mail('first'));
    await see('first', request);
    await session.call(mail('second'));
    await enabled(page, 'Approve').waitFor();
    await page.keyboard.type('/nothing\na');
    await see('No request matches');
    expect(await request.count()).toBe(0);

    await page.getByRole('searchbox').fill('');
    await page.keyboard.press('Enter');
    await enabled(page, 'Approve').waitFor();
    expect(await gate.approvals.count({ status: 'pending' })).toBe(2);
    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 60_000);
    await page.keyboard.press('a');
    await see('second', request);
    await page.keyboard.type('m\n');
    expect([await toast.textContent(), await dialog.count()]).toEqual(['Approved send first', 0]);
    expect([await gate.approvals.count({ status: 'pending' }), await gate.grants.list()]).toEqual([1, []]);
  });

  it('ends one halt or one grant on a double click, and names it', async () => {
    const { session, gate, page, see, visit, toast } = await openConsole();
    for (const to of ['one', 'two', 'three']) {
      await gate.approvals.approve((await session.call(mail(to))).approvalId, { by, always: 'value' });
    }
    await visit('grants');
    const revokes = page.getByRole('button', { name: 'Revoke', disabled: false });
    await doubleClick(page, 'Revoke', () =>
      see('Revoked send: one', toast).then(() => eventually(() => revokes.count()).toBe(2)),
    );
    const [second, third] = await gate.grants.list();
    await gate.grants.revoke(third.id, { by });
    await eventually(() => revokes.count()).toBe(1);
    expect(await gate.grants.list()).toEqual([second]);

    await gate.halt({ agent: 'assistant' }, { by });
    await gate.halt({ session: 'job-1' }, { by });
    const resumes = page.getByRole('button', { name: 'Resume', disabled: false });
    await eventually(() => resumes.count()).toBe(2);
    await doubleClick(page, 'Resume', () =>
      see('Resumed agent assistant', toast).then(() => eventually(() => resumes.count()).toBe(1)),
    );
    await page.reload();
    await see('Session job-1 was halted');
    expect(await gate.halts()).toHaveLength(1);
  });

  it('says that a frozen server has not answered, and that a rejection failed after Escape', async () => {
    const { session, gate, page, see, press, dialog, request, toast, visit } = await openConsole();
    await session.call(mail('one'));
    await see('one', request);
    let drop;
    const dropped = new Promise((resolve) => {
      drop = resolve;
    });
    await page.route('**/v1/**', (route) => dropped.then(() => route.abort()).catch(() => {}));
    await press('Reject…');
    await press('Reject');
    await see('has not answered yet', dialog);
    await page.keyboard.press('Escape');
    await press('Halt');
    await press('Halt now');
    await see('has not answered yet', dialog);
    await see('may be out of date');
    drop();
    await see('Reject send: No answer came', toast);
    await see('No answer came', dialog);
    await page.keyboard.press('Escape');
    await see('Halt calls: No answer came', toast);

    await page.unrouteAll();
    await page.getByText('cannot be reached').first().waitFor({ state: 'detached' });
    // One read fails while the rest of the server works.
    await page.route('**/v1/approvals', (route) => route.abort(), { times: 1 });
    await visit('approvals?view=all');
    await see('cannot be reached');
    await page.getByText('cannot be reached').waitFor({ state: 'detached' });
    expect([await gate.approvals.count({ status: 'pending' }), await gate.halts()]).toEqual([1, []]);
  });
});

inBrowser('a request', () => {
  it('is listed under All at once, and says whether its call ran', async () => {
    const broken = { run: () => Promise.reject(new Error('no route')) };
    const brief = { approvals: { timeout: 2 }, run: () => 'done' };
    const { session, gate, see, press, request, rows, visit } = await openConsole({ tools: { broken, brief } });
    await visit('approvals?view=all');
    await see('No requests yet');
    await session.call(mail('later'));
    await gate.halt({ agent: 'assistant' }, { by });
    await see('This agent is halted', request);
    await gate.resume({ agent: 'assistant' }, { by });
    await request.getByText('This agent is halted').waitFor({ state: 'detached' });
    await press('Approve');
    await see('Approved, not run yet', request);
    await session.call(mail('later'));
    await see('Approved, and ran', request);
    await see('Started', rows);

    const onPending = ({ id }) => gate.approvals.approve(id, { by });
    await visit(`approvals/${(await session.call({ tool: 'broken' }, { ...LONG_WAIT, onPending })).approvalId}`);
    await see('Approved, but the call failed', request);
    const { approvalId } = await session.call({ tool: 'brief' });
    await gate.approvals.approve(approvalId, { by });
    await visit(`approvals/${approvalId}`);
    for (const text of ['The call did not run', 'Expired', 'operator approved']) await see(text, request);
  });
});

inBrowser('a sign-in link', () => {
  it('is in no address that a signed-in tab asks for', async () => {
    const { server, page, see } = await openConsole();
    const asked = [];
    page.on('request', (request) => asked.push(request.url()));
    const link = await server.signInLink({ subject: 'colleague', roles: ['approver'] });
    await page.goto(link);
    await see('colleague');
    await see('Nothing is waiting');
    expect(asked).toContain(`${server.url}/auth/link`);
    expect(asked.join()).not.toContain(link.split('/').at(-1));
  });
});
