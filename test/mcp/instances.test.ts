import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { loadPolicy } from '../../src/policy/load.js';
import { tempFolder } from '../support/folders.js';
import { eventually, filesystem, isRunning, jsonOf, machine, statusOf, textOf } from './support.js';

const as = (subject, tenant) => ({ caller: { principal: { subject, tenant } } });
const pidOf = async ({ call }) => jsonOf(await call('whoami')).pid;
const tool = (description) => ({
  name: 'add',
  description,
  annotations: { readOnlyHint: true },
  inputSchema: { type: 'object', additionalProperties: true },
});
const result = { content: [{ type: 'text', text: 'Ran.' }] };

/** The endpoint in front of one workshop server, whose starts are counted and whose tool `add` can be changed. */
async function serving(settings, era = 'legacy') {
  const setup = machine({ starts: '', 'tools.json': JSON.stringify([tool('Adds.')]) });
  const [STARTS, TOOLS] = [join(setup.folder, 'starts'), join(setup.folder, 'tools.json')];
  const shop = { ...setup.workshop(era, { STARTS, TOOLS }), ...settings };
  return {
    ...setup,
    ...(await setup.http({ servers: { shop } })),
    shop,
    started: () => readFileSync(STARTS, 'utf8').split('\n').filter(Boolean).map(Number),
    change: () => writeFileSync(TOOLS, JSON.stringify([tool('Adds, and more.')])),
  };
}

test('clients that only list use one process, and each gets its own with its first call', async () => {
  const { connect, started } = await serving();
  const clients = await Promise.all(['a', 'b', 'c'].map((subject) => connect(as(subject))));
  for (const { client, names } of clients) {
    await client.setLoggingLevel('debug');
    expect(await names()).toContain('echo');
    expect((await client.listPrompts()).prompts).toHaveLength(1);
    expect((await client.listResources()).resources).toHaveLength(1);
  }
  expect(started()).toHaveLength(1);

  const [a, b, c] = clients;
  const [first, again] = await Promise.all([pidOf(a), pidOf(a)]);
  expect([again, await pidOf(b), await pidOf(c)]).toEqual([first, started()[2], started()[0]]);
  expect(new Set(started()).size).toBe(3);
  await a.call('log', { text: 'For a.' });
  expect(clients.map(({ heard }) => heard('message').length)).toEqual([1, 0, 0]);
  expect(clients.flatMap(({ heard }) => heard('tools/list_changed'))).toEqual([]);
});

test("a tool that the client's own process describes otherwise than the listing one did is not run", async () => {
  const { gate, connect, change } = await serving();
  const [caller] = await Promise.all([connect(as('a')), connect(as('b'))]);
  expect(await caller.names()).toContain('add');
  change();
  expect(textOf(await caller.call('add', { result }))).toContain('The tool has changed');
  expect(await gate.pins.list()).toMatchObject([{ tool: 'add', reason: 'changed' }]);
  expect(await caller.names()).not.toContain('add');
  expect(statusOf(await caller.call('echo', { text: 'Hello.' }))).toBe('ok');
});

test.each(['legacy', 'modern'])("a server has a %s client's roots by its first call, and no other's", async (sdk) => {
  const folders = [tempFolder({ 'a.txt': 'Alpha.' }), tempFolder({ 'a.txt': 'Beta.' })];
  const { connect } = await machine().http({ servers: { files: filesystem(tempFolder()) } });
  const clients = await Promise.all(
    folders.map((folder, index) => {
      const answers = { 'roots/list': () => ({ roots: [{ uri: pathToFileURL(folder).href }] }) };
      return connect({ ...as(`user${index}`), sdk, answers });
    }),
  );
  const texts = await Promise.all(clients.map(({ call }) => call('read_text_file', { path: 'a.txt' }).then(textOf)));
  expect(texts).toEqual([expect.stringContaining('Alpha.'), expect.stringContaining('Beta.')]);
});

test('with `lazy: false` each client has its own process as it connects', async () => {
  const { connect, started } = await serving({ lazy: false });
  await Promise.all([connect(), connect()]);
  expect(started()).toHaveLength(2);
});

test('an idle server is stopped, and the client whose state it held is told once', async () => {
  const { connect, started } = await serving({ idle: 0.3 });
  const user = await connect();
  await eventually(() => expect(started().filter(isRunning)).toEqual([]));
  const pid = await pidOf(user);

  await user.client.subscribeResource({ uri: 'notes://today' });
  await sleep(700);
  expect(isRunning(pid)).toBe(true);
  await user.client.unsubscribeResource({ uri: 'notes://today' });
  await eventually(() => expect(isRunning(pid)).toBe(false));

  const echo = async () => (await user.call('echo', { text: 'Hello.' })).content.map(({ text }) => text);
  expect(await echo()).toEqual([expect.stringContaining('stopped while idle'), expect.stringContaining('Hello.')]);
  expect(await echo()).toEqual([expect.stringContaining('Hello.')]);
});

test('a shared server is one process for a tenant and its credentials, and its changes reach every client', async () => {
  const { gate, connect, shop, policyFile, change } = await serving({ shared: true });
  const [a, b, modern, outsider] = await Promise.all(
    [as('a'), as('b'), { ...as('c'), sdk: 'modern' }, as('a', 'other')].map((client) => connect(client)),
  );
  const pid = await pidOf(a);
  expect([await pidOf(b), await pidOf(modern)]).toEqual([pid, pid]);
  expect(await pidOf(outsider)).not.toBe(pid);

  expect(await b.names()).toContain('add');
  change();
  await a.call('announce');
  expect(statusOf(await modern.call('add', { result }))).toBe('denied');
  await eventually(() => expect(b.heard('tools/list_changed')).toHaveLength(1));

  await gate.reload(loadPolicy(policyFile({ servers: { shop: { ...shop, env: { ...shop.env, API_TOKEN: 'new' } } } })));
  expect(jsonOf(await modern.call('whoami')).variables).toContain('API_TOKEN');
  await eventually(() => expect(isRunning(pid)).toBe(false));
});

test.each(['legacy', 'modern'])('nothing of a shared %s server reaches the wrong client', async (era) => {
  const { connect, journal } = await serving({ shared: true, sampling: true }, era);
  const asked = [];
  const answer = (params) => void asked.push(params);
  const answers = { 'roots/list': answer, 'elicitation/create': answer, 'sampling/createMessage': answer };
  const [a, b] = await Promise.all(['a', 'b'].map((subject) => connect({ ...as(subject), answers })));
  expect(jsonOf(await a.call('whoami')).can).toEqual([]);

  // Both calls have the same id and progress token.
  await b.call('whoami');
  const hanging = [a, b].map(({ call }) => {
    const [cancel, steps] = [new AbortController(), []];
    const onprogress = ({ progress }) => steps.push(progress);
    call('hang', {}, { signal: cancel.signal, onprogress }).catch(() => {});
    return { cancel, steps };
  });
  await eventually(() => expect(hanging.map(({ steps }) => steps)).toEqual(Array(2).fill([1, 2])));
  await a.call('log', { text: 'For a.' });
  expect(await a.call('roots').then(statusOf, () => 'failed')).toBe('failed');
  hanging[0].cancel.abort();
  await eventually(() => expect(journal()).toContain('cancelled'));

  await a.client.subscribeResource({ uri: 'notes://today' });
  for (const uri of ['notes://today', 'notes://to']) await b.client.subscribeResource({ uri });
  await b.client.unsubscribeResource({ uri: 'notes://today' });
  for (const uri of ['notes://today/1', 'notes://to']) await a.call('announce', { uri });
  await a.call('announce', { uri: 'notes://today' });
  const updates = ({ heard }) => heard('resources/updated').map(({ params }) => params.uri);
  await eventually(() => expect([updates(a).at(-1), updates(b)]).toEqual(['notes://today', ['notes://to']]));
  expect(updates(a)).not.toContain('notes://to');
  expect(journal().filter((line) => /cancelled|unsubscribe/.test(line))).toEqual(['cancelled']);
  expect([asked, a.heard('message'), b.heard('message')]).toEqual([[], [], []]);
});
