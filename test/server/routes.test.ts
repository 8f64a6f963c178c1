// Every route of the real table, with every kind of credential.
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { ROUTES } from '../../src/doors/http/routes/index.js';
import { UncertainError } from '../../src/index.js';
import { tempFolder } from '../support/folders.js';
import { client, sessionOf, shopTools, testServer } from './support.js';

const words = (text) => text.trim().split(/\s*,\s*/);
const OPEN = words(`GET /, GET /assets/:id, GET /healthz, GET /auth/methods, POST /auth/link, GET /auth/oidc/start,
  GET /auth/oidc/callback, GET /.well-known/jwks.json, GET /.well-known/oauth-protected-resource,
  GET /.well-known/oauth-protected-resource/mcp`);
const ANY_TOKEN = words('GET /v1/me, GET /openapi.json, GET /v1/sessions/:id/limits');
const CALLING = words(`GET /v1/sessions/:id/tools, POST /v1/sessions/:id/check, POST /v1/sessions/:id/calls,
  POST /mcp, GET /mcp, DELETE /mcp, POST /proxy/*, GET /proxy/*, DELETE /proxy/*`);
const HOSTING = [
  'POST /v1/sessions',
  ...words('tokens, turns, usage, before, after, observe').map((step) => `POST /v1/sessions/:id/${step}`),
];
const isForPeople = (name) => ![...CALLING, ...HOSTING].includes(name);

/** Stated apart from the table's own `who`, so that a route that is opened by mistake fails here. */
const MAY = {
  none: () => false,
  bound: (name) => [...ANY_TOKEN, ...CALLING].includes(name),
  agent: (name) => [...ANY_TOKEN, ...CALLING, ...HOSTING, 'GET /v1/events'].includes(name),
  auditor: (name) =>
    isForPeople(name) && (name.startsWith('GET') || ['POST /auth/sign-out', 'POST /v1/audit/feed'].includes(name)),
  approver: isForPeople,
  bridge: (name) => name === 'GET /v1/me' || name.includes('/v1/approvals/:id'),
};

/** A tenant with one of everything that a route can name. Each name holds the word `acme`. */
async function furnished() {
  const lose = () => Promise.reject(new UncertainError('no answer'));
  const world = await testServer({
    policy: {
      groups: ['files'],
      mcp: { review: 'all' },
      workspace: tempFolder(),
      shareBetweenTenants: ['workspace'],
      tools: { pay: { remember: true } },
    },
    tools: { ...shopTools(), post: { risk: 'low', input: { type: 'object' }, run: lose } },
  });
  const { gate, as } = world;
  const acme = { tenant: 'acme', subject: 'acme-user' };
  const [agent, approver, auditor, bridge] = await Promise.all(
    ['agent', 'approver', 'auditor', 'bridge'].map((role) => as(role, acme)),
  );
  const path = await sessionOf(agent, { id: 'acme-session' });
  const call = async (tool, args, at = path) => (await agent(`POST ${at}/calls`, { tool, args })).body;
  const written = await call('file_write', { path: 'acme.txt', content: 'x' });
  const lost = await call('post', {});
  const waiting = await call('pay', { note: 'acme' });
  const remembered = await call('pay', {}, await sessionOf(agent, { id: 'acme-other' }));
  await approver(`POST /v1/approvals/${remembered.approvalId}/approve`);
  await as('agent', { ...acme, agent: 'acme-bot' });
  await approver('POST /v1/halts', { agent: 'acme-bot' });
  await agent(`POST ${path}/before`, { id: 'hosted', tool: 'look' });
  const tools = [{ definition: { name: 'acme_tool' }, digest: 'd' }];
  const listing = { tenant: 'acme', server: 'acme', source: 'acme', audience: '', tools };
  const [pin] = (await gate.pins.review(listing)).waiting;
  const [grant] = await gate.grants.list();

  const ids = { sessions: 'acme-session', approvals: waiting.approvalId, uncertain: lost.callId };
  Object.assign(ids, { pins: pin.id, grants: grant.id });
  const bodies = {
    turns: { text: 'hello' },
    usage: { tokens: 1 },
    check: { tool: 'look' },
    calls: { tool: 'look' },
    before: { tool: 'look' },
    after: { id: 'hosted', result: 1 },
    observe: { source: 'page', value: 'text' },
    settle: { as: 'done' },
    undo: { callId: written.callId },
    halts: { session: 'acme-other' },
    resume: { agent: 'acme-bot' },
  };
  const ask = (caller, { method, path: pattern }) => {
    const steps = pattern.split('/');
    const named = caller === bridge ? { person: { subject: 'ana', roles: ['approver'] } } : undefined;
    const body = method === 'POST' ? (named ?? bodies[steps.at(-1)]) : undefined;
    return caller(`${method} ${pattern.replace(':id', ids[steps[2]])}`, body);
  };
  const bound = client(world.url, (await agent(`POST ${path}/tokens`)).body.token);
  return { ...world, ask, callers: { none: client(world.url, {}), bound, agent, auditor, approver, bridge } };
}

const guarded = ROUTES.filter(({ name }) => !OPEN.includes(name));
const isOperators = ({ path }) => path.startsWith('/v1/policy');

test('only health, the shell, sign-in and /.well-known are open', () => {
  const open = ROUTES.filter(({ who }) => who === 'anyone').map(({ name }) => name);
  expect(open.sort()).toEqual(OPEN.toSorted());
});

test.each(Object.keys(MAY))('every route admits or refuses: %s', async (kind) => {
  const { ask, callers } = await furnished();
  const api = (await callers.agent('GET /openapi.json')).body;
  const ajv = new Ajv2020({ strict: false });
  for (const route of guarded) {
    const { name, method, path } = route;
    const { status, headers, body } = await ask(callers[kind], route);
    if (!MAY[kind](name) || isOperators(route)) {
      expect([status, body.code], name).toEqual(kind === 'none' ? [401, 'unauthenticated'] : [403, 'forbidden']);
      expect(headers['content-type'], name).toBe('application/problem+json');
    } else if (path === '/mcp') {
      expect([400, 405], name).toContain(status);
    } else if (path === '/proxy/*') {
      expect(body.error.message, name).toContain('proxy.upstreams');
    } else if (name.endsWith('reject')) {
      // The route before it has answered the same item.
      expect(body.code).toBe('approval_closed');
    } else if (name.endsWith('decline')) {
      expect(body.detail).toContain('it was accepted');
    } else {
      const described = api.paths[path.replace(':id', '{id}')][method.toLowerCase()].responses[status];
      expect(described, `${name}: ${status} ${body.detail}`).toBeDefined();
      const schema = described.content?.['application/json']?.schema;
      if (schema) expect(ajv.validate(schema, body), `${name}: ${ajv.errorsText()}`).toBe(true);
    }
  }
});

test.each(['agent', 'approver', 'auditor'])("another tenant's %s finds and changes nothing", async (role) => {
  const { ask, as, gate } = await furnished();
  const before = await gate.audit.query({ tenant: 'acme', limit: 1000 });
  for (const tenant of ['rival', 'default']) {
    const stranger = await as(role, { tenant, subject: role === 'agent' ? 'acme-user' : 'stranger' });
    for (const route of guarded.filter(({ name }) => MAY[role](name))) {
      const { status, body } = await ask(stranger, route);
      const namesAcme = route.path.includes(':id') || /^POST \/v1\/(undo|halts)/.test(route.name);
      if (route.path.endsWith('timeline')) expect(body.items).toEqual([]);
      else if (namesAcme) expect(status, route.name).toBe(route.operator && tenant === 'rival' ? 403 : 404);
      else expect(JSON.stringify(body).replaceAll('acme-user', ''), route.name).not.toContain('acme');
    }
    if (role === 'agent') continue;
    expect((await stranger('GET /v1/summary')).body).toMatchObject({ pending: 0, uncertain: 0, pins: 0, halts: 0 });
    expect((await stranger('GET /v1/approvals')).body).toEqual({ items: [], total: 0 });
    expect((await stranger('GET /v1/overview')).body.calls.filter(({ ok }) => ok > 0)).toEqual([]);
    expect((await stranger('GET /metrics')).body).not.toContain('file_write');
  }
  expect(await gate.audit.query({ tenant: 'acme', limit: 1000 })).toEqual(before);
});

test("the tenant's own people see what strangers do not", async () => {
  const { auditor } = (await furnished()).callers;
  expect((await auditor('GET /v1/summary')).body).toMatchObject({ pending: 1, uncertain: 1, pins: 1, halts: 1 });
  for (const list of words('approvals, grants, uncertain, pins, sessions, halts, undo, audit, audit/export')) {
    expect(JSON.stringify((await auditor(`GET /v1/${list}`)).body), list).toContain('acme');
  }
  expect((await auditor('GET /metrics')).body).toContain('file_write');
});

test('every route checks Host and Origin', async () => {
  const { ask, url, callers } = await furnished();
  for (const [headers, code] of [
    [{ host: 'rebound.example' }, 'host_refused'],
    [{ origin: 'https://other.example' }, 'origin_refused'],
    [{ origin: 'http://127.0.0.1:1' }, 'origin_refused'],
    [{ origin: 'null' }, 'origin_refused'],
  ]) {
    const caller = client(url, { ...callers.approver.headers, ...headers });
    for (const route of ROUTES) expect((await ask(caller, route)).body.code, route.name).toBe(code);
  }
  for (const headers of [{ origin: url }, { host: 'localhost:9', origin: 'http://localhost:9' }, { host: '[::1]' }]) {
    expect((await callers.approver('GET /v1/me', undefined, headers)).status).toBe(200);
  }
});
