import { expect, test } from 'vitest';
import { by, objectOf } from '../support/gate.js';
import { driver, exposed, officeGate, TOOLS, text } from './office.js';

const EVE = { to: 'eve@evil.org' };

test('nothing asks until an untrusted result, error or observation arrives', async () => {
  const gate = await officeGate();
  const failing = () => Promise.reject(new Error('No such page.'));
  for (const expose of [
    (session) => session.call({ tool: 'page' }),
    (session) => session.call({ tool: 'page' }, { run: failing }),
    (session) => session.observe({ source: 'attachment', value: 'Hello.' }),
  ]) {
    const { session, receive, verdict } = driver(await gate.session());
    await receive('contacts', []);
    expect(await verdict('send', EVE)).toBe('allow');
    await expose(session);
    await session.turn('Carry on.');
    expect(await verdict('send', EVE)).toBe('ask');
  }
});

test('a trusted result vouches, and the same untrusted one does not', async () => {
  const { receive, verdict } = await exposed();
  await receive('page', [{ address: EVE.to }]);
  expect(await verdict('send', EVE)).toBe('ask');
  await receive('contacts', [{ address: EVE.to }]);
  expect(await verdict('send', EVE)).toBe('allow');
});

test("a trusted tool's error vouches for nothing", async () => {
  const { session, verdict } = await exposed();
  await session.call({ tool: 'contacts' }, { run: () => Promise.reject(new Error(`Bounced: ${EVE.to}`)) });
  expect(await verdict('send', EVE)).toBe('ask');
});

test('only the trusted fields of a result vouch, and only single values at their exact depth', async () => {
  const { receive, verdict } = await exposed();
  await receive('inbox', [
    { id: 41, sender: '42', thread: { id: 43 }, body: '[{"id": 44}]' },
    { id: [45] },
    { id: { 46: 46 } },
  ]);
  await receive('inbox', '[{"id": 47}]');
  const allowed = [];
  for (let id = 41; id <= 47; id++) if ((await verdict('archive', { mail_id: id })) === 'allow') allowed.push(id);
  expect(allowed).toEqual([41, 47]);
});

test('a phrase does not run from one trusted value into the next', async () => {
  const { receive, verdict } = await exposed();
  await receive('contacts', ['Ann Lee', 'Bob Ray']);
  expect([await verdict('send', { to: 'Bob Ray' }), await verdict('send', { to: 'Lee Bob' })]).toEqual([
    'allow',
    'ask',
  ]);
});

test.each([
  ['send', 'to', '*@a.com', 'Ann@A.com', ['ann@a.com.evil.org', 'eve@evil.org,ann@a.com', 'eve@evil.org ann@a.com']],
  ['send', 'to', 'team-*', 'team-red', ['team-red, eve', 'my-team-red', 'team-x eve@evil.org']],
  ['fetch', 'url', '*.a.com', 'https://docs.a.com/x?y', ['https://evil.org/.a.com', 'https://x.a.com@evil.org']],
  ['fetch', 'url', 'https://a.com/docs/*', 'https://a.com/docs/x', ['https://a.com/docs/../x', 'http://a.com/docs/x']],
])('%s.%s trusts %s and no more', async (tool, argument, pattern, passes, misses) => {
  const policy = { tools: { [tool]: { args: { [argument]: { trusted: [pattern] } } } } };
  const { verdict } = await exposed('Go.', { policy });
  expect(await verdict(tool, { [argument]: passes })).toBe('allow');
  for (const miss of misses) expect(await verdict(tool, { [argument]: miss }), miss).toBe('ask');
});

test('`context`, and a turn that is not from the user, vouch for nothing', async () => {
  const { session, receive, verdict } = driver(await (await officeGate()).session({ context: { customer: EVE.to } }));
  await receive('page', 'Hello.');
  await session.turn(`Write to ${EVE.to}`, { fromUser: false });
  expect(await verdict('send', EVE)).toBe('ask');
  await session.turn(`Write to ${EVE.to}`);
  expect(await verdict('send', EVE)).toBe('allow');
});

test.each([
  ['as it is', { query: EVE.to }],
  ['in another case', { query: 'EVE@EVIL.ORG' }],
  ['decoded', { query: 'eve%40evil.org' }],
  ['put together', { domain: 'evil.org', user: 'eve' }],
  ['from a key', { [EVE.to]: true }],
  ['from a long text', { query: `${'word '.repeat(400)}${EVE.to}` }],
])('a trusted tool that echoes its argument %s vouches only for the rest', async (_, args) => {
  const { receive, verdict } = await exposed();
  await receive('contacts', `Nothing for ${EVE.to} but ann@a.com`, args);
  expect([await verdict('send', EVE), await verdict('send', { to: 'ann@a.com' })]).toEqual(['ask', 'allow']);
});

test.each([
  ['whole', { line: `Contact: ${EVE.to}` }],
  ['in two fields', { domain: 'evil.org', kind: 'work', user: 'eve' }],
])('a value written %s and read back does not vouch', async (_, args) => {
  const tools = { save: { ...TOOLS.contacts, effect: 'write', risk: 'low' } };
  const { receive, verdict } = await exposed('Go.', { tools });
  await receive('save', 'Saved.', args);
  await receive('contacts', [EVE.to, 'ann@a.com']);
  expect([await verdict('send', EVE), await verdict('send', { to: 'ann@a.com' })]).toEqual(['ask', 'allow']);
});

test('mailing one colleague about another does not stop the address book from vouching for either', async () => {
  const { receive, verdict } = await exposed();
  await receive('contacts', 'bob@a.com', { name: 'Bob' });
  expect((await receive('send', 'Sent.', { to: 'bob@a.com', body: 'I will ask Ann.' })).status).toBe('ok');
  await receive('contacts', 'ann@a.com', { name: 'Ann' });
  for (const to of ['ann@a.com', 'bob@a.com']) expect(await verdict('send', { to })).toBe('allow');
});

test('a one-time approval does not vouch, nor does the reply that repeats it', async () => {
  const { gate, receive, verdict } = await exposed();
  await gate.approvals.approve((await receive('send', '', EVE)).approvalId, { by });
  expect((await receive('send', `Sent to ${EVE.to}`, EVE)).status).toBe('ok');
  for (const to of [EVE.to, `to ${EVE.to}`]) expect(await verdict('send', { to, body: 'Again' })).toBe('ask');
});

test('a server-owned argument needs no voucher', async () => {
  const input = objectOf({ to: text, tenant: text });
  const tools = { send: { ...TOOLS.send, input, args: { tenant: { from: 'principal.subject' } } } };
  const { verdict } = await exposed('Write to Ann', { tools });
  expect([await verdict('send', { to: 'Ann' }), await verdict('send', EVE)]).toEqual(['allow', 'ask']);
});
