// The inbox in Chromium, with 100 and with 10,000 requests waiting. Times are taken inside the page, up to the next frame.
import { join } from 'node:path';
import { createGate, serveGate } from '../../dist/index.js';
import { launchChromium } from '../../test/console/chromium.js';
import { inFlight, NO_LIMITS, quantile, scratch } from '../measure.mjs';

const ROUNDS = 5;
const input = { type: 'object', properties: { to: { type: 'string' }, body: { type: 'string' } } };
const mail = (name) => ({ tool: 'send', args: { to: `${name}@example.com`, body: 'A few words. '.repeat(20) } });

/** Runs in the page. */
function installProbes() {
  window.until = async (holds) => {
    const deadline = performance.now() + 30_000;
    do {
      if (performance.now() > deadline) throw new Error(`never true: ${holds}`);
      await new Promise(requestAnimationFrame);
    } while (!holds());
    return performance.now();
  };
  window.listed = () => Number(document.querySelector('[aria-setsize]')?.ariaSetSize);
  window.shown = () => document.querySelector('article .fields')?.textContent;
  window.timed = async (act, holds) => {
    const start = performance.now();
    act();
    return (await until(holds)) - start;
  };
  window.afterKey = (key) => {
    const before = shown();
    return timed(
      () => dispatchEvent(new KeyboardEvent('keydown', { key })),
      () => shown() && shown() !== before,
    );
  };
  window.afterFilter = (value, count) => {
    const field = Object.assign(document.querySelector('[type=search]'), { value });
    return timed(
      () => field.dispatchEvent(new Event('input')),
      () => listed() === count,
    );
  };
  window.firstShown = until(shown);
}

/** A served gate with this many requests waiting, and a page that is signed in to it. */
async function inboxOf(browser, waiting) {
  const policy = { limits: NO_LIMITS, approvals: { timeout: 3600 } };
  const tools = { send: { input, run: () => 'sent' } };
  const gate = await createGate({ policy, tools, store: join(scratch(), 'gate.db') });
  const sessions = await Promise.all(Array.from({ length: waiting / 10 }, () => gate.session()));
  await inFlight(64, waiting, (index) => sessions[index % sessions.length].call(mail(`user-${index}`)));
  const server = await serveGate(gate, { port: 0 });
  const page = await browser.newPage();
  await page.addInitScript(installProbes);
  await page.goto(await server.signInLink({ subject: 'reviewer', roles: ['approver'] }));
  await page.getByRole('article').waitFor();
  await page.goto('about:blank');
  return { waiting, gate, server, page, session: sessions[0], rounds: [] };
}

async function timeRound({ waiting, server, page, session }, round) {
  const untilListed = (total) => page.evaluate((count) => until(() => listed() === count), total);
  const times = {};
  await page.goto(server.url);
  times['first request on show'] = await page.evaluate(() => firstShown);
  times['whole queue listed'] = await untilListed(waiting);
  times['next request by key'] = await page.evaluate(() => afterKey('j'));
  times.filter = await page.evaluate((text) => afterFilter(text, 1), `user-${waiting - 1 - round}@`);
  await page.evaluate((count) => afterFilter('', count), waiting);
  await page.waitForSelector('.decision .primary:enabled');
  times['approve, until the next is on show'] = await page.evaluate(() => afterKey('a'));
  await untilListed(waiting - 1);
  const start = performance.now();
  await Promise.all([untilListed(waiting), session.call(mail(`late-${round}`))]);
  times['new request listed'] = performance.now() - start;
  await page.goto('about:blank');
  return times;
}

async function timeOpening({ server, page, session }, characters) {
  const line = 'A line of a long document, with a few words in it.\n';
  const body = line.repeat(characters / line.length);
  const { approvalId } = await session.call({ tool: 'send', args: { to: 'long@example.com', body } });
  await page.goto(server.url);
  await page.evaluate(() => firstShown);
  const open = (id) =>
    timed(
      () => location.assign(`#/approvals/${id}`),
      () => shown()?.includes('long@'),
    );
  return page.evaluate(open, approvalId);
}

export default async function (report) {
  if (!launchChromium) return;
  const browser = await launchChromium();
  try {
    const [few, many] = [await inboxOf(browser, 100), await inboxOf(browser, 10_000)];
    for (let round = 0; round < ROUNDS; round++) {
      for (const inbox of [few, many]) inbox.rounds.push(await timeRound(inbox, round));
    }
    for (const name of Object.keys(many.rounds[0])) {
      const [base, ours] = [few, many].map(({ rounds }) =>
        quantile(
          rounds.map((times) => times[name]),
          0.5,
        ),
      );
      report({ name: `10,000 waiting, ${name}`, ours, unit: 'ms', against: ['100 waiting', base] });
    }
    const against = ['400 kB', await timeOpening(few, 400_000)];
    report({ name: 'open a 4 MB request', ours: await timeOpening(few, 4_000_000), unit: 'ms', against });
    for (const { server, gate } of [few, many]) await server.close().then(() => gate.close());
  } finally {
    await browser.close();
  }
}
