import { expect, it } from 'vitest';
import { eventually, inBrowser, openConsole, serveGate } from './support.js';

const mail = (to) => ({ tool: 'send', args: { to } });

inBrowser('the frame', () => {
  it('signs out, refuses a spent link, and goes on to the request after a new one', async () => {
    const { server, session, page, link, visit, see, press, request } = await openConsole();
    expect(page.url()).not.toContain('sign-in');
    await session.call(mail('first'));
    const { approvalId } = await session.call(mail('the linked one'));
    await press('Settings');
    await press('Sign out');
    await see('gatelatch token');
    await page.goto(link);
    await see('Sign-in failed');

    await visit(`approvals/${approvalId}`);
    const otherTab = await page.context().newPage();
    await otherTab.goto(await server.signInLink({ subject: 'reviewer', roles: ['approver'] }));
    await see('the linked one', request);
  });

  it('shows an auditor everything, and nothing to change it with', async () => {
    const { session, page, visit, see } = await openConsole({ roles: ['auditor'] });
    await session.call(mail('one'));
    await see('An auditor cannot decide');
    const controls = page.getByRole('button', { name: /Approve|Reject|Halt|Extend/ });
    expect(await controls.count()).toBe(0);
    await visit('sessions/job-1');
    await see('Calls in the last minute');
    expect(await controls.count()).toBe(0);
  });

  it("follows the browser's language, and keeps the person's choices", async () => {
    const { session, page, see, press } = await openConsole({ device: { locale: 'zh-CN' } });
    await session.call(mail('one'));
    await see('为何需要审批');
    expect(await page.locator('html').getAttribute('lang')).toBe('zh-CN');
    const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
    const light = await background();
    await press('设置');
    await page.getByLabel('English').check();
    await page.getByLabel('Dark').check();
    await page.reload();
    await see('Why it asks');
    expect(await background()).not.toBe(light);
  });

  it('says when the server is gone, and catches up when it is back', async () => {
    const { gate, server, session, page, see, rows } = await openConsole();
    await see('Nothing is waiting');
    await server.close();
    await see('may be out of date');
    await session.call(mail('meanwhile'));
    const again = await serveGate(gate, { port: Number(new URL(server.url).port), logLevel: 'silent' });
    try {
      await see('meanwhile', rows);
      await page.getByText('may be out of date').waitFor({ state: 'detached' });
    } finally {
      await again.close();
    }
  });

  it('opens every page by its key under a policy that blocks inline script', async () => {
    const { page, faults } = await openConsole();
    for (const [index, name] of ['Inbox', 'Review', 'Sessions', 'Grants', 'Audit', 'Overview'].entries()) {
      await page.keyboard.press(String(index + 1));
      await page.getByRole('heading', { level: 1, name }).waitFor();
    }
    expect(faults).toEqual([]);
    // This also shows that the watch which every test relies on can see a violation.
    await page.addScriptTag({ content: 'document.title = "ran"' }).catch(() => {});
    await eventually(() => faults.length).toBeGreaterThan(0);
    expect(await page.title()).not.toBe('ran');
    faults.length = 0;
  });
});
