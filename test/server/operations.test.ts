import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { trace } from '@opentelemetry/api';
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { expect, onTestFinished, test, vi } from 'vitest';
import { serveGate } from '../../src/index.js';
import { testGate } from '../support/gate.js';
import { client, eventually, follow, send, sessionOf, shopTools, testServer } from './support.js';

test('shutdown ends waits and streams, and lets a running call finish', async () => {
  let finish;
  const slow = { effect: 'read', input: { type: 'object' }, run: () => new Promise((resolve) => (finish = resolve)) };
  const { as, server, gate, url } = await testServer({ tools: { ...shopTools(), slow } });
  const agent = await as('agent');
  const calls = `POST ${await sessionOf(agent)}/calls`;
  const stream = await follow(agent);
  const [running, waiting] = [agent(calls, { tool: 'slow' }), agent(calls, { tool: 'pay', wait: 300_000 })];
  await eventually(() => expect([stream.events.length, typeof finish]).toEqual([1, 'function']));

  const closed = server.close();
  await stream.ended;
  expect((await waiting).body.status).toBe('pending');
  await expect(send(url, 'GET /healthz')).rejects.toThrow('ECONNREFUSED');
  finish('done');
  expect((await running).body.value).toBe('done');
  await closed;
  expect(await gate.approvals.count({ status: 'pending' })).toBe(1);
});

test('metrics, logs and spans tell of calls, and hold nothing that the model wrote', async () => {
  const exporter = new InMemorySpanExporter();
  trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
  const stderr = vi.spyOn(process.stderr, 'write').mockImplementation(() => true);
  const gate = await testGate({ tools: shopTools() });
  const server = await serveGate(gate, { port: 0, logLevel: 'debug' });
  const { token } = await server.token({ subject: 'ana', roles: ['agent'] });
  const agent = client(server.url, token);
  const auditor = client(server.url, (await server.token({ subject: 'ben', roles: ['auditor'] })).token);

  const calls = `POST ${await sessionOf(agent, { id: 'marker-session' })}/calls`;
  for (const tool of ['look', 'pay', 'marker_tool']) await agent(calls, { tool, args: { note: 'marker' } });
  await agent(calls, { tool: 'look', args: { marker: 1 } });
  await agent(calls, '{"marker');
  const mcp = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: agent.headers };
  await mcp.connect(new StreamableHTTPClientTransport(new URL('/mcp', server.url), { requestInit }));
  await mcp.callTool({ name: 'look', arguments: { note: 'marker' } });
  await mcp.close();
  vi.spyOn(gate, 'session').mockRejectedValueOnce(new TypeError('cannot read\nmarker'));
  const fault = await agent(calls, { tool: 'look' });
  const metrics = (await auditor('GET /metrics')).body;
  await server.close();
  const log = stderr.mock.calls.map(([text]) => text).join('');
  stderr.mockRestore();
  const spans = exporter.getFinishedSpans().map(({ name, attributes, status, events }) => {
    return { name, attributes, status, events };
  });

  expect(fault.body).toMatchObject({ status: 500, code: 'internal_error' });
  expect(metrics).toMatch(/gatelatch_calls_total\{tool="look",verdict="allow",status="ok".*\} 2/);
  expect(metrics).toContain('gatelatch_approvals_pending{tenant="default"} 1');
  const lines = log
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines).toContainEqual(expect.objectContaining({ route: 'POST /v1/sessions/:id/calls', status: 200 }));
  expect(lines).toContainEqual(expect.objectContaining({ error: 'TypeError' }));
  expect(spans.find(({ name }) => name === 'execute_tool pay').attributes['gatelatch.verdict']).toBe('ask');
  expect(spans.filter(({ attributes }) => attributes['gatelatch.status'] === 'ok')).toHaveLength(2);
  expect(spans.map(({ name }) => name)).toContain('POST /v1/sessions/:id/calls');
  for (const text of [metrics, log, JSON.stringify(spans), JSON.stringify(fault.body)]) {
    expect(text).not.toContain('marker');
    expect(text).not.toContain(token);
  }
});

test('one token opens only so many sessions in a second', async () => {
  const { as } = await testServer();
  const [eager, other] = [await as('agent'), await as('agent')];
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  for (let count = 0; count < 500; count++) expect((await eager('POST /v1/sessions', {})).status).toBe(200);
  expect((await eager('POST /v1/sessions', {})).body).toMatchObject({ status: 429, code: 'too_many_requests' });
  expect((await other('POST /v1/sessions', {})).status).toBe(200);
  vi.advanceTimersByTime(1000);
  expect((await eager('POST /v1/sessions', {})).status).toBe(200);
});
