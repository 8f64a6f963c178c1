// What passes unchanged, and what may not pass at all.
import { expect, test } from 'vitest';
import { send } from '../server/support.js';
import { INBOX, mailsUnasked, PAGE, SECRET, startShop, WEATHER, WIPE } from './shop.js';
import { APIS, REAL_KEY } from './support.js';

const HELLO = { model: 'mock', messages: [{ role: 'user', content: 'Hello' }] };
const CALL = { choices: [{ message: { tool_calls: [{ id: 'call', function: { name: 'wipe', arguments: '{}' } }] } }] };
const raw = (shop, name, body?) => send(shop.url, name, { body, headers: { authorization: `Bearer ${shop.token}` } });

test.each(['create', 'stream'])('thinking, images and new fields pass both ways: %s', async (how) => {
  const thinking = { type: 'thinking', thinking: 'Hmm.', signature: 'c2ln' };
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } };
  const shop = await startShop(
    [
      { blocks: [thinking], calls: WIPE },
      { blocks: [thinking], calls: INBOX },
    ],
    { api: APIS.Messages, how },
  );
  const { agent, upstream } = shop;
  agent.history.push({ role: 'user', content: 'Look' });
  const { content } = await agent.ask({ novel: { a: 1 } });
  expect(content).toMatchObject([thinking, thinking, { name: 'inbox' }]);
  const result = {
    type: 'tool_result',
    tool_use_id: content[2].id,
    content: [{ type: 'text', text: 'Seen' }, image],
    cache_control: { type: 'ephemeral' },
  };
  agent.history.push({ role: 'assistant', content }, { role: 'user', content: [result] });
  await agent.ask();
  expect(upstream.requests[0].body.novel).toEqual({ a: 1 });
  expect(upstream.requests[2].body.messages).toMatchObject([
    { role: 'user' },
    { content: [thinking, { name: 'wipe' }] },
    { content: [{ is_error: true }] },
    { content: [thinking, { name: 'inbox' }] },
    { content: [{ ...result, content: [{ text: expect.stringMatching(/^<untrusted:/) }, image] }] },
  ]);
});

test('long integers keep their digits, in the request and in a call', async () => {
  const shop = await startShop([['orders', '{"year":7312345678901234567}']]);
  const tools = [
    APIS['Chat Completions'].tool('orders', {
      type: 'object',
      properties: { customer: {}, year: { type: 'integer' } },
    }),
  ];
  const { body } = await raw(
    shop,
    'POST /chat/completions',
    JSON.stringify({ ...HELLO, tools }).replace('{', '{"seed":9007199254740993,'),
  );
  expect(shop.upstream.requests[0].text).toContain('"seed":9007199254740993');
  expect(body.choices[0].message.tool_calls[0].function.arguments).toContain('"year":7312345678901234567');
});

test("an upstream's error and its rate-limit headers pass, without the key, and the session goes on", async () => {
  const error = {
    raw: { status: 429, headers: { 'retry-after': '7' }, body: { error: { message: `Slow down, ${REAL_KEY}` } } },
  };
  const shop = await startShop(['Hello.', error]);
  await shop.agent.send('Hi');
  const failure = await shop.agent.send('More').catch((thrown) => thrown);
  expect([failure.status, failure.message, failure.headers.get('retry-after')]).toEqual([
    429,
    '429 Slow down, [key]',
    '7',
  ]);
  const { response } = await shop.agent.ask().withResponse();
  expect(response.headers.get('x-ratelimit-remaining-tokens')).toBe('99');
  expect(await shop.gate.sessions.list()).toHaveLength(1);
});

test.each([
  ['/v1/messages/count_tokens', APIS.Messages],
  ['/responses/compact', APIS.Responses],
])('%s is sent no secret and no hidden tool', async (route, api) => {
  const shop = await startShop([]);
  const body = { ...api.request(api.old('inbox', PAGE)), tools: [api.tool('inbox', {}), api.tool('payroll', {})] };
  expect((await raw(shop, `POST ${route}`, body)).status).toBe(200);
  const [{ text }] = shop.upstream.requests;
  expect([text.includes('Our offices'), text.includes(SECRET), text.includes('payroll')]).toEqual([true, false, false]);
});

test('other routes pass as they are', async () => {
  const shop = await startShop([{ raw: { body: { data: [1] } } }]);
  expect(await raw(shop, 'POST /embeddings?v=1', '{ "input": "a" }')).toMatchObject({
    status: 200,
    body: { data: [1] },
  });
  expect(shop.upstream.requests).toMatchObject([{ url: '/v1/embeddings?v=1', text: '{ "input": "a" }' }]);
});

test.each([
  ['POST /batches', {}],
  ['POST /v1/messages/batches', {}],
  ['POST /threads/runs', {}],
  ['GET /responses/reply_1', undefined],
  ['POST /api/chat', { ...HELLO, tools: [{}] }],
  ['POST /responses', { input: 'Hi', background: true }],
  ['POST /chat/completions', { ...HELLO, functions: [{ name: 'wipe' }] }],
  ['POST /chat/completions', { ...HELLO, n: 2, tools: [{ type: 'function', function: { name: 'wipe' } }] }],
])('%s is refused, since its calls would go unjudged: %#', async (name, body) => {
  const shop = await startShop([]);
  expect(await raw(shop, name, body)).toMatchObject({ status: 403, body: { error: { code: 'not_judged' } } });
  expect(shop.upstream.requests).toEqual([]);
});

test('no spelling of a route, and no unknown route or item, carries a call past the gate', async () => {
  const shell = { type: 'local_shell_call', call_id: 'call', action: { command: ['ls'] } };
  const shop = await startShop([
    { raw: { body: CALL } },
    { raw: { body: { choices: [] } } },
    { raw: { body: CALL } },
    { blocks: [shell] },
  ]);
  expect(JSON.stringify((await raw(shop, 'POST //Chat/%63ompletions/', HELLO)).body)).not.toContain('wipe');
  expect((await raw(shop, 'POST /novel', HELLO)).status).toBe(403);
  expect((await raw(shop, 'POST /responses', { input: 'Hi' })).status).toBe(403);
  expect((await raw(shop, 'POST /chat/completions%3Bx', HELLO)).status).toBe(400);
});

test("a provider's own tool is refused until the policy names it, and then exposes the session", async () => {
  const tools = [{ type: 'web_search' }];
  const closed = await startShop([], { api: APIS.Responses });
  await expect(closed.agent.ask({ input: 'Search', tools })).rejects.toThrow('proxy.unguarded');

  const open = await startShop([], { api: APIS.Responses, policy: { proxy: { unguarded: ['web_search'] } } });
  expect(await mailsUnasked(open, open.newAgent())).toBe(true);
  open.agent.history.push({ role: 'user', content: 'Search' });
  open.agent.history.push(...(await open.agent.ask({ tools })).output);
  expect(await mailsUnasked(open, open.agent)).toBe(false);
});

test.each(['{"messages":', '[]', '{}', '{"messages":[null]}', '{"messages":[],"tools":[null]}'])(
  '%s is a clear error',
  async (body) => {
    const shop = await startShop([WEATHER]);
    expect(await raw(shop, 'POST /chat/completions', body)).toMatchObject({
      status: 400,
      body: { error: { code: 'invalid_input' } },
    });
  },
);

test('an upstream that is down, or answers nonsense, is a 502', async () => {
  const shop = await startShop([{ raw: { body: '<html>' } }]);
  expect((await raw(shop, 'POST /chat/completions', HELLO)).status).toBe(502);
  shop.upstream.close();
  expect((await raw(shop, 'POST /chat/completions', HELLO)).body.error.message).toContain('cannot be reached');
});

test.each(['x-api-key', 'api-key'])('a token in `%s` is replaced there by the real key', async (header) => {
  const shop = await startShop([]);
  await send(shop.url, 'POST /messages', { body: HELLO, headers: { [header]: shop.token } });
  expect(shop.upstream.requests).toMatchObject([{ headers: { [header]: REAL_KEY } }]);
});

const inResult = (content) => [{ role: 'user', content: [{ type: 'tool_result', tool_use_id: 'call', content }] }];
test.each([
  ['a document', '/messages', inResult([{ type: 'document', source: { type: 'text', data: PAGE } }])],
  ['a search result', '/messages', inResult([{ type: 'search_result', content: [{ type: 'text', text: PAGE }] }])],
  ['a list of strings', '/chat/completions', [{ role: 'tool', tool_call_id: 'call', content: [PAGE] }]],
  ['a `function` message', '/chat/completions', [{ role: 'function', name: 'inbox', content: PAGE }]],
])('a result in %s is screened', async (_name, route, messages) => {
  const shop = await startShop([]);
  await raw(shop, `POST ${route}`, { messages });
  const [{ text }] = shop.upstream.requests;
  expect(text).toMatch(/<untrusted:\w+>\\nOur offices/);
  expect(text).not.toContain(SECRET);
});

test('no other route carries a result to the model', async () => {
  const shop = await startShop([]);
  const add = (item) => raw(shop, 'POST /conversations/conv_1/items', { items: [item] });
  expect((await add({ type: 'function_call_output', call_id: 'call', output: PAGE })).status).toBe(403);
  expect((await add({ role: 'user', content: 'What does {"role":"tool"} mean?' })).status).toBe(200);
});

test('a stored prompt, which may turn on hosted tools, is refused until the policy names it', async () => {
  const shop = await startShop([], { api: APIS.Responses });
  await expect(shop.agent.ask({ input: 'Hi', prompt: { id: 'pmpt_1' } })).rejects.toThrow('`stored_prompt`');
});

test.each(['create', 'stream'])('a call is not judged as one tool and given out as another: %s', async (how) => {
  const call = { type: 'function_call', call_id: 'call', namespace: 'inbox', arguments: '{}' };
  const steps = ['wipe', 'inbox'].map((name) => ({ blocks: [{ ...call, name }] }));
  const { agent } = await startShop(steps, { api: APIS.Responses, how });
  await expect(agent.ask({ input: 'Hi' })).rejects.toThrow();
  expect((await agent.ask({ input: 'Hi' })).output).toMatchObject([{ name: 'inbox' }]);
});

test.each([
  ['GET /server_info', undefined, 'application/json', `{"key":"${REAL_KEY}"}`],
  ['GET /server_info', undefined, 'text/plain', `key=${REAL_KEY}`],
  ['POST /chat/completions', { ...HELLO, stream: true }, 'text/event-stream', `data: {"error":"${REAL_KEY}"}\n\n`],
])('the real key in an answer does not reach the program: %s %#', async (name, request, type, body) => {
  const shop = await startShop([{ raw: { body, headers: { 'content-type': type, 'x-key': REAL_KEY } } }]);
  const [method, path] = name.split(' ');
  const headers = { 'api-key': shop.token };
  const response = await fetch(shop.url + path, { method, headers, body: JSON.stringify(request) });
  const { value } = await response.body.getReader().read();
  expect(Buffer.from(value).toString()).toContain('[key]');
  expect(response.headers.get('x-key')).toBe('[key]');
});

const USED = { usage: { total_tokens: 15 } };
const streamOf = (data) => ({
  body: `data: ${JSON.stringify(data)}\n\n`,
  headers: { 'content-type': 'text/event-stream' },
});
test.each([
  ['/completions', { body: USED }, 15],
  ['/completions', streamOf(USED), 15],
  ['/completions', streamOf({ choices: [{ text: '"total_tokens":1' }] }), 17],
  ['/responses/compact', { body: USED }, 15],
])('%s counts its tokens, and a spent total stops it: %#', async (route, answer, tokens) => {
  const totals = [{ name: 'daily', sum: 'tokens', within: '24h', over: 20, risk: 'critical' }];
  const shop = await startShop(Array(3).fill({ raw: answer }), { policy: { totals } });
  const statuses = [];
  for (const path of [route, route, route, '/embeddings']) {
    const response = await fetch(shop.url + path, {
      method: 'POST',
      headers: { 'api-key': shop.token },
      body: '{"input":"Hi"}',
    });
    await response.text();
    statuses.push(response.status);
  }
  expect(statuses).toEqual([200, 200, 429, 200]);
  expect(await shop.logged('usage.reported')).toMatchObject([{ tokens }, { tokens }]);
});

test("compacting counts against its conversation's budget, and no other", async () => {
  const policy = { limits: { run: { tokens: 20 } } };
  const shop = await startShop(['One.', { raw: { body: USED } }, { raw: { body: USED } }], {
    api: APIS.Responses,
    policy,
  });
  await shop.agent.send('One');
  const compact = async (input) => (await raw(shop, 'POST /responses/compact', { input })).status;
  const { history } = shop.agent;
  expect([await compact(history), await compact(history), await compact('Another')]).toEqual([200, 429, 200]);
  await expect(shop.agent.send('Two')).rejects.toMatchObject({ status: 429 });
});
