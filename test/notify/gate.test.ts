import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { createGate } from '../../src/index.js';
import { loopback } from '../actions/loopback.js';
import { eventually } from './support.js';

const policyFor = (server) => ({ notify: { channels: { ops: { type: 'slack', url: server.url } } } });

async function waitingCall(server, args) {
  const runs = [];
  const gate = await createGate({
    policy: policyFor(server),
    store: ':memory:',
    tools: { pay: { run: () => runs.push(1) } },
  });
  onTestFinished(() => gate.close());
  const session = await gate.session();
  const call = () => session.call({ id: 'c1', tool: 'pay', args });
  return { gate, runs, call, outcome: await call() };
}

test('a waiting call is announced once, redacted', async () => {
  const server = await loopback(() => 'ok');
  const { gate, call, outcome } = await waitingCall(server, { amount: 5, password: 'correct-horse-battery' });
  await call();
  await eventually(async () => expect(await gate.channels()).toMatchObject([{ name: 'ops', waiting: 0 }]));
  expect(server.requests).toHaveLength(1);
  const { text } = JSON.parse(server.requests[0].body);
  expect(text).toContain('amount = 5');
  expect(text).toContain(`http://127.0.0.1:7437/#/approvals/${outcome.approvalId}`);
  expect(text).not.toContain('correct-horse');
});

test('a failing channel is shown, and lets no call through', async () => {
  const server = await loopback((_, response) => response.writeHead(500).end());
  const { gate, runs, call } = await waitingCall(server, {});
  await eventually(async () => expect(await gate.channels()).toMatchObject([{ failing: true, error: 'status 500' }]));
  expect(await call()).toMatchObject({ status: 'pending' });
  expect(runs).toEqual([]);
});

test('a request that has been answered is no longer retried', async () => {
  const server = await loopback((_, response) => response.writeHead(500).end());
  const { gate, outcome } = await waitingCall(server, {});
  await gate.approvals.reject(outcome.approvalId, { by: { subject: 'supervisor' } });
  await eventually(async () => expect(await gate.channels()).toMatchObject([{ waiting: 0, missed: 0 }]));
});

test('a program that never closes its gate still announces, and ends though the channel fails', async () => {
  const server = await loopback((_, response) => response.writeHead(500).end());
  const program = `
    import { createGate } from 'gatelatch';
    const gate = await createGate({ policy: ${JSON.stringify(policyFor(server))}, tools: { pay: { run() {} } } });
    await (await gate.session()).call({ tool: 'pay', args: {} });`;
  await promisify(execFile)(process.execPath, ['--input-type=module', '--eval', program], { timeout: 20_000 });
  expect(server.requests.length).toBeGreaterThan(0);
});
