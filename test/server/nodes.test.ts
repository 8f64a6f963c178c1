import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { runCli } from '../support/gate.js';
import { hasPostgres, startPostgres } from '../support/postgres.js';
import { client, codeOf, eventually, follow, send, sessionOf, shopTools, signedIn, testServer } from './support.js';

describe.runIf(hasPostgres)('three nodes on PostgreSQL', () => {
  let cluster;
  beforeAll(async () => {
    cluster = await startPostgres({ fsync: 'off' });
  });
  afterAll(() => cluster?.remove());

  const server = { url: 'https://gate.example', acceptPolicy: true };
  async function nodes() {
    const [ran, store] = [[], await cluster.createDatabase()];
    const policy = join(tempFolder({ 'gate.json': JSON.stringify({ server }) }), 'gate.json');
    const all = await Promise.all([0, 1, 2].map(() => testServer({ store, policy, tools: shopTools(ran) })));
    return { all, ran, store, policy };
  }

  test('a call is made on one, approved in the console of a second and finished on a third', async () => {
    const { all, ran } = await nodes();
    const [a, b, c] = all;
    const agent = await a.as('agent', { tenant: 'acme' });
    const link = await a.server.signInLink({ subject: 'ana', tenant: 'acme', roles: ['approver'] });
    const { headers } = await signedIn(c.url, link);
    expect(headers.cookie).toMatch(/^__Host-/);
    expect((await send(a.url, 'POST /auth/link', { body: { code: codeOf(link) } })).status).toBe(401);
    const browser = client(b.url, headers);
    const { events } = await follow(browser);

    const calls = `POST ${await sessionOf(agent)}/calls`;
    const { approvalId } = (await agent(calls, { id: '1', tool: 'pay' })).body;
    const waiting = client(c.url, agent.token)(calls, { id: '1', tool: 'pay', wait: 50_000 });
    await eventually(() => expect(events).toMatchObject([{ type: 'interrupt', approvalId }]));
    await browser(`POST /v1/approvals/${approvalId}/approve`);
    expect([(await waiting).body.status, ran.length]).toEqual(['ok', 1]);
    expect((await browser('GET /v1/overview')).body.approvals.approved).toBe(1);
    await browser('POST /auth/sign-out');
    expect((await client(c.url, headers)('GET /v1/me')).status).toBe(401);
  });

  test('a revocation and an accepted policy hold on all', async () => {
    const { all, store, policy } = await nodes();
    const [{ token, id }, approver] = [await all[0].as('agent'), await all[1].as('approver')];
    const statuses = () => Promise.all(all.map(async ({ url }) => (await client(url, token)('GET /v1/me')).status));
    expect(await statuses()).toEqual([200, 200, 200]);
    expect((await runCli(['token', 'revoke', id, '--store', store])).stdout).toBe('Revoked.\n');
    expect(await statuses()).toEqual([401, 401, 401]);

    writeFileSync(policy, JSON.stringify({ server, topK: 1 }));
    const { hash } = await eventually(async () => (await approver('GET /v1/policy')).body.waiting ?? expect.fail());
    await approver('POST /v1/policy/accept', { hash });
    await eventually(() => expect(all.map(({ gate }) => gate.policy.hash)).toEqual([hash, hash, hash]));
  });

  test('while the database is down nothing is let in, and service resumes by itself', async () => {
    const [{ as, url }] = (await nodes()).all;
    const agent = await as('agent');
    const statuses = async () => [(await send(url, 'GET /healthz')).status, (await agent('GET /v1/me')).status];
    expect(await statuses()).toEqual([200, 200]);
    await cluster.stop();
    expect(await statuses()).toEqual([503, 503]);
    await cluster.start();
    await eventually(async () => expect(await statuses()).toEqual([200, 200]));
  });
});
