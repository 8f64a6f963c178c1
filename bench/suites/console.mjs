// The inbox in Chromium, with 100 and with 10,000 requests waiting. Times are taken inside the page, up to the next frame.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { createGate, serveGate } from '../../dist/index.js';
import { inFlight, NO_LIMITS, quantile, scratch } from '../measure.mjs';

const ROUNDS = 7;
const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];
const input = { type: 'object', properties: { to: { type: 'string' }, body: { type: 'string' } } };
const mail = (name) => ({ tool: 'send', args: { to: `${name}@example.com`, body: 'A few words. '.repeat(20) } });

/** Runs in the page. */
function installProbes() {
  window.until = async (holds) => {
    do await new Promise(requestAnimationFrame);
    while (!holds());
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

async function measure(browser, waiting) {
  const policy = { limits: NO_LIMITS, approvals: { timeout: 3600 } };
  const gate = await createGate({
    policy,
    store: join(scratch(), 'gate.db'),
    tools: { send: { input, run: () => 'sent' } },
  });
  const sessions = await Promise.all(Array.from({ length: waiting / 10 }, () => gate.session()));
  await inFlight(64, waiting, (index) => sessions[index % sessions.length].call(mail(`user-${index}`)));
  const server = await serveGate(gate, { port: 0 });
  const page = await browser.newPage();
  await page.addInitScript(installProbes);
  await page.goto(await server.signInLink({ subject: 'reviewer', roles: ['approver'] }));
  await page.getByRole('article').waitFor();

  const samples = {};
  const note = (name, time) => {
    samples[name] = [...(samples[name] ?? []), time];
  };
  for (let round = 0; round < ROUNDS; round++) {
    await page.goto('about:blank');
    await page.goto(server.url);
    note('first request on show', await page.evaluate(() => firstShown));
    note('whole queue listed', await page.evaluate((count) => until(() => listed() === count), waiting));
    note('next request by key', await page.evaluate(() => afterKey('j')));
    note('filter', await page.evaluate((text) => afterFilter(text, 1), `user-${waiting - 1}@`));
    await page.evaluate((count) => afterFilter('', count), waiting);
    await page.waitForSelector('.decision .primary:enabled');
    note('approve, until the next is on show', await page.evaluate(() => afterKey('a')));
    await page.evaluate((count) => until(() => listed() === count), waiting - 1);
    const start = performance.now();
    await Promise.all([
      page.evaluate((count) => until(() => listed() === count), waiting),
      sessions[0].call(mail(`late-${round}`)),
    ]);
    note('new request listed', performance.now() - start);
  }
  await page.close();
  await server.close();
  await gate.close();
  return Object.fromEntries(Object.entries(samples).map(([name, times]) => [name, quantile(times, 0.5)]));
}

export default async function (report) {
  const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);
  if (!executablePath) return console.log('  skipped: `chromium` is not installed');
  const browser = await chromium.launch({ executablePath, args: QUIET });
  try {
    const few = await measure(browser, 100);
    for (const [name, ours] of Object.entries(await measure(browser, 10_000))) {
      report({ name: `10,000 waiting, ${name}`, ours, unit: 'ms', against: ['100 waiting', few[name]] });
    }
  } finally {
    await browser.close();
  }
}
