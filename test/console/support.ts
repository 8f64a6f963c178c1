import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { objectOf, PACKAGE_URL } from '../support/gate.js';
import { launchChromium } from './chromium.js';

// The console is served from the built package.
const built = await import(PACKAGE_URL);
export const { serveGate, UncertainError } = built;

let browser;

/** A suite whose tests share one browser. */
export function inBrowser(name, tests) {
  describe.skipIf(!launchChromium)(name, () => {
    beforeAll(async () => {
      browser = await launchChromium();
    });
    afterAll(() => browser?.close());
    tests();
  });
}

export const LONG_WAIT = { wait: 50_000 };

/** A served gate, with a tool `send` that asks. */
export async function startService({ policy = {}, tools = {}, files = {}, port = 0, ...options } = {}) {
  const folder = tempFolder({
    'work/.keep': '',
    'gatelatch.yaml': JSON.stringify({ workspace: './work', ...policy }),
    ...files,
  });
  const sent = [];
  const send = {
    input: objectOf({ to: { type: 'string' }, body: {} }, ['to']),
    args: { body: { kind: 'text' } },
    run: (args) => sent.push(args),
  };
  const { store = join(folder, 'gate.db'), home } = options;
  const file = join(folder, 'gatelatch.yaml');
  const gate = await built.createGate({ policy: file, store, home, tools: { send, ...tools } });
  const server = await serveGate(gate, { port, logLevel: 'silent' });
  onTestFinished(async () => {
    await server.close();
    await gate.close();
  });
  const session = await gate.session({ id: 'job-1', agent: 'assistant', principal: { subject: 'requester' } });
  return { gate, server, session, folder, store, sent };
}

/** A new browser. The test fails if a page throws, breaks its content security policy or asks any other origin for anything. */
export async function openPage(url, { device = {}, otherOrigins = [] } = {}) {
  const context = await browser.newContext({ locale: 'en-GB', ...device });
  const faults = [];
  const isOwn = (address) => [url, ...otherOrigins].some((origin) => address.startsWith(`${origin}/`));
  context.on('request', (request) => isOwn(request.url()) || faults.push(request.url()));
  context.on('weberror', (event) => faults.push(event.error().message));
  await context.exposeFunction('reportViolation', (directive) => faults.push(directive));
  await context.addInitScript(
    "addEventListener('securitypolicyviolation', (e) => reportViolation(e.violatedDirective))",
  );
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });

  const page = await context.newPage();
  return {
    ...{ page, faults },
    visit: (route) => page.goto(`${url}/#/${route}`),
    see: (text, within = page) => within.getByText(text).filter({ visible: true }).first().waitFor(),
    press: (name, within = page) => within.getByRole('button', { name, exact: true }).click(),
    dialog: page.getByRole('dialog'),
    request: page.getByRole('article'),
    rows: page.getByRole('list', { name: 'Requests' }).getByRole('link'),
    toast: page.locator('.toast'),
  };
}

/** A served gate, and a page that is signed in to it. */
export async function openConsole({ roles = ['approver'], device = {}, ...options } = {}) {
  const service = await startService(options);
  const opened = await openPage(service.server.url, { device });
  const link = await service.server.signInLink({ subject: 'reviewer', roles });
  await opened.page.goto(link);
  await opened.page.getByRole('navigation').waitFor();
  return { ...service, ...opened, link };
}

/** Waits until a value has a shape. */
export const eventually = (read) => expect.poll(read, { timeout: 30_000 });
