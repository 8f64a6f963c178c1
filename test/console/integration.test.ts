// The console on PostgreSQL, behind a real identity provider, and in Firefox.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { exportJWK, generateKeyPair } from 'jose';
import Provider from 'oidc-provider';
import puppeteer from 'puppeteer-core';
import { expect, it, onTestFinished } from 'vitest';
import { freePort, hasPostgres, startPostgres } from '../support/postgres.js';
import { findProgram } from '../support/programs.js';
import { eventually, inBrowser, LONG_WAIT, openConsole, openPage, startService } from './support.js';

const firefox = findProgram('firefox-esr');
const mail = (to) => ({ tool: 'send', args: { to } });

/** Its sign-in page is one link for each outcome. The provider's own pages load a font from the web. */
async function identityProvider(port, redirectUri) {
  const { privateKey } = await generateKeyPair('RS256', { extractable: true });
  const provider = new Provider(`http://127.0.0.1:${port}`, {
    clients: [{ client_id: 'console', client_secret: 'made-up', redirect_uris: [redirectUri] }],
    jwks: { keys: [await exportJWK(privateKey)] },
    cookies: { keys: ['made-up'] },
    claims: { openid: ['sub'], profile: ['roles'], email: ['email'] },
    conformIdTokenClaims: false,
    features: { devInteractions: { enabled: false } },
    ttl: Object.fromEntries(['AccessToken', 'Grant', 'IdToken', 'Interaction', 'Session'].map((name) => [name, 600])),
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, roles: ['approver'] }) }),
  });
  async function interact(request, response) {
    const [, choice] = request.url.split('?');
    if (!choice)
      return response
        .setHeader('content-type', 'text/html')
        .end('<a href="?yes">Continue</a> <a href="?no">Refuse</a>');
    const grant = new provider.Grant({ accountId: 'staff-7', clientId: 'console' });
    grant.addOIDCScope('openid profile email');
    const agreed = { login: { accountId: 'staff-7' }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, choice === 'yes' ? agreed : { error: 'access_denied' });
  }
  const serve = provider.callback();
  const server = createServer((request, response) =>
    (request.url.startsWith('/interaction/') ? interact : serve)(request, response),
  );
  await once(server.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
}

inBrowser('the console', () => {
  it.skipIf(!hasPostgres)('works across two nodes on PostgreSQL', async () => {
    const cluster = await startPostgres({ fsync: 'off' });
    onTestFinished(cluster.remove);
    const shared = {
      store: await cluster.createDatabase(),
      policy: { workspace: undefined, tools: { send: { quorum: 2 } } },
    };
    const first = await openConsole(shared);
    const other = await startService(shared);
    const second = await openPage(other.server.url);
    // A link from one node signs in at the other.
    const link = await first.server.signInLink({ subject: 'colleague', roles: ['approver'] });
    await second.page.goto(link.replace(first.server.url, other.server.url));
    await second.see('Nothing is waiting');

    const call = other.session.call(mail('one'), LONG_WAIT);
    await second.press('Approve');
    await first.see('colleague approved', first.request);
    await first.press('Approve');
    expect([(await call).status, other.sent, first.sent]).toEqual(['ok', [{ to: 'one' }], []]);
    await second.see('Approved, and ran', second.request);

    await first.press('Halt');
    await first.press('Halt now');
    await second.see('All calls were halted by reviewer');
    expect((await other.session.call(mail('two'))).status).toBe('denied');
    await second.press('Resume');
    await eventually(() => first.page.getByText('All calls were halted').count()).toBe(0);
  });

  it('signs in through an OpenID Connect provider, and keeps the wanted page through its failures', async () => {
    const port = await freePort();
    const issuer = `http://127.0.0.1:${port}`;
    const { server, session, gate } = await startService({
      policy: { server: { oidc: { issuer, clientId: 'console', clientSecret: 'made-up' } } },
    });
    await session.call(mail('another'));
    const { approvalId } = await session.call(mail('the linked one'));
    const { page, see, press, visit, request } = await openPage(server.url, { otherOrigins: [issuer] });
    const follow = (name) => page.getByRole('link', { name }).click();
    await visit(`approvals/${approvalId}`);
    await follow('Sign in with');
    await see('The identity provider cannot be reached');

    await identityProvider(port, `${server.url}/auth/oidc/callback`);
    await follow('Sign in with');
    await follow('Refuse');
    await see('Sign-in with your organisation did not complete');
    await follow('Sign in with');
    await follow('Continue');
    await see('the linked one', request);
    await press('Approve');
    await eventually(async () => (await gate.approvals.get(approvalId)).decidedBy?.subject).toBe('staff-7');
  });
});

it.skipIf(!firefox)(
  'Firefox signs in, follows the queue, answers and opens every page',
  { timeout: 120_000 },
  async () => {
    const { server, session, sent } = await startService();
    // With no name look-ups, Firefox cannot contact outside hosts of its own accord.
    const extraPrefsFirefox = { 'network.dns.disabled': true, 'intl.accept_languages': 'en' };
    const browser = await puppeteer.launch({
      browser: 'firefox',
      executablePath: firefox,
      extraPrefsFirefox,
      timeout: 90_000,
    });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    const shown = (selector) =>
      eventually(() => page.evaluate((each) => document.querySelector(each)?.textContent, selector));
    const press = (selector) => page.locator(`${selector}:enabled`).click();
    await page.setViewport({ width: 1280, height: 800 });
    await page.goto(await server.signInLink({ subject: 'reviewer', roles: ['approver'] }));
    await shown('main').toContain('Nothing is waiting');

    const approved = session.call(mail('one'), LONG_WAIT);
    await press('[aria-keyshortcuts=a]');
    expect([(await approved).status, sent]).toEqual(['ok', [{ to: 'one' }]]);
    const rejected = session.call(mail('two'), LONG_WAIT);
    await shown('article').toContain('two');
    await page.keyboard.press('r');
    await page.locator('dialog .field input').fill('not today');
    await press('dialog [type=submit]');
    expect((await rejected).text).toContain('not today');
    await shown('main').toContain('Nothing is waiting');

    for (const [index, name] of [
      'Inbox',
      'Review',
      'Sessions',
      'Grants',
      'Audit',
      'Overview',
      'Suggestions',
    ].entries()) {
      await page.keyboard.press(String(index + 1));
      await shown('h1').toBe(name);
    }
    expect(faults).toEqual([]);
  },
);
