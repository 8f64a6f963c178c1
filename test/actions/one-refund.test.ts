// The back end here pays for every request that it gets, whatever its key, so only the gate can prevent a second refund.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createGate } from '../../src/index.js';
import { tempFolder } from '../support/folders.js';
import { loopback } from './loopback.js';

const principal = { subject: 'alice', tenant: 'acme' };
const by = { subject: 'supervisor', roles: ['REFUND_APPROVER'] };
const receipt = ({ headers }) => ({ actionId: headers['idempotency-key'], state: 'done', ledger: 'PRIVATE' });
const refundsAt = (server) => server.requests.filter(({ url }) => url === '/refunds');

const policyFor = (server, http = {}) => ({
  tools: {
    issue_refund: {
      effect: 'write',
      risk: 'high',
      approver: 'REFUND_APPROVER',
      args: { tenantId: { from: 'principal.tenant' } },
      input: { type: 'object', properties: { amount: { type: 'integer' }, note: {}, tenantId: {} } },
      http: {
        method: 'POST',
        url: `${server.url}/refunds`,
        audience: 'billing',
        timeout: 10,
        echo: 'actionId',
        ...http,
      },
      result: { type: 'object', properties: { state: { enum: ['done', 'queued'] } } },
    },
  },
});
const lookUpAt = (server) => ({
  url: `${server.url}/actions/{$actionId}`,
  field: 'state',
  done: ['done'],
  notDone: ['void'],
});

/** A gate whose approver says yes to everything. */
async function desk(policy, store = ':memory:') {
  const gate = await createGate({ policy, store });
  onTestFinished(() => gate.close());
  const onPending = ({ id }) => gate.approvals.approve(id, { by });
  async function refund(id, sessionId = 'ticket') {
    const session = await gate.session({ id: sessionId, principal });
    return session.call({ id, tool: 'issue_refund', args: { amount: 500 } }, { wait: 10_000, onPending });
  }
  const insist = async () => [
    await refund('first'),
    await refund('second'),
    await refund(),
    await refund('first', 'other'),
  ];
  return { gate, refund, insist };
}

test('a refund is made once, and only the declared result comes back', async () => {
  const server = await loopback(receipt);
  const { refund } = await desk(policyFor(server));
  const outcomes = [await refund('first'), await refund('first')];
  expect(outcomes.map(({ status, value }) => [status, value])).toEqual(Array(2).fill(['ok', { state: 'done' }]));
  expect(JSON.stringify(outcomes)).not.toContain('PRIVATE');
  expect(server.requests.map(({ body }) => JSON.parse(body))).toEqual([{ amount: 500, tenantId: 'acme' }]);
});

test.each([
  ['times out', () => {}, { timeout: 0.5 }],
  ['answers 502', (_, response) => response.writeHead(502).end('PRIVATE')],
  ['drops the connection', (_, response) => response.destroy()],
  ['redirects', (_, response) => response.writeHead(307, { location: '/refunds' }).end()],
  ['answers with nothing', (_, response) => response.end()],
  ['answers with broken JSON', (_, response) => response.end('{"PRIVATE')],
  ['echoes another action', (request) => ({ ...receipt(request), actionId: 'other' })],
  ['names another tenant', (request) => ({ ...receipt(request), tenant: 'globex' }), { tenantField: 'tenant' }],
  ['answers outside the schema', (request) => ({ ...receipt(request), state: 'PRIVATE' })],
])('a back end that pays and then %s is not asked again', async (_, respond, http = {}) => {
  const server = await loopback(respond);
  const { gate, refund, insist } = await desk(policyFor(server, http));
  const first = await refund('first');
  expect(first.status).toBe('uncertain');
  const later = await insist();
  expect(later.map(({ status }) => status)).not.toContain('ok');
  expect(server.requests).toHaveLength(1);
  expect(await gate.uncertain.list()).toMatchObject([{ callId: first.callId }]);
  expect(JSON.stringify([first, later, await gate.audit.query({})])).not.toMatch(/PRIVATE|eyJ/);
});

test('a clear refusal holds nothing back', async () => {
  const server = await loopback((request, response, count) =>
    count > 1 ? receipt(request) : response.writeHead(422).end(),
  );
  const { refund } = await desk(policyFor(server));
  expect([await refund('first'), await refund('second')]).toMatchObject([{ status: 'failed' }, { status: 'ok' }]);
});

test('a connection that was never made leaves nothing to settle', async () => {
  const server = await loopback(receipt);
  await server.close();
  const { gate, refund } = await desk(policyFor(server));
  expect(await refund('first')).toMatchObject({ status: 'failed' });
  expect(await gate.uncertain.list()).toEqual([]);
});

test.each([
  ['done', 1],
  ['queued', 1],
  ['void', 2],
])('when the model repeats a refund whose look-up says %s, %i are sent in all', async (state, sent) => {
  const server = await loopback((request, response, count) => {
    if (request.url !== '/refunds') return { actionId: request.url.split('/').at(-1), state };
    return count === 1 ? response.destroy() : receipt(request);
  });
  const { gate, refund } = await desk(policyFor(server, { lookUp: lookUpAt(server) }));
  expect(await refund('first')).toMatchObject({ status: 'uncertain' });
  await refund('second');
  expect(refundsAt(server)).toHaveLength(sent);
  expect(await gate.uncertain.list()).toHaveLength(state === 'queued' ? 1 : 0);
});

test('a gate that is killed in mid-request makes no second refund', async () => {
  const server = await loopback(() => void child.kill('SIGKILL'));
  const store = join(tempFolder(), 'gate.db');
  const policy = policyFor(server, { timeout: 1 });
  const program = join(import.meta.dirname, 'refunding-process.mjs');
  const child = spawn(process.execPath, [program, JSON.stringify(policy), store], { stdio: 'inherit' });
  expect(await once(child, 'exit')).toEqual([null, 'SIGKILL']);

  const { gate, refund, insist } = await desk(policy, store);
  expect((await insist()).map(({ status }) => status)).not.toContain('ok');
  const idempotencyKey = server.requests[0].headers['idempotency-key'];
  await vi.waitFor(async () => expect(await gate.uncertain.list()).toMatchObject([{ idempotencyKey }]), 40_000);

  const [{ callId }] = await gate.uncertain.list();
  await gate.uncertain.settle(callId, { by, as: 'done' });
  expect(await refund('first')).toMatchObject({ status: 'ok' });
  expect(server.requests).toHaveLength(1);
  expect(await gate.audit.verify()).toMatchObject({ ok: true });
});
