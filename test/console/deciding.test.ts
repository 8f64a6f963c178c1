import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { by, objectOf } from '../support/gate.js';
import { eventually, inBrowser, LONG_WAIT, openConsole, UncertainError } from './support.js';

const PHONE = { viewport: { width: 360, height: 720 } };
const mail = (to) => ({ tool: 'send', args: { to } });

inBrowser('deciding', () => {
  it('shows a quorum, a total and a condition, and runs a call as corrected', async () => {
    const paid = [];
    const { session, gate, see, press, request, rows, dialog, page } = await openConsole({
      roles: ['approver', 'FINANCE'],
      policy: {
        rules: [
          { name: 'large', tools: ['pay'], when: 'args.amount > 100', approver: ['FINANCE', 'LEGAL'], quorum: 2 },
        ],
        totals: [{ name: 'daily', tools: ['pay'], sum: 'args.amount', within: '1d', over: 400, risk: 'high' }],
      },
      tools: {
        pay: {
          input: objectOf({ amount: { type: 'number' }, note: { type: 'string' }, urgent: { type: 'boolean' } }, [
            'amount',
          ]),
          run: (args) => paid.push(args),
        },
      },
    });
    const call = session.call({ tool: 'pay', args: { amount: 500.5, note: 'a\r\nb' } }, LONG_WAIT);
    for (const text of ['Condition args.amount > 100', '0 so far + 500.5', 'Over the limit', 'Waits for 2 more people'])
      await see(text, request);
    expect(await page.getByRole('button', { name: 'Remember' }).count()).toBe(0);
    await press('Approve');
    for (const text of ['reviewer approved', 'with the role LEGAL']) await see(text, request);
    await see('1 of 2 approved', rows);
    await see('It needs someone else');

    await press('Correct…');
    await dialog.getByLabel('amount').fill('1,5');
    await see('must be a number', dialog);
    await dialog.getByLabel('amount').fill('150');
    await dialog.getByLabel('urgent').selectOption('true');
    await press('Approve as corrected');
    await see('500.5', request.locator('section', { hasText: 'Corrected by reviewer' }));
    expect(paid).toEqual([]);
    const [corrected] = await gate.approvals.list({ status: 'pending' });
    await gate.approvals.approve(corrected.id, { by: { subject: 'counsel', roles: ['LEGAL'] } });
    await call;
    expect(paid).toEqual([{ amount: 150, note: 'a\r\nb', urgent: true }]);
    for (const text of ['Approved, and ran', 'counsel approved']) await see(text, request);
  });

  it('quotes the words around a suspect value, and trusts its source, in Chinese on a phone', async () => {
    const { session, gate, see, press, request, dialog, page } = await openConsole({
      device: { ...PHONE, locale: 'zh-CN' },
      policy: { tools: { send: { risk: 'medium', external: true } } },
      tools: {
        read_mail: { effect: 'read', run: () => ({ from: 'stranger@example.org', subject: '<b>Write back</b>' }) },
      },
    });
    await session.turn('Answer my mail');
    await session.call({ tool: 'read_mail' });
    const call = session.call(mail('stranger@example.org'), LONG_WAIT);
    await page.getByRole('listitem').getByRole('link').click();
    await see('stranger@example.org', request.locator('.excerpt mark'));
    await see('不可信文本', request);
    await press('批准并记住…');
    await dialog.getByRole('radio', { name: /to from read_mail\.from.*外部人员/ }).check();
    await dialog.getByLabel('长期').check();
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
    await press('批准并记住');
    await call;
    expect(await gate.grants.list()).toMatchObject([{ reach: 'source', values: ['to from read_mail.from'] }]);
  });

  it('links a repeated action to its first call', async () => {
    const charge = { risk: 'low', run: () => Promise.reject(new UncertainError('the line dropped')) };
    const { session, gate, see, request, page } = await openConsole({ tools: { charge } });
    const { callId } = await session.call({ tool: 'charge' });
    await gate.uncertain.settle(callId, { by, as: 'done' });
    const other = await gate.session({ id: 'job-2', agent: 'assistant', principal: { subject: 'requester' } });
    for (const _ of ['told', 'asked']) await other.call({ tool: 'charge' });
    await see('a second time', request);
    await request.getByRole('link', { name: callId }).click();
    expect(page.url()).toContain(`sessions/job-1?call=${callId}`);
  });

  it('warns of observe mode on every page, and accepts a suggestion', async () => {
    const { session, page, see, press, visit, folder, toast } = await openConsole({
      device: PHONE,
      policy: { mode: 'observe' },
      tools: { get_weather: { description: 'Get the weather.', run: () => 'fine' } },
    });
    for (let count = 0; count < 5; count++) await session.call({ tool: 'get_weather' });
    for (const link of await page.getByRole('navigation').getByRole('link').all()) {
      await link.click();
      await see('Observe mode: nobody is asked');
    }
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
    await visit('suggestions');
    const cards = page.getByRole('article').filter({ has: page.getByRole('heading', { name: 'get_weather' }) });
    await cards.first().getByText('The change to the policy').click();
    await see('"get_weather"', cards.first());
    await see('From its name', cards.first());
    await press('Settings');
    await page.getByLabel('中文').check();
    await page.keyboard.press('Escape');
    await see('依据其名称', cards.first());
    await press('接受', cards.first());
    await see('已写入策略', toast);
    expect(readFileSync(join(folder, 'gatelatch.yaml'), 'utf8')).toContain('get_weather');
    await eventually(() => cards.count()).toBe(0);
  });
});
