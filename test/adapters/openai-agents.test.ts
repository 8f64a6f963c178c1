import {
  Agent,
  handoff,
  MCPServerStdio,
  MemorySession,
  RunState,
  run,
  Runner as UsedRunner,
  webSearchTool,
} from '@openai/agents';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { guard } from '../../src/doors/adapters/openai-agents.js';
import { tempFolder } from '../support/folders.js';
import { by, testGate } from '../support/gate.js';
import { keepsTheContract } from './contract.js';
import { drivers, mockModel, toolsOf } from './drivers/openai-agents.js';
import { IS_LATEST, script } from './script.js';

keepsTheContract(drivers, { declines: true });

const READ = { effect: 'read' };
const spec = (result = 'done', more = {}) => ({ schema: z.object({}), execute: vi.fn(async () => result), ...more });
const agentOf = (name, model, specs = {}, more = {}) =>
  new Agent({ name, model: mockModel(model), tools: toolsOf(specs), ...more });

async function setUp(agent, options) {
  const gate = await testGate();
  const session = await gate.session();
  const count = async (event) => (await gate.audit.query()).filter((entry) => entry.event === event).length;
  return { gate, session, count, ...(await guard(session, agent, options)) };
}

async function approved(gate, agent, paused) {
  for (const { id } of await gate.approvals.list({ status: 'pending' })) await gate.approvals.approve(id, { by });
  const state = await RunState.fromString(agent, paused.state.toString());
  for (const item of state.getInterruptions()) state.approve(item);
  return state;
}

test('the tests run on the intended version', async () => {
  const { Runner } = await import('../../node_modules/@openai/agents/dist/index.mjs');
  expect(Runner === UsedRunner).toBe(!IS_LATEST);
});

test.each([
  ['an agent', (next) => next],
  ['a `handoff`', (next) => handoff(next)],
])('a handoff to %s stays guarded, in a cycle and over a pause', async (_title, via) => {
  const refund = spec();
  const model = script(['transfer_to_billing', {}], ['refund', {}]);
  const billing = agentOf('billing', model, { refund });
  const triage = agentOf('triage', model, {}, { handoffs: [via(billing)] });
  billing.handoffs.push(triage);
  const { gate, agent, run } = await setUp(triage, { labels: { refund: { effect: 'write' } } });
  const paused = await run(agent, 'Refund');
  expect(refund.execute).not.toHaveBeenCalled();
  await run(agent, await approved(gate, agent, paused));
  expect(refund.execute).toHaveBeenCalledOnce();
});

test('a state that was restored with the original agent is refused', async () => {
  const refund = spec();
  const original = agentOf('a', script(['refund', {}]), { refund });
  const { agent, run } = await setUp(original, { labels: { refund: { effect: 'write' } } });
  const state = await RunState.fromString(original, (await run(agent, 'Refund')).state.toString());
  state.approve(state.getInterruptions()[0]);
  await expect(run(agent, state)).rejects.toThrow('restore it with the `agent` that `guard` returned');
  expect(refund.execute).not.toHaveBeenCalled();
});

test("a clone stays guarded, and under the SDK's own `run` the unread history exposes the session", async () => {
  const mail = spec('sent', { schema: z.object({ to: z.string() }) });
  const original = agentOf('a', script(['mail', { to: 'eve@example.net' }]), { mail });
  const { agent } = await setUp(original, { labels: { mail: { risk: 'medium' } } });
  expect((await run(agent.clone({ name: 'b' }), 'Go')).interruptions).toHaveLength(1);
  expect(mail.execute).not.toHaveBeenCalled();
});

test('a guarded agent that serves as a tool pauses and resumes its caller', async () => {
  const refund = spec();
  const labels = { refund: { effect: 'write' } };
  const {
    gate,
    session,
    count,
    agent: inner,
  } = await setUp(agentOf('inner', script(['refund', {}], 'Refunded'), { refund }), { labels });
  const model = script(['billing', { input: 'Refund it' }]);
  const outer = agentOf('outer', model, {}, { tools: [inner.asTool({ toolName: 'billing' })] });
  const { agent, run } = await guard(session, outer, { labels: { billing: { risk: 'low' } } });
  await run(agent, await approved(gate, agent, await run(agent, 'Go')));
  expect(refund.execute).toHaveBeenCalledOnce();
  expect(model.told).toContain('Refunded');
  expect(await count('turn.started')).toBe(1);
});

test("an MCP server's tools are guarded", async () => {
  const folder = tempFolder({ 'a.txt': 'Buy milk' });
  const args = ['node_modules/@modelcontextprotocol/server-filesystem/dist/index.js', folder];
  const server = new MCPServerStdio({ command: process.execPath, args, clientSessionTimeoutSeconds: 50 });
  await server.connect();
  onTestFinished(() => server.close());
  const path = `${folder}/a.txt`;
  const model = script(
    ['read_text_file', { path }],
    ['write_file', { path, content: 'gone' }],
    ['read_text_file', { path }],
  );
  const labels = { read_text_file: READ, write_file: { effect: 'write' } };
  const { gate, agent, run } = await setUp(agentOf('a', model, {}, { mcpServers: [server] }), { labels });
  const paused = await run(agent, 'Go');
  expect(paused.interruptions).toHaveLength(1);
  expect(model.told).toMatch(/^<untrusted:\w+>\nBuy milk\n/);
  await run(agent, await approved(gate, agent, paused));
  expect(model.told).toContain('gone');
});

test('a hosted tool must be named', async () => {
  const original = agentOf('a', script(), {}, { tools: [webSearchTool()] });
  await expect(setUp(original)).rejects.toThrow("unguarded: ['web_search']");
  const { agent, run, count } = await setUp(original, { unguarded: ['web_search'] });
  await run(agent, 'Go');
  expect(await count('content.observed')).toBe(1);
});

test("with the SDK's own memory, the same words twice are two turns, and your input filter still runs", async () => {
  const { agent, run, count } = await setUp(agentOf('a', script()));
  const options = { session: new MemorySession(), callModelInputFilter: vi.fn(({ modelData }) => modelData) };
  for (const words of ['Yes', 'Yes', 'No']) await run(agent, words, options);
  expect(await count('turn.started')).toBe(3);
  expect(options.callModelInputFilter).toHaveBeenCalledTimes(3);
});

test('a result that ends the run has no tag, and an image passes beside its screened text', async () => {
  const labels = { look: READ };
  const ending = agentOf('a', script(['look', {}]), { look: spec('noon') }, { toolUseBehavior: 'stop_on_first_tool' });
  const first = await setUp(ending, { labels });
  expect((await first.run(first.agent, 'Go')).finalOutput).toBe('noon');

  const model = script(['look', {}]);
  const blocks = [
    { type: 'text', text: 'A cat' },
    { type: 'image', image: 'data:image/png;base64,AAAA' },
  ];
  const second = await setUp(agentOf('a', model, { look: spec(blocks) }), { labels });
  await second.run(second.agent, 'Go');
  expect(model.told).toMatchObject([{ text: expect.stringMatching(/^<untrusted:.*A cat/s) }, { type: 'input_image' }]);
});

test('a tool without an error function still ends the run', async () => {
  const look = spec('', { errorFunction: null, execute: () => Promise.reject(new Error('out of order')) });
  const { agent, run, count } = await setUp(agentOf('a', script(['look', {}]), { look }), { labels: { look: READ } });
  await expect(run(agent, 'Go')).rejects.toThrow('out of order');
  expect(await count('call.failed')).toBe(1);
});

test("an output guardrail sees the tool's value, while the model reads the tag", async () => {
  const rail = vi.fn(async () => ({ behavior: { type: 'allow' } }));
  const look = spec({ degrees: 21 }, { outputGuardrails: [{ name: 'rail', run: rail }] });
  const model = script(['look', {}]);
  const { agent, run } = await setUp(agentOf('a', model, { look }), { labels: { look: READ } });
  await run(agent, 'Go');
  expect(rail.mock.calls).toMatchObject([[{ output: { degrees: 21 } }]]);
  expect(model.told).toMatch(/^<untrusted:/);
});
