// Time-outs, reminders, escalation, and who hears of them.
import { Webhook } from 'standardwebhooks';
import { describe, expect, test } from 'vitest';
import { scheduleOf } from '../../src/approvals/schedule.js';
import { loopback } from '../actions/loopback.js';
import { useBackends } from '../store/backends.js';
import { objectOf, testGate } from '../support/gate.js';
import { eventually } from './support.js';

const secret = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;
const pay = { approver: 'FINANCE', input: objectOf({ amount: { type: 'number' } }), run: ({ amount }) => amount };
const as = (subject, ...roles) => ({ by: { subject, roles } });

test('a rule comes before its tool, and names a stand-in for its own roles only', () => {
  const general = { timeout: 10, remindAfter: 5 };
  const tool = { approvals: { timeout: 20 } };
  const finance = { approver: 'FINANCE', approvals: { timeout: 90, escalate: { after: 30, role: 'CFO' } } };
  const legal = { approver: 'LEGAL', approvals: { timeout: 60 } };
  expect(scheduleOf(general, tool, [])).toEqual({ timeoutMs: 20_000, remindMs: 5000 });
  expect(scheduleOf(general, tool, [finance, legal])).toMatchObject({ timeoutMs: 60_000, escalateMs: 30_000 });
  expect(scheduleOf(general, tool, [finance, legal]).standIns).toEqual({ FINANCE: 'CFO' });
  expect(scheduleOf(general, tool, [finance, { approver: 'FINANCE' }]).standIns).toBeUndefined();
  expect(scheduleOf(general, finance, [{ approvals: { escalate: { after: 1 } } }]).escalateMs).toBe(30_000);
});

test('a reminder that could only come after the expiry stops the load', async () => {
  await expect(testGate({ policy: { approvals: { remindAfter: 600 } } })).rejects.toThrow('raise `timeout`');
  await testGate({ policy: { approvals: { remindAfter: 600 }, tools: { pay: { approvals: { timeout: 900 } } } } });
});

describe.each(useBackends())('on $name', (backend) => {
  async function desk(policy, channels = { all: {} }) {
    const server = await loopback(() => 'ok');
    const hooks = Object.entries(channels).map(([name, more]) => {
      return [name, { type: 'webhook', url: `${server.url}/${name}`, secret, ...more }];
    });
    const store = await backend.create();
    const notify = { channels: Object.fromEntries(hooks) };
    const gate = await testGate({ store, tools: { pay }, policy: { ...policy, notify } });
    const session = await gate.session();
    const events = (name = 'all') =>
      server.requests
        .filter(({ url }) => url === `/${name}`)
        .map(({ body, headers }) => new Webhook(secret).verify(body, headers));
    const heard = (name, ...expected) =>
      eventually(async () => {
        // Each of these does at once what a running gate does every few seconds.
        await gate.approvals.count();
        gate.policy.notifier.wake();
        expect(events(name).map(({ type }) => type.replace('approval.', ''))).toEqual(expected);
      });
    const call = (amount = 5) => session.call({ tool: 'pay', args: { amount } });
    return { gate, store, server, events, heard, call };
  }

  test('a request is announced, recalled and escalated once each, and then a stand-in may answer', async () => {
    const approvals = { remindAfter: 0.7, escalate: { after: 1.6, role: 'CFO' } };
    const channels = { all: {}, finance: { roles: ['FINANCE'], events: ['requested'] }, cfo: { roles: ['CFO'] } };
    const { gate, server, events, heard, call } = await desk(
      { approvals },
      { ...channels, legal: { roles: ['LEGAL'] } },
    );
    const { approvalId } = await call();
    await expect(gate.approvals.approve(approvalId, as('cleo', 'CFO'))).rejects.toThrow('the role FINANCE');
    await heard('all', 'requested', 'reminder', 'escalated');
    await heard('cfo', 'escalated');
    await expect(gate.approvals.approve(approvalId, as('lee', 'LEGAL'))).rejects.toThrow('the role FINANCE');
    await gate.approvals.approve(approvalId, as('cleo', 'CFO'));
    expect(await call()).toMatchObject({ status: 'ok' });
    await heard('cfo', 'escalated', 'approved');
    expect(events('cfo')[1].data).toMatchObject({ approvalId, decidedBy: 'cleo', standIns: { FINANCE: 'CFO' } });
    expect([events('finance').length, events('legal')]).toEqual([1, []]);
    const ids = server.requests.filter(({ url }) => url === '/all').map(({ headers }) => headers['webhook-id']);
    expect(new Set(ids).size).toBe(ids.length);
    expect(await gate.audit.query({ event: 'approval.escalated' })).toHaveLength(1);
  });

  test('an escalation does not lift the quorum', async () => {
    const tools = { pay: { quorum: 2, approvals: { escalate: { after: 0.01, role: 'CFO' } } } };
    const { gate, call } = await desk({ tools });
    const { approvalId } = await call();
    await eventually(async () => expect((await gate.approvals.get(approvalId)).escalatedAt).toBeDefined());
    expect((await gate.approvals.approve(approvalId, as('cleo', 'CFO'))).status).toBe('pending');
    await expect(gate.approvals.approve(approvalId, as('cleo', 'CFO'))).rejects.toThrow('someone else');
    expect((await gate.approvals.approve(approvalId, as('fay', 'FINANCE'))).status).toBe('approved');
  });

  test("a rule's time-out holds for its calls only, and a webhook hears of the expiry", async () => {
    const rules = [{ name: 'large', when: 'args.amount > 100', risk: 'high', approvals: { timeout: 1 } }];
    const { gate, heard, call } = await desk({ rules, tools: { pay: { approvals: { timeout: 900 } } } });
    const [small] = [await call(5), await call(500)];
    await heard('all', 'requested', 'requested', 'expired');
    const { status, createdAt, expiresAt } = await gate.approvals.get(small.approvalId);
    expect([status, expiresAt - createdAt]).toEqual(['pending', 900_000]);
  });

  test('an answer is reported even if a process without the policy gave it, or corrected the call', async () => {
    const { gate, store, events, heard, call } = await desk({});
    const bare = await testGate({ store });
    const [first, second] = [await call(5), await call(6)];
    await heard('all', 'requested', 'requested');
    await bare.approvals.reject(first.approvalId, as('fay', 'FINANCE'));
    await heard('all', 'requested', 'requested', 'rejected');
    const { id } = await bare.approvals.approve(second.approvalId, { ...as('fay', 'FINANCE'), args: { amount: 1 } });
    gate.policy.notifier.wake();
    await eventually(() => expect(events()).toHaveLength(5));
    const last = Object.fromEntries(events().map(({ type, data }) => [type, data]));
    expect(last['approval.withdrawn']).toMatchObject({ approvalId: second.approvalId, replacedBy: id });
    expect(last['approval.approved']).toMatchObject({ approvalId: id, args: { amount: 1 }, approvedBy: ['fay'] });
  });
});
