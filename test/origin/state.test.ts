import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { movableClock } from '../gate/desk.js';
import { useBackends } from '../store/backends.js';
import { tempFolder } from '../support/folders.js';
import { PACKAGE_URL, runNode } from '../support/gate.js';
import { driver, exposed, officeGate, POLICY, TOOLS } from './office.js';

const [ANN, BOB, EVE] = ['ann@a.com', 'bob@a.com', 'eve@evil.org'].map((to) => ({ to }));
const numbered = (prefix, count) => Array.from({ length: count }, (_, index) => prefix + index.toString(36)).join(' ');

/** Runs `script` on session `s` in a process of its own, and gives what it returns. */
async function inProcess(store, script) {
  const program = `
    import { createGate } from ${JSON.stringify(PACKAGE_URL)};
    const gate = await createGate(${JSON.stringify({ store, tools: TOOLS, policy: POLICY })});
    const session = await gate.session({ id: 's' });
    const receive = (tool, result) => session.call({ tool }, { run: () => result });
    console.log(JSON.stringify((await (async () => { ${script} })()) ?? null));
    await gate.close();`;
  const { stdout, stderr } = await runNode(['--input-type=module', '-e', program]);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

test('what one process saw holds in another that is running, and in one that starts later', async () => {
  const store = `${tempFolder()}/gate.db`;
  const here = driver(await (await officeGate({ store })).session({ id: 's' }));
  await here.session.turn(`Write to ${ANN.to}`);
  expect(await here.verdict('send', EVE)).toBe('allow');

  const { callId } = await inProcess(store, `return receive('page', 'Mail ${EVE.to}');`);
  expect((await here.check('send', EVE)).reasons[0].firstSeen).toEqual({ tool: 'page', callId });
  expect(await here.verdict('send', BOB)).toBe('ask');
  await inProcess(store, `await receive('contacts', '${BOB.to}');`);
  expect(await here.verdict('send', BOB)).toBe('allow');

  const checks = `${JSON.stringify([ANN, BOB, EVE])}.map((args) => session.check({ tool: 'send', args }))`;
  const later = await inProcess(store, `return Promise.all(${checks});`);
  expect(later.map(({ verdict }) => verdict)).toEqual(['allow', 'allow', 'ask']);
});

describe.each(useBackends())('on $name', (backend) => {
  test('two gates that note by turns lose nothing, over many pages and after a restart', async () => {
    const store = await backend.create();
    const open = async () => driver(await (await officeGate({ store })).session({ id: 's' }));
    const pair = [await open(), await open()];
    const { callId } = await pair[0].receive('page', `${numbered('w', 200)} ${EVE.to}`);
    await pair[1].receive('profile', { passport: 'HGK137803', cards: [numbered('card', 2000)] });
    const people = Array.from({ length: 40 }, (_, index) => `p${index}@a.com`);
    for (const [index, to] of people.entries()) {
      expect(await pair[index % 2].verdict('send', { to })).toBe('ask');
      await pair[1 - (index % 2)].receive('contacts', `${numbered('w', 200)} ${to}`);
      expect(await pair[index % 2].verdict('send', { to })).toBe('allow');
    }
    const restarted = await open();
    expect(await restarted.objections('send', { to: people[0], body: 'HGK137803' })).toEqual(['origin_sensitive']);
    expect((await restarted.check('send', EVE)).reasons[0].firstSeen).toEqual({ tool: 'page', callId });
    for (const to of people) expect(await restarted.verdict('send', { to })).toBe('allow');
  });
});

test("the store holds none of the user's words, and no result of a read", async () => {
  const root = tempFolder();
  const { gate, receive } = await exposed('Write to kingfisher', { store: `${root}/gate.db` });
  await receive('page', 'nightingale');
  await receive('profile', { name: 'cormorant', passport: 'sandpiper' });
  await gate.close();
  const bytes = readdirSync(root).map((file) => readFileSync(`${root}/${file}`, 'latin1'));
  expect(bytes.join('')).toContain('profile');
  expect(bytes.join('')).not.toMatch(/kingfisher|nightingale|cormorant|sandpiper/);
});

describe('a child session', () => {
  test("inherits exposure and the user's words, and its own prompt vouches for nothing", async () => {
    const { gate, session, verdict } = await exposed(`Write to ${ANN.to}`);
    const child = driver(await gate.session({ parent: session.id }));
    const grandchild = driver(await gate.session({ parent: child.session.id }));
    for (const agent of [child, grandchild]) {
      await agent.session.turn(`Write to ${EVE.to}`);
      expect([await agent.verdict('send', ANN), await agent.verdict('send', EVE)]).toEqual(['allow', 'ask']);
    }
    expect(await verdict('send', EVE)).toBe('ask');
  });

  test('exposes its parent, and no other session', async () => {
    const gate = await officeGate();
    const [parent, other] = [driver(await gate.session()), driver(await gate.session())];
    await driver(await gate.session({ parent: parent.session.id })).receive('page', 'Hello.');
    expect([await parent.verdict('send', EVE), await other.verdict('send', EVE)]).toEqual(['ask', 'allow']);
  });
});

test('sessions share a named exposure only within one principal', async () => {
  const gate = await officeGate();
  const open = async (subject) => driver(await gate.session({ exposure: 'desk', principal: { subject } }));
  await (await open('ann')).receive('page', 'Hello.');
  expect(await (await open('ann')).verdict('send', EVE)).toBe('ask');
  expect(await (await open('bob')).verdict('send', EVE)).toBe('allow');
});

test('use keeps the state alive, and after a long rest no voucher outlives it', async () => {
  const pass = movableClock();
  const { session, receive, verdict } = driver(await (await officeGate()).session({ idle: 1000 }));
  await session.turn(`Write to ${ANN.to}`);
  await receive('page', 'Hello.');
  for (let count = 0; count < 3; count++) {
    pass(900);
    await session.turn('Go on.');
  }
  expect([await verdict('send', ANN), await verdict('send', EVE)]).toEqual(['allow', 'ask']);
  pass(2000);
  await session.turn('Something new.');
  expect(await verdict('send', EVE)).toBe('allow');
  await receive('page', 'Hello.');
  expect(await verdict('send', ANN)).toBe('ask');
});

describe('flooding never loosens the gate', () => {
  const FLOOD = 'a b '.repeat(240_000);

  test('a full state takes no more vouchers, and every external call asks', async () => {
    const { session, receive, objections } = await exposed(`Archive 7 and write to ${ANN.to}`);
    await receive('contacts', FLOOD);
    expect(await objections('send', ANN)).toEqual([]);
    for (let count = 0; count < 2; count++) await receive('contacts', FLOOD);
    await receive('contacts', [8]);
    await session.turn('And archive 9');
    expect(await objections('send', ANN)).toEqual(['origin_full']);
    expect(await objections('search', { query: 'weather' })).toEqual(['origin_full']);
    expect(await objections('archive', { mail_id: 7 })).toEqual([]);
    for (const id of [8, 9]) expect(await objections('archive', { mail_id: id })).toEqual(['origin_target']);
  });

  test('untrusted results fill nothing, and push out no sensitive value', async () => {
    const { receive, objections } = await exposed(`Write to ${ANN.to}`);
    await receive('profile', { passport: 'HGK137803' });
    for (let count = 0; count < 300; count++) await receive('page', numbered(`n${count}`, 200));
    expect(await objections('send', ANN)).toEqual([]);
    expect(await objections('send', { ...ANN, body: 'HGK137803' })).toEqual(['origin_sensitive']);
  });

  test('a sensitive value that finds no room still does not leave', async () => {
    const { receive, verdict } = await exposed(`Write to ${ANN.to}`);
    await receive('profile', { cards: ['x'.repeat(3_100_000)], passport: 'HGK137803' });
    expect(await verdict('send', { ...ANN, body: 'HGK137803' })).toBe('ask');
  });

  test('a write that finds no room is not vouched for when it is read back', async () => {
    const tools = { save: { ...TOOLS.contacts, effect: 'write', risk: 'low' } };
    const { receive, verdict } = await exposed('Go.', { tools });
    await receive('contacts', ANN.to);
    for (const last of ['one', 'two', EVE.to])
      expect((await receive('save', 'Saved.', { text: FLOOD + last })).status).toBe('ok');
    await receive('contacts', EVE.to);
    expect([await verdict('send', ANN), await verdict('send', EVE)]).toEqual(['allow', 'ask']);
  });

  test('of one huge trusted result the start vouches, and no word cut in two', async () => {
    const { receive, verdict } = await exposed();
    const filler = 'abcdefghi '.repeat(99_998);
    await receive('contacts', `${ANN.to} ${filler}${BOB.to}.evil.org ${filler.repeat(9)}`);
    expect([await verdict('send', ANN), await verdict('send', BOB)]).toEqual(['allow', 'ask']);
  });
});
