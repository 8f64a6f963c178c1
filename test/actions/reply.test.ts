import { describe, expect, test } from 'vitest';
import { loopback } from './loopback.js';
import { ACTION_ID, action, errorOf } from './support.js';

const good = { actionId: ACTION_ID, tenant: 'acme', user: 'alice', state: 'done', lines: [] };
const result = {
  type: 'object',
  required: ['state'],
  properties: {
    state: { enum: ['done', 'queued'] },
    note: { type: 'string', maxLength: 5 },
    lines: { type: 'array', maxItems: 1 },
    totals: { additionalProperties: { type: 'integer' } },
  },
};
const checked = (url, effect, more = {}) =>
  action({ effect, result, http: { url, echo: 'actionId', tenantField: 'tenant', subjectField: 'user', ...more } });
const status =
  (code, headers = {}) =>
  (_, response) =>
    response.writeHead(code, headers).end(JSON.stringify({ ...good, why: 'closed', trace: 'PRIVATE' }));

describe.each([
  ['silence', () => {}, 'timed out', { timeout: 0.3 }],
  ['a body that stalls', (_, response) => void response.write('{'), 'timed out', { timeout: 0.3 }],
  ['a dropped connection', (_, response) => response.destroy(), 'ECONNRESET'],
  ['half a body', (_, response) => void response.write('{"PRIVATE', () => response.destroy()), 'ECONNRESET'],
  ['what is not HTTP', (_, response) => void response.socket.end('PRIVATE\r\n\r\n'), 'HPE_'],
  ['a switch of protocols', status(101, { connection: 'upgrade', upgrade: 'x' }), 'status 101'],
  ['a 500', status(500), 'status 500'],
  ['a 408', status(408), 'status 408'],
  ['a 409', status(409), 'status 409'],
  ['a redirect', status(307, { location: '/elsewhere' }), 'not followed'],
  ['an empty reply', (_, response) => response.end(), 'is empty'],
  ['a 204', status(204), 'is empty'],
  ['broken JSON', (_, response) => response.end('<p>PRIVATE'), 'is not JSON'],
  ['too large a reply', () => ({ ...good, more: 'x'.repeat(1000) }), 'larger than 500', { maxBytes: 500 }],
  ['null', () => null, 'action id'],
  ['another action id', () => ({ ...good, actionId: 'PRIVATE' }), 'action id'],
  ['another tenant', () => ({ ...good, tenant: 'PRIVATE' }), 'tenant'],
  ['no subject', () => ({ ...good, user: undefined }), 'subject'],
  ['a missing field', () => ({ ...good, state: undefined }), '`state`'],
  ['a value outside an enum', () => ({ ...good, state: 'PRIVATE' }), '`state`'],
  ['too long a string', () => ({ ...good, note: 'PRIVATE' }), '`note`'],
  ['too many items', () => ({ ...good, lines: [1, 2] }), '`lines`'],
  ['a misfit under an undeclared key', () => ({ ...good, totals: { PRIVATE: 'x' } }), '`totals.*`'],
])('%s', (_, respond, cause, http = {}) => {
  test.each([
    ['write', 'UncertainError', {}],
    ['read', 'Error', { retries: 0 }],
  ])('makes a %s throw %s', async (effect, name, retries) => {
    const server = await loopback(respond);
    const error = await errorOf(checked(server.url, effect, { ...http, ...retries }).run());
    expect(error).toMatchObject({ name, message: expect.stringContaining(cause) });
    expect(error.message).not.toMatch(/PRIVATE|127\.0\.0\.1|eyJ/);
    expect(server.requests).toHaveLength(1);
  });
});

test('a good reply passes, also with a byte order mark', async () => {
  const server = await loopback((_, response) => response.end(`\ufeff${JSON.stringify(good)}`));
  expect(await checked(server.url, 'write').run()).toEqual(good);
});

test('a 204 passes where nothing is expected of the reply', async () => {
  const server = await loopback(status(204));
  expect(await action({ http: { url: server.url, method: 'DELETE' } }).run()).toEqual({});
});

test('a 204 fits a `result` that requires no field, and no other', async () => {
  const { url } = await loopback(status(204));
  expect(await action({ result: { properties: {} }, http: { url } }).run()).toEqual({});
  const strict = action({ result: { properties: { state: {} }, required: ['state'] }, http: { url } });
  expect(await errorOf(strict.run())).toMatchObject({ name: 'UncertainError' });
});

test.each(['integer', 'string'])('a 64-bit id declared as %s keeps its digits', async (type) => {
  const server = await loopback((_, response) =>
    response.end('{"id":1234567890123456789,"text":"\\" 1234567890123456789","n":12,"x":0.12345678901234567}'),
  );
  const tool = action({ result: { properties: { id: { type } } }, http: { url: server.url } });
  expect(await tool.run()).toEqual({
    id: '1234567890123456789',
    text: '" 1234567890123456789',
    n: 12,
    x: expect.closeTo(0.123, 2),
  });
});

test("every item of a list must be the tenant's", async () => {
  const replies = [[], [{ tenant: 'acme' }], [{ tenant: 'acme' }, { tenant: 'globex' }]];
  const server = await loopback((_request, _response, count) => ({ items: replies[count - 1] }));
  const tool = action({ effect: 'read', http: { url: server.url, tenantField: 'items.*.tenant' } });
  expect(await tool.run()).toEqual({ items: [] });
  expect(await tool.run()).toEqual({ items: replies[1] });
  await expect(tool.run()).rejects.toThrow('tenant');
  await expect(tool.run()).rejects.toThrow('tenant');
});

describe('a write has simply failed', () => {
  test.each([[400], [403], [422], [429], [409, { unclearStatuses: [] }]])('after a %i', async (code, http = {}) => {
    const server = await loopback(status(code));
    const error = await errorOf(checked(server.url, 'write', { errorField: 'why', ...http }).run());
    expect(String(error)).toBe(`Error: the back end refused the request with status ${code}: closed`);
    expect(server.requests).toHaveLength(1);
  });

  test('when the back end has gone since the last write', async () => {
    const server = await loopback(() => good);
    const tool = checked(server.url, 'write');
    await tool.run();
    await tool.run();
    expect(server.requests[0].port).not.toBe(server.requests[1].port);
    await server.close();
    expect(String(await errorOf(tool.run()))).toMatch(/^Error: .*ECONNREFUSED.*nothing was sent/);
  });

  test('when the TLS handshake fails', async () => {
    const server = await loopback(() => good);
    const error = await errorOf(checked(server.url.replace('http', 'https'), 'write').run());
    expect(String(error)).toMatch(/^Error: .*nothing was sent/);
  });

  test('when it is cancelled before it is sent, but not after', async () => {
    const caller = new AbortController();
    const server = await loopback(() => caller.abort());
    const tool = checked(server.url, 'write', { token: false });
    expect(await errorOf(tool.run({}, { signal: caller.signal }))).toMatchObject({ name: 'UncertainError' });
    expect(await errorOf(tool.run({}, { signal: caller.signal }))).toMatchObject({ name: 'Error' });
    expect(server.requests).toHaveLength(1);
  });
});

describe('a read', () => {
  test('is retried when its kept connection turns out to be dead', async () => {
    const server = await loopback((_, response, count) => (count === 2 ? response.destroy() : good));
    const tool = checked(server.url, 'read');
    await tool.run();
    expect(await tool.run()).toEqual(good);
    expect(server.requests[1].port).toBe(server.requests[0].port);
  });

  test.each([
    [503, {}, 3],
    [503, { 'retry-after': '3600' }, 1],
    [404, {}, 1],
  ])('that gets %i %j is tried %i times', async (code, headers, attempts) => {
    const server = await loopback(status(code, headers));
    await expect(checked(server.url, 'read').run()).rejects.toThrow(`status ${code}`);
    expect(server.requests).toHaveLength(attempts);
  });
});

test.each([
  ['a done state', () => good, 'done'],
  ['a final refusal', () => ({ ...good, state: 'void' }), 'not_done'],
  ['a state in between', () => ({ ...good, state: 'queued' }), 'unknown'],
  ['no state', () => ({ actionId: ACTION_ID }), 'unknown'],
  ["another action's state", () => ({ actionId: 'other', state: 'void' }), 'unknown'],
  ['a 404', (_, response) => response.writeHead(404).end(JSON.stringify({ ...good, state: 'void' })), 'unknown'],
  ['a dropped connection', (_, response) => response.destroy(), 'unknown'],
])('a look-up that gets %s', async (_, respond, settlement) => {
  const server = await loopback(respond);
  const lookUp = { url: `${server.url}/actions/{$actionId}`, field: 'state', done: ['done'], notDone: ['void'] };
  expect(await checked(server.url, 'write', { lookUp, retries: 0 }).lookUp()).toBe(settlement);
  expect(server.requests).toMatchObject([{ method: 'GET', url: `/actions/${ACTION_ID}` }]);
  expect(server.requests[0].headers).not.toHaveProperty('idempotency-key');
});
