// The service: recorded calls beside a bare handler, waking a waiter, a crowded inbox, and memory at rest.
import assert from 'node:assert/strict';
import { execFileSync, fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { createGate, serveGate } from '../../dist/index.js';
import { load } from '../http/load.mjs';
import { compare, inFlight, NO_LIMITS, quantile, scratch } from '../measure.mjs';

async function throughput(report) {
  const children = ['gate', 'bare'].map((kind) => fork(new URL('../http/server.mjs', import.meta.url), [kind]));
  const [[gate], [bare]] = await Promise.all(children.map((child) => once(child, 'message')));
  bare.token = gate.token;
  const rounds = [];
  await load(gate, { milliseconds: 2000 });
  await load(bare, { milliseconds: 1000 });
  for (let round = 0; round < 9; round++) {
    rounds.push({ read: await load(gate), bare: await load(bare), write: await load(gate, { tool: 'update' }) });
  }
  const median = (key) =>
    quantile(
      rounds.map((round) => round[key]),
      0.5,
    );
  const beside = { unit: 'a second', against: ['bare hono handler', median('bare')] };
  report({ name: 'recorded reads, 64 in flight', ours: median('read'), ...beside, goal: { atLeast: 0.2 } });
  report({ name: 'recorded writes, flushed to disk', ours: median('write'), ...beside });

  const milliseconds = async (repeats) =>
    1000 / (await load(gate, { width: 1, note: 'The parcel left the depot on time. '.repeat(repeats) }));
  const [small, large] = [await milliseconds(3000), await milliseconds(30_000)];
  report({ name: 'a call of 1 MB', ours: large, unit: 'ms', against: ['of 100 KB', small], goal: { within: 10 } });
  for (const child of children) child.disconnect();
}

async function approvals(report) {
  const input = { type: 'object', properties: { order: { type: 'integer' } } };
  const policy = { limits: NO_LIMITS, approvals: { timeout: 3600 } };
  const gate = await createGate({ policy, tools: { refund: { input, run: () => 1 } }, store: `${scratch()}/gate.db` });
  const server = await serveGate(gate, { port: 0 });
  const client = async (role) => {
    const headers = { authorization: `Bearer ${(await server.token({ subject: role, roles: [role] })).token}` };
    return async (path, body) => {
      const response = await fetch(server.url + path, { headers, method: body && 'POST', body: JSON.stringify(body) });
      assert(response.ok);
      return response.json();
    };
  };
  const [agent, approver] = [await client('agent'), await client('approver')];
  const calls = `/v1/sessions/${(await agent('/v1/sessions', {})).id}/calls`;

  const wakes = [];
  for (let order = 0; order < 100; order++) {
    const proposal = { tool: 'refund', args: { order } };
    const { approvalId } = await agent(calls, proposal);
    const waiting = agent(calls, { ...proposal, wait: 10_000 });
    await sleep(20);
    const began = performance.now();
    const [outcome] = await Promise.all([waiting, approver(`/v1/approvals/${approvalId}/approve`, {})]);
    assert.equal(outcome.status, 'ok');
    wakes.push(performance.now() - began);
  }
  report({ name: "from approving to the waiter's result, median", ours: quantile(wakes, 0.5), unit: 'ms' });
  report({ name: 'its p99', ours: quantile(wakes, 0.99), unit: 'ms', goal: { within: 50 } });

  const sessions = await Promise.all(Array.from({ length: 500 }, () => gate.session()));
  await inFlight(64, 10_000, (order) => sessions[order % sessions.length].call({ tool: 'refund', args: { order } }));
  const inbox = '/v1/approvals?status=pending&limit=50';
  const { items, total } = await approver(inbox);
  assert.equal(total, 10_000);
  let after = '';
  for (let page = 0; page < 9; page++) {
    after = (await approver(`/v1/approvals?status=pending&limit=1000&after=${after}`)).next;
  }
  const began = performance.now();
  await approver('/v1/overview');
  report({ name: 'first overview, 10,000 pending', ours: performance.now() - began, unit: 'ms' });
  const times = await compare({
    'first page of the inbox': () => approver(inbox),
    'a page near its end': () => approver(`${inbox}&after=${after}`),
    'one request': () => approver(`/v1/approvals/${items[0].id}`),
    summary: () => approver('/v1/summary'),
    overview: () => approver('/v1/overview'),
  });
  for (const [name, time] of Object.entries(times)) {
    report({ name: `${name}, 10,000 pending`, ours: time / 1000, unit: 'ms', goal: { within: 100 } });
  }
  await server.close();
  await gate.close();
}

async function idleMemory(report) {
  const cli = fileURLToPath(new URL('../../dist/gatelatch.cjs', import.meta.url));
  const child = spawn(process.execPath, [cli, 'serve', '--port', '0'], { stdio: ['ignore', 'pipe', 'ignore'] });
  const [greeting] = await once(child.stdout, 'data');
  assert((await fetch(`${/http:\S+/.exec(greeting)[0]}/healthz`)).ok);
  await sleep(1000);
  const kilobytes = Number(execFileSync('ps', ['-o', 'rss=', '-p', child.pid], { encoding: 'utf8' }));
  report({ name: 'resident memory of the idle service', ours: kilobytes / 1024, unit: 'MB', goal: { within: 150 } });
  child.kill();
  await once(child, 'close');
}

export default async function (report) {
  await throughput(report);
  await approvals(report);
  await idleMemory(report);
}
