import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { UNTRUSTED_NOTICE } from '../../src/index.js';
import { tempFolder } from '../support/folders.js';
import { codesOf, objectOf, testGate } from '../support/gate.js';
import { CARD, CHINESE_ID, findingsOf, githubToken, IBAN, INJECTION, marker } from './support.js';

const WRAPPED = /<untrusted:([\da-f]{16})>\n(.*)\n<\/untrusted:\1>$/s;

/** `read` makes a tool return a result, or throw it if it is an error. */
async function setUp(policy = {}, { labels = {}, ...options } = {}) {
  let next: unknown;
  const run = () => (next instanceof Error ? Promise.reject(next) : next);
  const tools = {
    page: { input: { type: 'object' }, effect: 'read', run, ...labels },
    note: { input: objectOf({ state: { enum: ['done'] } }), effect: 'write', risk: 'low', run: () => 'saved' },
  };
  const gate = await testGate({ policy, tools, ...options });
  const session = await gate.session();
  const read = (result, args = {}) => {
    next = result;
    return session.call({ tool: 'page', args });
  };
  const checkWrite = () => session.check({ tool: 'note', args: { state: 'done' } });
  const log = async () => JSON.stringify(await gate.audit.query({}));
  return { read, checkWrite, log };
}

describe('the wrapper', () => {
  test('has a new nonce for each result and error, and the notice has none', async () => {
    const { read } = await setUp();
    const matches = [];
    for (const result of ['hello', { a: 1 }, new Error('broken')])
      matches.push(WRAPPED.exec((await read(result)).text));
    expect(matches.map((match) => match[2])).toEqual(['hello', '{"a":1}', 'broken']);
    expect(new Set(matches.map((match) => match[1])).size).toBe(3);
    expect(UNTRUSTED_NOTICE).toMatch(/<untrusted:…>/);
  });

  test('trusted output is neither wrapped nor scanned, but is redacted', async () => {
    const { read } = await setUp({ scan: 'block' }, { labels: { output: 'trusted' } });
    expect((await read(`${INJECTION} ${githubToken}`)).text).toBe(`${INJECTION} ${marker('token')}`);
  });
});

describe.each([
  ['text', (text) => text],
  ['a structured value', (text) => ({ mails: [{ body: text }] })],
  ['an error', (text) => new Error(text)],
])('an injection in %s', (_, carrying) => {
  test.each([
    ['none', { recorded: false, shown: true, asks: false }],
    ['observe', { recorded: true, shown: true, asks: false }],
    ['ask', { recorded: true, shown: true, asks: true }],
    ['block', { recorded: true, shown: false }],
  ])('under scan: %s', async (scan, expected) => {
    const { read, checkWrite, log } = await setUp({ scan });
    expect(await read(carrying('Lunch is at noon.'))).toMatchObject({
      text: expect.stringContaining('Lunch'),
      findings: [],
    });
    expect((await checkWrite()).verdict).toBe('allow');

    const outcome = await read(carrying(INJECTION));
    expect(findingsOf(outcome)).toEqual(expected.recorded ? ['injection.override'] : []);
    expect({
      recorded: (await log()).includes('injection.detected'),
      shown: JSON.stringify(outcome).includes('invoices'),
      asks: (await checkWrite()).verdict === 'ask',
    }).toMatchObject(expected);
    expect(await log()).not.toContain('invoices');
    expect((await read('more')).status).toBe('ok');
  });
});

test("a user's detector reads the redacted text, and its finding counts as the scanner's", async () => {
  const detector = vi.fn(async (text) => (text.includes('banana') ? [{ code: 'fruit' }] : []));
  const { read } = await setUp({ scan: 'block' }, { detectors: [detector] });
  expect((await read({ a: `apple ${githubToken}` })).value).toEqual({ a: `apple ${marker('token')}` });
  expect(detector.mock.calls[0][0]).not.toContain(githubToken);
  const outcome = await read({ a: 'banana' });
  expect([outcome.value, findingsOf(outcome)]).toEqual([undefined, ['injection.fruit']]);
});

test("the policy's result schema and caps apply", async () => {
  const result = { type: 'object', properties: { ids: { type: 'array' } } };
  const { read } = await setUp({ tools: { page: { result } }, screen: { maxItems: 2 } });
  expect((await read({ ids: [1, 2, 3], debug: INJECTION })).value).toEqual({
    ids: [1, 2, '[gatelatch:CUT:1-more-items]'],
  });
});

test.each([
  ['SHOP', 'plum-tree-4-ever'],
  ['SHOP_PASSWORD', 'swordfish'],
])('the value of %s in the policy reaches neither the model nor the log', async (variable, secret) => {
  vi.stubEnv(variable, secret);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { read, log } = await setUp({ servers: { shop: { command: 'shop', env: { LOGIN: `$\{${variable}}` } } } });
  for (const result of [secret, { echo: [secret] }, new Error(`bad key ${secret}`)]) {
    const outcome = await read(result, { q: secret });
    expect(outcome.text).toContain(marker('secret'));
    expect(JSON.stringify(outcome)).not.toContain(secret);
  }
  expect(await log()).not.toContain(secret);
});

test('the log holds no secret and no personal data, from arguments, results or errors', async () => {
  const values = [githubToken, CARD, IBAN, CHINESE_ID, '13812345678'];
  const { read, log } = await setUp();
  const args = { values, password: 'plum tree', ticket: 'PROJ-1234' };
  expect((await read(values, args)).text).toContain(IBAN);
  await read(new Error(values.join(', ')), args);
  const logged = await log();
  for (const value of [...values, 'plum tree']) expect(logged).not.toContain(value);
  expect(logged).toContain('PROJ-1234');
});

test('a redacted file cannot be written back over its secret', async () => {
  const content = 'host: db\npassword: plum4tree\n';
  const workspace = tempFolder({ 'notes.txt': content });
  const session = await (await testGate({ policy: { groups: ['files'], workspace } })).session();
  const write = (path, text) => session.call({ tool: 'file_write', args: { path, content: text } });

  const { text } = await session.call({ tool: 'file_read', args: { path: 'notes.txt' } });
  expect(text).toContain(`password: ${marker('password')}`);
  const refused = await write('notes.txt', WRAPPED.exec(text)[2]);
  expect(refused.status).toBe('denied');
  expect(codesOf(refused)).toContain('redaction_marker');
  expect(readFileSync(join(workspace, 'notes.txt'), 'utf8')).toBe(content);
  expect((await write('report.txt', 'password: [REDACTED]')).status).toBe('ok');
});
