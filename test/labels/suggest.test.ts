import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { eventually, testServer } from '../server/support.js';
import { tempFolder } from '../support/folders.js';
import { by, objectOf, runCli, testGate } from '../support/gate.js';

const text = { type: 'string' };
const SCHEMAS = {
  list_rooms: { input: objectOf({}) },
  open_link: { effect: 'read', input: objectOf({ url: text }) },
  send_note: { input: objectOf({ to: text, body: text }, ['to']) },
  pay: { input: objectOf({ payee: text, amount: { type: ['number', 'null'] } }, ['payee']) },
  wipe_room: { input: objectOf({ room: text }) },
};
const tools = Object.fromEntries(
  Object.entries(SCHEMAS).map(([name, tool]) => [name, { ...tool, run: () => 'Done.' }]),
);

async function world(written = '') {
  const folder = tempFolder({ 'p.yaml': written });
  const file = join(folder, 'p.yaml');
  const gate = await testGate({ policy: file, tools });
  const list = async (kind?) => (await gate.suggestions.list()).filter((one) => !kind || one.kind === kind);
  const accept = async (kind?) =>
    gate.suggestions.accept(
      (await list(kind)).map(({ id }) => id),
      { by },
    );

  /** One session: the user speaks, the agent reads `result` and makes a call, and a person answers if it asks. */
  async function run(
    tool,
    args,
    { result = 'Nothing.' as unknown, answer = 'approve', words = 'Help Ann.', options = {} } = {},
  ) {
    const session = await gate.session();
    await session.turn(words);
    const listing = { tool: 'list_rooms' };
    const { approvalId: first } = await session.call(listing, { run: () => result });
    if (first) throw new Error('accept the labels first');
    const { status, approvalId } = await session.call({ tool, args });
    if (status === 'pending' && answer) await gate.approvals[answer](approvalId, { by, ...options });
    return status;
  }
  return { gate, file, list, accept, run };
}

async function labelled(written?) {
  const made = await world(written);
  await made.accept('labels');
  return made;
}

describe('with no history', () => {
  test('labels are written beside the comments, logged, and put in force', async () => {
    const { gate, file, accept, list, run } = await world('# Ours.\r\ntools:\r\n  pay: # costly\r\n    timeout: 5\r\n');
    const accepted = await accept();
    const written = readFileSync(file, 'utf8');
    expect(written).toMatch(/^# Ours\.\r\n[\s\S]*# costly\r\n/);
    expect(parse(written).tools).toEqual({
      list_rooms: { effect: 'read' },
      open_link: { external: true },
      send_note: { effect: 'write', risk: 'medium', external: true, args: { body: { kind: 'text' } } },
      pay: { timeout: 5, effect: 'write', external: true },
      wipe_room: { effect: 'destructive' },
    });
    const logged = await gate.audit.query({ event: 'suggestion.accepted' });
    expect(logged.map(({ suggestionId, subject }) => [suggestionId, subject]).sort()).toEqual(
      accepted.map(({ id }) => [id, by.subject]).sort(),
    );
    expect([await run('send_note', { to: 'Ann' }), await run('send_note', { to: 'Eve' }), await list()]).toEqual([
      'ok',
      'pending',
      [],
    ]);
  });

  test("the operator's own choices stay", async () => {
    const { list } = await world(
      'tools: { list_rooms: { effect: write, risk: high }, send_note: { approver: LEGAL } }',
    );
    expect((await list()).map(({ tool }) => tool)).toEqual(['open_link', 'pay', 'wipe_room']);
  });

  test('a change that an anchor would spread, an old id and a policy in code are refused', async () => {
    const shared = 'tools:\n  pay: &same { timeout: 5 }\n  wipe_room: *same\n';
    const { gate, file, list } = await world(shared);
    const idOf = async (name) => (await list()).find(({ tool }) => tool === name).id;
    await expect(gate.suggestions.accept(await idOf('pay'), { by })).rejects.toThrow(/anchor/);
    await expect(gate.suggestions.accept('0123', { by })).rejects.toMatchObject({ code: 'not_found' });
    expect(readFileSync(file, 'utf8')).toBe(shared);
    await gate.suggestions.accept(await idOf('wipe_room'), { by });
    expect(parse(readFileSync(file, 'utf8')).tools).toEqual({
      pay: { timeout: 5 },
      wipe_room: { timeout: 5, effect: 'destructive' },
    });
    const { suggestions } = await testGate({ tools });
    await expect(suggestions.accept((await suggestions.list())[0].id, { by })).rejects.toThrow(/not a file/);
  });
});

describe('with history', () => {
  test('a source needs approvals in two sessions, and then serves new values', async () => {
    const { list, accept, run } = await labelled();
    const write = (to) => run('send_note', { to }, { result: [{ name: to, topic: 'x' }] });
    await write('red');
    expect(await list()).toEqual([]);
    await write('blue');
    expect(await list()).toMatchObject([
      {
        kind: 'source',
        saved: 2,
        cautions: [],
        change: { tools: { send_note: { args: { to: { sources: ['list_rooms.*.name'] } } } } },
      },
    ]);
    await accept();
    expect([await write('green'), await list()]).toEqual(['ok', []]);
  });

  test.each([
    ['reject', {}],
    ['approve', { args: { to: 'Ann' } }],
  ])('one %s %j ends a suggestion', async (answer, options) => {
    const { list, run } = await labelled();
    const result = [{ name: 'red' }];
    for (const more of [{}, {}, { answer, options }]) await run('send_note', { to: 'red' }, { result, ...more });
    expect(await list()).toEqual([]);
  });

  test('a sender is marked', async () => {
    const { list, run } = await labelled();
    for (const to of ['Bo', 'Cy']) await run('send_note', { to }, { result: [{ sender: to }] });
    expect(await list()).toMatchObject([{ kind: 'source', cautions: ['outsider_field'] }]);
  });

  test('hosts, domains and values, but no public provider, shared site or wildcard', async () => {
    const { list, run } = await labelled();
    for (const to of ['a@corp.example', 'b@corp.example', 'a@gmail.com', 'a@gmail.com', 'b@gmail.com', '*', '*'])
      await run('send_note', { to });
    for (const url of [
      'https://docs.example.org/a',
      'https://docs.example.org/b',
      'https://github.com/a',
      'https://github.com/b',
    ])
      await run('open_link', { url });
    expect((await list()).map(({ summary }) => summary).sort()).toEqual([
      'Trust `*@corp.example` in `to`.',
      'Trust `a@gmail.com` in `to`.',
      'Trust `docs.example.org` in `url`.',
    ]);
  });

  test('money runs unasked only after approvals, and only up to the largest amount', async () => {
    const { accept, run } = await labelled();
    const pay = (amount, answer = '') => run('pay', { payee: 'Ann', amount }, { answer });
    expect([await pay(20, 'approve'), await pay(35.5, 'approve')]).toEqual(['pending', 'pending']);
    expect(await accept()).toMatchObject([{ kind: 'risk', saved: 2 }]);
    expect([await pay(35.5), await pay(null), await pay(undefined), await pay(36)]).toEqual([
      'ok',
      'ok',
      'ok',
      'pending',
    ]);
    expect(await run('pay', { payee: 'Eve', amount: 1 })).toBe('pending');
  });

  test('a tool that is always rejected is refused', async () => {
    const { accept, run } = await labelled();
    for (const room of ['a', 'b']) await run('wipe_room', { room }, { answer: 'reject' });
    expect(await accept()).toMatchObject([{ kind: 'tighten', saved: 2 }]);
    expect(await run('wipe_room', { room: 'c' })).toBe('denied');
  });

  test('observed calls are marked as unreviewed', async () => {
    const { list, run } = await labelled('mode: observe\n');
    for (const to of ['red', 'blue']) expect(await run('send_note', { to }, { result: [{ name: to }] })).toBe('ok');
    expect(await list()).toMatchObject([
      { kind: 'source', cautions: ['unreviewed'], evidence: expect.stringContaining('nobody reviewed') },
    ]);
  });
});

test('the command makes a policy, and --yes leaves what is marked', async () => {
  const inAiSdkShape = { ...SCHEMAS, send_note: { inputSchema: { jsonSchema: SCHEMAS.send_note.input } } };
  const cwd = tempFolder({ 'tools.mjs': `export const tools = ${JSON.stringify(inAiSdkShape)};` });
  const [home, policy] = [join(cwd, 'state'), join(cwd, 'gatelatch.yaml')];
  const suggest = (...more) =>
    runCli(['policy', 'suggest', '--tools', 'tools.mjs', ...more], { cwd, env: { GATELATCH_HOME: home } });
  expect([(await suggest()).stdout, existsSync(policy)]).toEqual([
    expect.stringContaining('5 suggestions not taken'),
    false,
  ]);
  await suggest('--yes');
  writeFileSync(policy, `mode: observe\n${readFileSync(policy, 'utf8')}`);
  const gate = await testGate({ policy, home, tools, store: join(home, 'gate.db') });
  for (const session of [await gate.session(), await gate.session()]) {
    await session.call({ tool: 'list_rooms' });
    await session.call({ tool: 'send_note', args: { to: 'Eve' } });
  }
  const { accepted, open } = JSON.parse((await suggest('--yes', '--json')).stdout);
  expect([accepted, open.length]).toEqual([[], 1]);
  await suggest('--accept', open[0].id);
  expect(parse(readFileSync(policy, 'utf8')).tools.send_note.args.to).toEqual({ trusted: ['Eve'] });
});

test('a policy that is yet to be made may be named by the environment, or in spite of it', async () => {
  const cwd = tempFolder({ 'tools.mjs': `export const tools = ${JSON.stringify(SCHEMAS)};`, 'other.yaml': 'no: such' });
  const suggest = (GATELATCH_POLICY, ...more) =>
    runCli(['policy', 'suggest', '--tools', 'tools.mjs', '--yes', ...more], { cwd, env: { GATELATCH_POLICY } });
  expect((await suggest('a.yaml')).stdout).toContain('into a.yaml');
  expect((await suggest('other.yaml', '--policy', 'b.yaml')).stdout).toContain('into b.yaml');
});

test('over HTTP an approver accepts one item, and an agent none', async () => {
  const policy = join(tempFolder({ 'p.yaml': '' }), 'p.yaml');
  const server = await testServer({ policy, tools });
  const [agent, approver] = await Promise.all([server.as('agent'), server.as('approver')]);
  const listed = async () => (await approver('GET /v1/policy/suggestions')).body.items;
  const { id } = (await listed()).find(({ tool }) => tool === 'list_rooms');
  expect((await agent(`POST /v1/policy/suggestions/${id}/accept`)).status).toBe(403);
  expect((await approver(`POST /v1/policy/suggestions/${id}/accept`)).status).toBe(200);
  expect(parse(readFileSync(policy, 'utf8'))).toEqual({ tools: { list_rooms: { effect: 'read' } } });
  await eventually(async () => expect((await listed()).map((item) => item.id)).not.toContain(id));
});

test('a label that takes a tool for less than destructive says what that allows', async () => {
  const refund = { effect: 'destructive', annotations: {}, risk: 'low', input: objectOf({ order: text }) };
  const [{ change, consequence }] = await (await testGate({ tools: { refund } })).suggestions.list();
  expect([change.tools.refund.effect, consequence]).toEqual(['write', expect.stringContaining('did not name')]);
});

test('a settled call is one call in the history', async () => {
  const folder = tempFolder({ 'p.yaml': 'tools: { pay: { risk: low } }' });
  const [policy, store] = [join(folder, 'p.yaml'), join(folder, 'gate.db')];
  const gate = await testGate({ policy, store, tools: { pay: { timeout: 0.01, run: () => new Promise(() => {}) } } });
  const { callId } = await (await gate.session()).call({ tool: 'pay' });
  await gate.uncertain.settle(callId, { by, as: 'done' });
  expect((await runCli(['policy', 'replay', policy, '--store', store])).stdout).toContain('1 call: 1 unchanged');
});

test('a corrected call is one call in the history', async () => {
  const folder = tempFolder({ 'p.yaml': 'tools: { pay: { risk: high } }' });
  const [policy, store] = [join(folder, 'p.yaml'), join(folder, 'gate.db')];
  const gate = await testGate({ policy, store, tools: { pay: { input: objectOf({ to: text }), run: () => 'Paid.' } } });
  const session = await gate.session();
  const proposal = { id: 'one', tool: 'pay', args: { to: 'Eve' } };
  await gate.approvals.approve((await session.call(proposal)).approvalId, { by, args: { to: 'Ann' } });
  expect((await session.call(proposal)).status).toBe('ok');
  expect((await runCli(['policy', 'replay', policy, '--store', store])).stdout).toContain('1 call: 1 unchanged');
});

test.each(['enforce', 'observe'])('in mode %s, tools that only a running program declared get labels', async (mode) => {
  const folder = tempFolder({ 'p.yaml': `mode: ${mode}\n` });
  const [policy, store] = [join(folder, 'p.yaml'), join(folder, 'gate.db')];
  const session = await (await testGate({ policy, store })).session();
  await session.useTools({
    ...tools,
    list_rooms: { run: tools.list_rooms.run },
    list_keys: { ...tools.list_rooms, effect: 'write' },
  });
  for (const tool of ['list_rooms', 'list_keys']) await session.call({ tool });
  await session.call({ tool: 'send_note', args: { to: 'Ann' } });
  expect(await runCli(['policy', 'suggest', '--policy', policy, '--store', store, '--yes'])).toMatchObject({
    status: 0,
  });
  const { list_rooms, send_note, ...others } = parse(readFileSync(policy, 'utf8')).tools;
  expect([list_rooms, send_note.risk, others]).toEqual([{ effect: 'read' }, 'medium', {}]);
});
