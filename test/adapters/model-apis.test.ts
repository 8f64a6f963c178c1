import { VERSION } from 'openai/version';
import { expect, test, vi } from 'vitest';
import { testGate } from '../support/gate.js';
import { keepsTheContract, startApp } from './contract.js';
import { chat, drivers, messages, responses } from './drivers/model-apis.js';
import { IS_LATEST } from './script.js';

keepsTheContract(drivers);

const SECRET = `ghp_${'aB3dE6gH9'.repeat(4)}`;
const HELLO = [{ role: 'user', content: 'Hello' }];

async function setUp(api, result, tools = [api.tool('look', { type: 'object' })]) {
  const session = await (await testGate()).session();
  const run = vi.fn(() => result);
  const guarded = await api.guard(session, { tools, run }, { labels: { look: { effect: 'read' } } });
  const reply = api.reply({ id: 'reply', calls: [{ id: 'call', tool: 'look', args: {} }] });
  return { run, reply, answer: (given = reply) => guarded.answer(api.request(HELLO), given) };
}

test('the tests run on the intended major version', () => {
  expect(Number.parseInt(VERSION, 10)).toBe(IS_LATEST ? 7 : 6);
});

test('no call of a reply runs while one of them waits', async () => {
  const app = await startApp(drivers.Responses, [
    [
      ['weather', { city: 'Oslo' }],
      ['refund', { amount: 1 }],
    ],
  ]);
  await app.send('Go');
  expect(app.runs('weather')).toEqual([]);
});

test('arguments that are not JSON are refused in words', async () => {
  const { run, reply, answer } = await setUp(chat);
  reply.choices[0].message.tool_calls[0].function.arguments = '{"city": ';
  expect((await answer()).results).toMatchObject([
    { role: 'tool', content: expect.stringContaining('not valid JSON') },
  ]);
  expect(run).not.toHaveBeenCalled();
});

test('a custom tool gets its text as `input`', async () => {
  const { run, reply, answer } = await setUp(responses, 'ok', [{ type: 'custom', name: 'look' }]);
  const output = [{ type: 'custom_tool_call', call_id: 'call', name: 'look', input: 'SELECT 1' }];
  expect((await answer({ ...reply, output })).results).toMatchObject([
    { type: 'custom_tool_call_output', call_id: 'call' },
  ]);
  expect(run).toHaveBeenCalledWith('look', { input: 'SELECT 1' }, expect.anything());
});

test('Anthropic gets one user message, with `is_error` on a refusal and images beside screened text', async () => {
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } };
  const { reply, answer } = await setUp(messages, [{ type: 'text', text: SECRET }, image]);
  reply.content.push({ type: 'tool_use', id: 'other', name: 'unknown', input: {} });
  const { results } = await answer();
  expect(results).toMatchObject([
    { role: 'user', content: [{ content: [{ type: 'text' }, image] }, { is_error: true }] },
  ]);
  expect(JSON.stringify(results)).not.toContain(SECRET);
});

test.each([
  [[{ type: 'file', name: 'a.txt', url: 'https://example.com/a.txt', note: SECRET }]],
  [[{ type: 'text', text: 'a', note: SECRET }]],
])('data that only looks like content blocks is screened whole: %#', async (data) => {
  const [{ content }] = (await (await setUp(messages, data)).answer()).results[0].content;
  expect(content).toContain('"note"');
  expect(content).not.toContain(SECRET);
});

test('JSON text keeps its long numbers', async () => {
  const { results } = await (await setUp(chat, '{ "id": 12345678901234567890 }')).answer();
  expect(results[0].content).toContain('{ "id": 12345678901234567890 }');
});

test.each([
  [responses, { type: 'web_search' }],
  [messages, { type: 'web_search_20250305', name: 'web_search' }],
])("a provider's own tool must be named: %#", async (api, tool) => {
  await expect(setUp(api, '', [tool])).rejects.toThrow("unguarded: ['web_search']");
});

test.each([chat, messages])('misuse is named: %#', async (api) => {
  const session = await (await testGate()).session();
  await expect(api.guard(session, { tools: [api.tool('a', {})] })).rejects.toThrow('run(name, args)');
  await expect((await setUp(api)).answer({ role: 'assistant' })).rejects.toThrow('the whole reply');
  expect(await (await api.guard(session)).prepare(api.request(HELLO))).toHaveProperty('tools', undefined);
});

test.each([
  [messages, (reply) => Object.assign(reply, { stop_reason: 'refusal' })],
  [messages, (reply) => Object.assign(reply, { stop_reason: null })],
  [chat, ({ choices }) => Object.assign(choices[0], { finish_reason: 'content_filter' })],
  [chat, ({ choices }) => Object.assign(choices[0].message, { refusal: 'No.' })],
  [responses, ({ output }) => Object.assign(output[0], { status: 'incomplete' })],
])('a refused or unfinished reply runs nothing, and the model is told: %#', async (api, spoil) => {
  const { run, reply, answer } = await setUp(api);
  spoil(reply);
  expect(JSON.stringify((await answer()).results)).toContain('cut off or refused');
  expect(run).not.toHaveBeenCalled();
});

test("the members of an `unguarded` toolset are left to the application, even under another tool's name", async () => {
  const run = vi.fn();
  const tools = [{ type: 'browser_toolset_20260801' }, messages.tool('find', {})];
  const options = { unguarded: ['browser_toolset_20260801'], labels: { find: { effect: 'read' } } };
  const guarded = await messages.guard(await (await testGate()).session(), { tools, run }, options);
  const answer = (toolset_name) =>
    guarded.answer(messages.request(HELLO), {
      content: [{ type: 'tool_use', id: 'call', name: 'find', input: {}, toolset_name }],
    });
  expect(await answer('browser')).toEqual({ results: [], pending: [] });
  expect(JSON.stringify(await answer('computer'))).toContain('there is no tool `computer_toolset`');
  expect(run).not.toHaveBeenCalled();
});
