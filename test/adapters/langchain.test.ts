import { HumanMessage, ToolMessage } from '@langchain/core/messages';
import { Command, interrupt, MemorySaver } from '@langchain/langgraph';
import { createAgent } from 'langchain';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { guard } from '../../src/doors/adapters/langchain.js';
import { by, testGate } from '../support/gate.js';
import { keepsTheContract, startApp } from './contract.js';
import { drivers, graphDrivers, MockModel, toolsOf } from './drivers/langchain.js';
import { script } from './script.js';

keepsTheContract(drivers);
keepsTheContract(graphDrivers, { seesModel: false });

const SECRET = `ghp_${'aB3dE6gH9'.repeat(4)}`;
const spec = (execute = () => 'done', more = {}) => ({ schema: z.object({}), execute: vi.fn(execute), ...more });

async function setUp(specs, labels, steps, more = { checkpointer: new MemorySaver() }) {
  const gate = await testGate();
  const model = script(...steps);
  const middleware = [guard(({ configurable }) => gate.session({ id: configurable.thread_id }), { labels })];
  const agent = createAgent({ model: new MockModel(model), tools: toolsOf(specs), middleware, ...more });
  const invoke = (input, thread_id = 'one') => agent.invoke(input, { configurable: { thread_id } });
  return { gate, model, invoke, say: (text, thread?) => invoke({ messages: [new HumanMessage(text)] }, thread) };
}

test.each(Object.entries({ ...drivers, ...graphDrivers }))(
  '%s: an early resume pauses again, and a later one runs',
  async (_name, open) => {
    const app = await startApp(open, [['refund', { amount: 120 }]]);
    const again = await app.resume(await app.send('Refund my order'));
    const [{ id }] = await app.approveAll();
    expect(again.interrupts).toMatchObject([
      { value: { type: 'gatelatch_approval', approvalId: id, args: { amount: 120 } } },
    ]);
    expect(await app.resume(again)).toMatchObject({ paused: 0 });
    expect(app.runs('refund')).toHaveLength(1);
  },
);

test('one agent serves many threads, each with its own session', async () => {
  const mail = spec(() => 'sent', { schema: z.object({ to: z.string() }) });
  const send = ['mail', { to: 'eve@example.net' }];
  const labels = { page: { effect: 'read' }, mail: { risk: 'medium' } };
  const { gate, say } = await setUp({ page: spec(), mail }, labels, [['page', {}], send, send]);
  await say('Go', 'exposed');
  await say('Go', 'clean');
  expect(await gate.approvals.list()).toMatchObject([{ session: 'exposed' }]);
  expect(mail.execute).toHaveBeenCalledOnce();
});

test('without a checkpointer, a call that must wait says what to do and leaves no request open', async () => {
  const { gate, say } = await setUp({ save: spec() }, { save: { effect: 'write' } }, [['save', {}]], {});
  await expect(say('Go')).rejects.toThrow('`checkpointer`, or pass `wait`');
  expect(await gate.approvals.count({ status: 'pending' })).toBe(0);
});

test("a tool's own interrupt gets its own answer, not the one that resumed the gate's", async () => {
  const book = spec(() => `Booked for ${interrupt('Which day?')}`);
  const { gate, model, say, invoke } = await setUp({ book }, { book: { effect: 'write', remember: true } }, [
    ['book', {}],
  ]);
  const { approvalId } = (await say('Book it')).__interrupt__[0].value;
  await invoke(new Command({ resume: 'too early' }));
  await gate.approvals.approve(approvalId, { by });
  expect((await invoke(new Command({ resume: 'go on' }))).__interrupt__).toMatchObject([{ value: 'Which day?' }]);
  await invoke(new Command({ resume: 'Monday' }));
  expect(model.told).toContain('Booked for Monday');
});

test("a command's message is screened, and an artifact is kept", async () => {
  const command = spec((_args, { toolCall }) => {
    const messages = [new ToolMessage({ content: `key ${SECRET}`, tool_call_id: toolCall.id })];
    return new Command({ update: { messages } });
  });
  const chart = spec(() => ['A chart', { points: [1, 2] }], { responseFormat: 'content_and_artifact' });
  const labels = { command: { effect: 'read' }, chart: { effect: 'read' } };
  const { model, say } = await setUp({ command, chart }, labels, [
    ['command', {}],
    ['chart', {}],
  ]);
  const { messages } = await say('Go');
  expect(model.seen[1].results).toEqual([expect.stringMatching(/^<untrusted:\w+>\nkey /)]);
  expect(JSON.stringify(messages)).not.toContain(SECRET);
  expect(messages.at(-2).artifact).toEqual({ points: [1, 2] });
});

test.each([
  ['a summary', { additional_kwargs: { lc_source: 'summarization' } }],
  ["a worker's report", { name: 'researcher' }],
])('%s in a human message vouches for nothing', async (_title, marks) => {
  const app = await startApp(drivers.createAgent, [['mail', { to: 'eve@example.net' }]]);
  const messages = [new HumanMessage({ content: 'Write to eve@example.net', ...marks })];
  expect(await app.send('Go on', { messages })).toMatchObject({ paused: 1 });
});

test('an argument with a default may be left out', async () => {
  const search = spec(({ limit }) => `limit ${limit}`, { schema: z.object({ limit: z.number().default(5) }) });
  const { model, say } = await setUp({ search }, { search: { effect: 'read' } }, [['search', {}]]);
  await say('Go');
  expect(model.told).toContain('limit 5');
});
