import { generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { expect, onTestFinished, test, vi } from 'vitest';
import { by, codesOf, testGate } from '../support/gate.js';
import { CLIENT, startProvider } from './provider.js';
import { client, codeOf, cookieOf, follow, send, sessionOf, signedIn, testServer } from './support.js';

const ana = { subject: 'ana', roles: ['approver'] };
const statusOf = async (caller) => (await caller('GET /v1/me')).status;

function later(ms) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
}

test('no token both makes calls and approves', async () => {
  const { as } = await testServer();
  await expect(as(['agent', 'approver'])).rejects.toThrow('issue two tokens');
  await expect(as('approver', { agent: 'bot' })).rejects.toThrow('issue two tokens');
  await expect(as('FINANCE')).rejects.toThrow('needs the role');
});

test('a token ends when it expires or is revoked, and its stream with it', async () => {
  const { as, gate } = await testServer();
  const [brief, revoked, kept] = await Promise.all([as('agent', { seconds: 600 }), as('auditor'), as('approver')]);
  expect(await Promise.all([brief, revoked, kept].map(statusOf))).toEqual([200, 200, 200]);
  const stream = await follow(revoked);
  await gate.credentials.revoke(revoked.id, by);
  await kept('POST /v1/halts');
  await stream.ended;
  expect(stream.events).toEqual([]);
  later(601_000);
  expect(await Promise.all([brief, revoked, kept].map(statusOf))).toEqual([401, 401, 200]);
});

test('a token that was edited, or is of another store, is refused', async () => {
  const [here, there] = [await testServer(), await testServer()];
  const { token } = await here.as('agent');
  const [header, payload, signature] = token.split('.');
  const raised = Buffer.from(Buffer.from(payload, 'base64url').toString().replaceAll('"agent"', '"approver"'));
  expect(await statusOf(client(here.url, `${header}.${raised.toString('base64url')}.${signature}`))).toBe(401);
  expect((await client(there.url, token)('GET /v1/me')).body.detail).toContain('another store');
});

test("a session is its subject's and agent's alone", async () => {
  const { as } = await testServer();
  const owner = await as('agent', { agent: 'mailer' });
  const path = await sessionOf(owner, { id: 'mine' });
  for (const other of [{ agent: 'mailer', subject: 'other' }, { agent: 'coder' }, {}]) {
    const stranger = await as('agent', other);
    expect((await stranger(`POST ${path}/turns`, { text: 'x' })).body.code).toBe('session_forbidden');
    expect((await stranger('POST /v1/sessions', { id: 'mine', context: {} })).status).toBe(403);
  }
  expect((await (await as('agent', { agent: 'mailer' }))(`POST ${path}/turns`, { text: 'x' })).status).toBe(204);
});

test("new sessions and bound tokens share their token's rate, and bound tokens end with it", async () => {
  const { as, url, gate } = await testServer({ policy: { limits: { rate: { total: 2 } } } });
  const host = await as('agent');
  const [first, second, third] = [await sessionOf(host), await sessionOf(host), await sessionOf(host)];
  const bound = client(url, (await host(`POST ${first}/tokens`)).body.token);
  const look = async (caller, path) => (await caller(`POST ${path}/calls`, { tool: 'look' })).body;
  expect((await look(bound, second)).code).toBe('forbidden');
  expect([(await look(bound, first)).status, (await look(host, second)).status]).toEqual(['ok', 'ok']);
  expect(codesOf(await look(host, third))).toContain('rate_limited');
  expect((await look(await as('agent'), third)).status).toBe('ok');
  await gate.credentials.revoke(host.id, by);
  expect(await statusOf(bound)).toBe(401);
});

test('failed sign-ins are recorded, then throttled, and hold up no good token', async () => {
  const { as, url, gate } = await testServer();
  const statuses = [];
  for (let count = 0; count < 12; count++) statuses.push(await statusOf(client(url, `guess-${count}`)));
  expect(statuses).toEqual([...Array(10).fill(401), 429, 429]);
  const link = await send(url, 'POST /auth/link', { body: { code: 'guess' } });
  expect([link.status, link.headers['retry-after']]).toEqual([429, '60']);
  expect(await statusOf(await as('agent'))).toBe(200);
  const failed = await gate.audit.query({ event: 'signin.failed' });
  expect([failed.length, (await gate.audit.query({ event: 'signin.throttled' })).length]).toEqual([10, 1]);
  expect(JSON.stringify(failed)).not.toContain('guess');
  later(61_000);
  expect(await statusOf(client(url, 'guess'))).toBe(401);
});

test('a link works once, for a while, and only as a link', async () => {
  const { server, url } = await testServer();
  const [code, stale] = [codeOf(await server.signInLink(ana)), codeOf(await server.signInLink(ana))];
  const spend = (each) => send(url, 'POST /auth/link', { body: { code: each } });
  const answers = await Promise.all([spend(code), spend(code), spend(code)]);
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 401, 401]);
  const signIn = answers.find(({ status }) => status === 200);
  expect(signIn.headers['set-cookie'][0]).toMatch(/HttpOnly; SameSite=Strict/);
  const [name, secret] = cookieOf(signIn).split('=');
  expect(await statusOf(client(url, { cookie: `${name}=${stale}` }))).toBe(401);
  expect((await spend(secret)).status).toBe(401);
  later(16 * 60_000);
  expect((await spend(stale)).status).toBe(401);
  await expect(server.signInLink({ subject: 'bot', roles: ['agent'] })).rejects.toThrow('the console needs');
});

test('a cookie alone changes nothing, and ends at sign-out', async () => {
  const { server, url } = await testServer();
  const [browser, other] = await Promise.all([0, 1].map(async () => signedIn(url, await server.signInLink(ana))));
  const { cookie, 'x-csrf-token': csrf } = browser.headers;
  expect(JSON.stringify((await browser('GET /v1/me')).body)).not.toContain(csrf);
  for (const headers of [{ cookie }, { ...other.headers, cookie }]) {
    expect((await client(url, headers)('POST /v1/halts')).body.code).toBe('csrf_failed');
  }
  expect((await browser('POST /v1/halts')).status).toBe(204);
  await browser('POST /auth/sign-out');
  expect([await statusOf(browser), await statusOf(other)]).toEqual([401, 200]);
});

async function withProvider({ claims, members, ...settings } = {}) {
  const provider = await startProvider();
  const { issuer, jwks } = provider;
  const server = {
    jwt: { issuer, jwks, audience: 'gate' },
    oidc: { issuer, ...CLIENT, members },
    claims: { subject: 'sub', ...claims },
    ...settings,
  };
  const world = await testServer({ policy: { server } });
  const holding = async (claims, key?) => client(world.url, await provider.sign({ roles: ['agent'], ...claims }, key));
  return { ...world, provider, holding };
}

test("a provider's claims name the caller, and a delegated token never approves", async () => {
  const claims = { tenant: 'https://example.com/org', roles: 'realm.roles' };
  const { holding, gate } = await withProvider({ claims, roles: { approver: 'gate-approver' } });
  const person = { 'https://example.com/org': 'acme', realm: { roles: ['gate-approver'] } };
  const me = async (more) => (await (await holding({ ...person, ...more }))('GET /v1/me')).body;
  expect(await me()).toMatchObject({ subject: 'ana', tenant: 'acme', access: 'approver', operator: false });
  expect((await me({ realm: { roles: ['agent', 'gate-approver'] } })).access).toBe('agent');
  expect((await me({ realm: { roles: ['approver'] } })).code).toBe('no_role');
  expect((await me({ 'https://example.com/org': undefined })).detail).toContain('to name its tenant');

  const delegate = await holding({ ...person, act: { sub: 'mailer', act: { sub: 'planner' } } });
  await sessionOf(delegate);
  expect(await gate.sessions.list()).toMatchObject([{ tenant: 'acme', subject: 'ana', agent: 'mailer' }]);
  expect((await delegate('POST /v1/approvals/any/approve')).status).toBe(403);
});

test.each([
  ['another audience', { aud: 'other' }],
  ['another issuer', { iss: 'https://other.example' }],
  ["the service's own issuer", { iss: 'urn:gatelatch:service', aud: 'urn:gatelatch:service' }],
  ['an expiry in the past', { exp: 1 }],
  ['no expiry', { exp: undefined }],
  ['a start in the future', { nbf: 4e9 }],
  ['no subject', { sub: undefined }],
  ['a malformed actor', { act: 'bot' }],
  ['a malformed tenant', { tenant: ['a', 'b'] }],
])('a token with %s is refused', async (_, claims) => {
  const { holding } = await withProvider();
  expect([await statusOf(await holding(claims)), await statusOf(await holding({}))]).toEqual([401, 200]);
});

test("only the provider's own signature counts", async () => {
  const { holding, provider, url } = await withProvider();
  const claims = { iss: provider.issuer, aud: 'gate', sub: 'ana', roles: ['agent'], exp: 4e9 };
  const shared = await new SignJWT(claims).setProtectedHeader({ alg: 'HS256', kid: 'one' }).sign(new Uint8Array(32));
  expect(await statusOf(await holding({}, (await generateKeyPair('ES256')).privateKey))).toBe(401);
  expect(await statusOf(client(url, shared))).toBe(401);
  expect(await statusOf(client(url, new UnsecuredJWT(claims).encode()))).toBe(401);
});

test('a provider that is down is no failed sign-in', async () => {
  const { holding, provider } = await withProvider();
  const caller = await holding({});
  provider.isDown = true;
  expect((await caller('GET /v1/me')).body).toMatchObject({ status: 503, code: 'provider_unavailable' });
  provider.isDown = false;
  expect(await statusOf(caller)).toBe(200);
});

test('revoking a subject ends all that they hold, but not what they get later', async () => {
  const { holding, as, gate, server, url } = await withProvider();
  const held = [
    await holding({}),
    await as('agent', { subject: 'ana' }),
    await signedIn(url, await server.signInLink(ana)),
  ];
  const namesake = await holding({ tenant: 'acme' });
  expect(await Promise.all(held.map(statusOf))).toEqual([200, 200, 200]);
  await gate.credentials.revokeSubject({ ...ana, tenant: 'default' }, by);
  expect(await Promise.all([...held, namesake].map(statusOf))).toEqual([401, 401, 401, 200]);
  later(2000);
  expect(await statusOf(await holding({}))).toBe(200);
});

async function oidc({ url, provider }, claims, { next = '/approvals/1', key, change = (path) => path, cookie } = {}) {
  const start = await send(url, `GET /auth/oidc/start?next=${next}`);
  const back = change(provider.authorize(start.headers.location, claims, key));
  return (await send(url, `GET ${back}`, { headers: { cookie: cookie ?? cookieOf(start) } })).headers.location;
}

test('OpenID Connect signs a person in, and leads back to their page', async () => {
  const world = await withProvider({ claims: { subject: 'email' } });
  const person = { email: 'ana@example.com', tenant: 'acme', roles: ['agent', 'approver'] };
  const landing = await oidc(world, person);
  expect(landing).toMatch(/^\/#\/sign-in\/[\w-]+\?next=%2Fapprovals%2F1$/);
  const me = await (await signedIn(world.url, landing))('GET /v1/me');
  expect(me.body).toMatchObject({ subject: 'ana@example.com', tenant: 'acme', access: 'approver' });
  expect(await oidc(world, person, { next: '//other.example' })).toMatch(/next=%2F$/);
});

test('OpenID Connect refuses an answer that is not for this browser, or not from the provider', async () => {
  const world = await withProvider();
  const roles = ['approver'];
  const landings = [
    await oidc(world, { roles }, { cookie: '' }),
    await oidc(world, { roles }, { change: (path) => `${path}x` }),
    await oidc(world, { roles }, { change: (path) => path.replace('code=', 'code=x') }),
    await oidc(world, { roles }, { key: (await generateKeyPair('ES256')).privateKey }),
    await oidc(world, { roles, nonce: 'other' }),
    await oidc(world, { roles, aud: 'other' }),
  ];
  const pages = ['%2F', ...Array(5).fill('%2Fapprovals%2F1')];
  expect(landings).toEqual(pages.map((page) => `/#/sign-in?error=sign_in_failed&next=${page}`));
  expect(await oidc(world, { roles: ['agent'] })).toBe('/#/sign-in?error=no_role&next=%2Fapprovals%2F1');
  expect(await world.gate.audit.query({ event: 'signin.failed' })).toHaveLength(7);
});

const OKTA = {
  access: { sub: 'ana@corp.test', uid: '00u1', cid: 'app' },
  id: { sub: '00u1' },
  subject: ['uid', 'sub'],
};
const ENTRA = { access: { sub: 'a', oid: 'o1', tid: 't' }, id: { sub: 'b', oid: 'o1', tid: 't' }, subject: 'oid' };

test('bearer tokens beside a sign-in need a subject that the policy has chosen', async () => {
  const issuer = 'https://login.test';
  const server = { jwt: { issuer, jwks: issuer, audience: 'gate' }, oidc: { issuer, ...CLIENT } };
  await expect(testGate({ policy: { server } })).rejects.toThrow('set `claims.subject`');
});

test.each([OKTA, ENTRA])('by $subject, a person is one subject in both; by `sub` they are refused', async (shape) => {
  const wrong = await withProvider();
  expect((await (await wrong.holding(shape.access))('GET /v1/me')).body.detail).toContain('`sub` differs');

  const world = await withProvider({ claims: { subject: shape.subject } });
  const agent = await world.holding(shape.access);
  const browser = await signedIn(world.url, await oidc(world, { ...shape.id, roles: ['approver'] }));
  const { subject } = (await agent('GET /v1/me')).body;
  expect((await browser('GET /v1/me')).body.subject).toBe(subject);
  await world.gate.credentials.revokeSubject({ subject }, by);
  expect([await statusOf(agent), await statusOf(browser)]).toEqual([401, 401]);
});

test.each([
  [{}, { roles: 'former approver' }, 403],
  [{}, { roles: 'approver' }, 200],
  [{ roles: 'scope' }, { scope: 'openid approver' }, 200],
  [{ splitRoles: true }, { roles: 'staff approver' }, 200],
])('under %j, the string in %j gives %i', async (claims, token, status) => {
  const { holding } = await withProvider({ claims });
  expect(await statusOf(await holding(token))).toBe(status);
});

test('signing in again ends the session that the browser held', async () => {
  const { server, url } = await testServer();
  const earlier = await signedIn(url, await server.signInLink(ana));
  expect((await earlier('POST /auth/link', { code: 'guess' })).status).toBe(401);
  expect(await statusOf(earlier)).toBe(200);
  const again = await earlier('POST /auth/link', { code: codeOf(await server.signInLink(ana)) });
  expect([await statusOf(earlier), await statusOf(client(url, { cookie: cookieOf(again) }))]).toEqual([401, 200]);
});

test("the provider's new key works at once", async () => {
  const world = await withProvider();
  for (const _ of ['before', 'after']) {
    expect(await oidc(world, { roles: ['approver'] })).toMatch(/^\/#\/sign-in\//);
    expect(await statusOf(await world.holding({}))).toBe(200);
    await world.provider.rotate();
  }
});

test('a provider that sends no roles is named as the cause, and `members` stands in for it', async () => {
  const members = { 'ana@corp.test': ['approver', 'FINANCE'] };
  const world = await withProvider({ claims: { subject: 'email', roles: 'groups' }, members });
  const [email, overage] = ['bo@corp.test', { _claim_names: { groups: 'src1' } }];
  expect(await oidc(world, { email })).toMatch(/error=roles_missing&/);
  expect(await oidc(world, { email, ...overage })).toMatch(/error=roles_overage&/);
  expect((await (await world.holding({ email, ...overage }))('GET /v1/me')).body.detail).toContain('too many');
  expect(await oidc(world, { email: 'ana@corp.test', email_verified: false })).toMatch(/error=sign_in_failed&/);
  const browser = await signedIn(world.url, await oidc(world, { email: 'ana@corp.test', email_verified: true }));
  expect((await browser('GET /v1/me')).body.roles).toEqual(['approver', 'FINANCE']);
});
