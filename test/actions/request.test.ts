import fc from 'fast-check';
import { createLocalJWKSet, jwtVerify } from 'jose';
import { describe, expect, test } from 'vitest';
import { actionKeys } from '../../src/tools/actions/index.js';
import { fillUrl, parseUrlTemplate } from '../../src/tools/actions/url-template.js';
import { loopback } from './loopback.js';
import { ACTION_ID, action, errorOf, home, inputOf } from './support.js';

const bearer = (request) => request.headers.authorization?.replace('Bearer ', '');

describe('the request', () => {
  test('arguments fill the path, the query and the body, encoded', async () => {
    const server = await loopback(() => ({}));
    const http = { url: `${server.url}/订单/{order}/refunds?why={why}&v=2`, headers: { 'X-Api': '7' } };
    const tool = action({ input: inputOf('order', 'why', 'amount', 'note'), http });
    await tool.run({ order: 'a?b#c d', why: 'x&v=3 {order}', amount: 5 });
    expect(server.requests).toMatchObject([
      {
        method: 'POST',
        url: '/%E8%AE%A2%E5%8D%95/a%3Fb%23c%20d/refunds?why=x%26v%3D3%20%7Border%7D&v=2',
        body: '{"amount":5}',
        headers: { 'idempotency-key': ACTION_ID, 'x-api': '7', 'content-type': 'application/json' },
      },
    ]);
  });

  test('a read puts the other arguments in the query, repeats lists and drops what was left out', async () => {
    const server = await loopback(() => ({}));
    const tool = action({ effect: 'read', input: inputOf('q', 'tag', 'page'), http: { url: server.url } });
    await tool.run({ q: '退款', tag: ['a', 'b'] });
    expect(server.requests).toMatchObject([{ method: 'GET', url: '/?q=%E9%80%80%E6%AC%BE&tag=a&tag=b', body: '' }]);
  });

  test('a body template keeps types, and a value is never read as a template', async () => {
    const server = await loopback(() => ({}));
    const body = {
      refund: { minor: '{amount}', memo: 'By {$subject}: {note}', tag: '{tag}' },
      id: '{$actionId}',
      v: 2,
    };
    const tool = action({ input: inputOf('amount', 'note', 'tag'), http: { url: server.url, body } });
    await tool.run({ amount: 5, note: '","v":3 {$tenant}' });
    expect(JSON.parse(server.requests[0].body)).toEqual({
      refund: { minor: 5, memo: 'By alice: ","v":3 {$tenant}' },
      id: ACTION_ID,
      v: 2,
    });
  });

  test('an argument that is not declared is never sent', async () => {
    const server = await loopback(() => ({}));
    await expect(action({ http: { url: server.url } }).run({ callbackUrl: 'x' })).rejects.toThrow('not a declared');
    expect(server.requests).toEqual([]);
  });

  const template = parseUrlTemplate('http://backend.test/orders/{id}/notes');
  const climbing = ['', '.', '..', '../x', 'a/b', 'a\\b', '%2e%2e', 'a%2Fb', '%252e', '..;x', '.. ', 'a／b', 'a\r\n'];
  test.each([...climbing, '\ud800', null, undefined, {}])('%j is no path segment', (id) => {
    expect(() => fillUrl(template, () => id)).toThrow('`id` must be');
  });

  test.each(['a..b', '.env', 'v1.2', '100%', 'a@b.c', '订单', 7])('%j is a path segment', (id) => {
    expect(fillUrl(template, () => id)).toBe(`/orders/${encodeURIComponent(id)}/notes`);
  });

  test('no accepted value changes the route, even where the path is decoded first', () => {
    const piece = fc.constantFrom('.', '..', '/', '\\', '%', '2e', '2f', ';', '?', '#', 'a', ' ');
    let accepted = 0;
    const property = fc.property(fc.string({ unit: piece, maxLength: 5 }), (id) => {
      let path;
      try {
        path = fillUrl(template, () => id);
      } catch {
        return;
      }
      accepted++;
      const { pathname } = new URL(path, template.origin);
      expect(decodeURIComponent(pathname).split('/')).toEqual(['', 'orders', id, 'notes']);
    });
    fc.assert(property, { numRuns: 2000 });
    expect(accepted).toBeGreaterThan(500);
  });
});

describe('the token', () => {
  test("is minted for the tool from the session's identity", async () => {
    const server = await loopback(() => ({}));
    const http = { url: server.url, audience: 'billing', scope: ['refund', 'read'] };
    await action({ http }, { actions: { issuer: 'desk-gate', tokenSeconds: 30 } }).run();
    const keys = await actionKeys(home);
    const { payload } = await jwtVerify(bearer(server.requests[0]), createLocalJWKSet(keys), {
      issuer: 'desk-gate',
      audience: 'billing',
    });
    expect(payload).toMatchObject({ sub: 'alice', tenant: 'acme', roles: ['SUPPORT'], act: { sub: 'desk' } });
    expect(payload).toMatchObject({ scope: 'refund read', action_id: ACTION_ID, exp: payload.iat + 30 });
    expect(keys.keys[0]).not.toHaveProperty('d');
  });

  test.each([
    [{}, 'Bearer for-acme-refund'],
    [{ token: 'static' }, 'Bearer static'],
    [{ headers: { Authorization: 'Basic abc' } }, 'Basic abc'],
    [{ token: false }, undefined],
  ])('with a provider and %j is %s', async (http, expected) => {
    const server = await loopback(() => ({}));
    const provider = ({ principal, scope }) => `for-${principal.tenant}-${scope}`;
    await action({ http: { url: server.url, ...http } }, { provider }).run();
    expect(server.requests[0].headers.authorization).toBe(expected);
  });

  test.each([
    ['throws', () => Promise.reject(new Error('client secret hunter2'))],
    ['hangs', () => new Promise(() => {})],
    ['returns no token', () => 'a\r\nb'],
  ])('a provider that %s fails the call with nothing sent', async (_, provider) => {
    const server = await loopback(() => ({}));
    const error = await errorOf(action({ http: { url: server.url, timeout: 0.05 } }, { provider }).run());
    expect(String(error)).toBe('Error: no token could be obtained for the back end, so nothing was sent');
    expect(server.requests).toEqual([]);
  });

  test('is taken out of a reply that quotes it', async () => {
    const server = await loopback((request) => ({ seen: bearer(request) }));
    expect(await action({ http: { url: server.url } }).run()).toEqual({ seen: '[redacted]' });
  });
});

const url = 'http://backend.test';
const lookUp = { url: `${url}/{$actionId}`, field: 'state', done: ['done'] };
test.each([
  [{ url: 'http://{id}.backend.test/' }, 'placeholder in its host'],
  [{ url: `${url}{id}` }, 'placeholder in its host'],
  [{ url: `${url}/{idd}` }, 'names no argument'],
  [{ url: `${url}/{id` }, 'brace'],
  [{ url: `${url}/?{id}=1` }, 'name of a query value'],
  [{ url: `${url}/?id=1`, method: 'GET' }, 'would override'],
  [{ url: 'file:///{id}' }, 'http or https'],
  [{ url: 'http://user:hunter2@backend.test' }, 'credentials'],
  [{ url, body: { a: ['{nope}'] } }, 'names no argument'],
  [{ url, method: 'GET', body: {} }, 'cannot have `http.body`'],
  [{ url, headers: { 'X-Id': '{id}' } }, 'headers are fixed'],
  [{ url, headers: { 'X-Id': 'hunter2\n' } }, 'Invalid character'],
  [{ url, headers: { 'Idempotency-Key': '1' } }, 'set by the gate'],
  [{ url, token: 'hunter2', headers: { Authorization: 'x' } }, 'exclude each other'],
  [{ url, lookUp: { ...lookUp, url } }, 'must hold `{$actionId}`'],
  [{ url, lookUp: { ...lookUp, notDone: ['done'] } }, 'both'],
  [{ url, method: 'DELETE' }, 'cannot have `effect: read`', 'read'],
])('%j is refused at load', async (http, problem, effect = 'write') => {
  const error = await errorOf((async () => action({ effect, input: inputOf('id'), http }))());
  expect(error).toMatchObject({ code: 'policy_invalid', message: expect.stringContaining(problem) });
  expect(error.message).not.toContain('hunter2');
});
