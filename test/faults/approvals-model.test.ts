// Two nodes act on the same requests, often at once. Whatever they are told must fit a plain model in some order.
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { approvals } from '../../src/approvals/lifecycle.js';
import { createGate } from '../../src/index.js';
import { open, useBackends } from '../store/backends.js';
import { by, codesOf } from '../support/gate.js';

const RUNS = Number(process.env.MODEL_RUNS ?? 25);

/** For each act and state: what the actor is told, and the next state. In any other state it is too late. */
const MODEL = {
  call: {
    new: ['pending', 'pending'],
    pending: ['pending', 'pending'],
    approved: ['ok', 'spent'],
    spent: ['ok', 'spent'],
    rejected: ['approval_rejected', 'rejected'],
    expired: ['approval_expired', 'expired'],
    withdrawn: ['approval_withdrawn', 'withdrawn'],
  },
  approve: { pending: ['done', 'approved'] },
  reject: { pending: ['done', 'rejected'] },
  withdraw: { pending: ['done', 'withdrawn'], approved: ['done', 'withdrawn'] },
  expire: { pending: ['done', 'expired'], approved: ['done', 'expired'] },
};

/** Every way that the acts could have gone, one after another. */
function histories(state, acts) {
  if (acts.length === 0) return [{ state, told: {} }];
  return acts.flatMap((first) => {
    const [answer, next] = MODEL[first.act][state] ?? ['approval_closed', state];
    const others = acts.filter((other) => other !== first);
    return histories(next, others).map((rest) => ({ ...rest, told: { ...rest.told, [first.index]: answer } }));
  });
}

/** Moves a request's end into the past, as the passing of time would. PostgreSQL's clock cannot be faked. */
const expire = (store, id) =>
  store.transact('default', (tx) => {
    const stored = tx.get(approvals, id);
    const { status, expiresAt } = stored.approval;
    if (!MODEL.expire[status] || expiresAt === 1) return 'approval_closed';
    tx.put(approvals, id, { ...stored, approval: { ...stored.approval, expiresAt: 1 } });
    return 'done';
  });

async function perform(gate, store, request, act) {
  if (act === 'expire') return expire(store, request.approvalId);
  if (act !== 'call') {
    return gate.approvals[act](request.approvalId, { by }).then(
      () => 'done',
      (error) => error.code,
    );
  }
  const session = await gate.session({ id: request.session });
  const proposal = { id: request.id, tool: 'pay', args: { name: request.name } };
  let outcome = await session.call(proposal);
  // The other node is running it.
  if (outcome.status === 'pending' && !outcome.approvalId) outcome = await session.call(proposal, { wait: 30_000 });
  request.approvalId ??= outcome.approvalId;
  return outcome.status === 'denied' ? codesOf(outcome)[0] : outcome.status;
}

const actor = fc.record({
  node: fc.nat(1),
  act: fc.constantFrom('call', 'call', 'call', 'approve', 'approve', 'approve', 'reject', 'withdraw', 'expire'),
});
const steps = fc.array(
  fc.record({ request: fc.nat(2), actors: fc.array(actor, { minLength: 1, maxLength: 3 }), restart: fc.nat(39) }),
  { minLength: 6, maxLength: 14 },
);

describe.each(useBackends())('$name', (backend) => {
  test('an approval runs its call once, and nothing else runs it', { timeout: 12_000 * RUNS }, async () => {
    const ran = [];
    const options = { store: await backend.create(), tools: { pay: { run: async ({ name }) => ran.push(name) } } };
    const nodes = [await createGate(options), await createGate(options)];
    onTestFinished(() => Promise.all(nodes.map((gate) => gate.close())));
    const store = await open(options.store);
    const reached = new Set();
    let sessions = 0;

    const property = fc.asyncProperty(steps, async (plan) => {
      const session = `s${sessions++}`;
      const requests = ['a', 'b', 'c'].map((id) => ({ id, session, name: `${session}${id}`, state: 'new' }));
      for (const step of plan) {
        const request = requests[step.request];
        const acts = step.actors.map(({ node, act }, index) => ({
          node,
          index,
          act: request.approvalId ? act : 'call',
        }));
        const answers = await Promise.all(acts.map(({ node, act }) => perform(nodes[node], store, request, act)));
        if (nodes[step.restart]) {
          await nodes[step.restart].close();
          nodes[step.restart] = await createGate(options);
        }
        const { status } = await nodes[0].approvals.get(request.approvalId);
        expect(histories(request.state, acts)).toContainEqual({ state: status, told: { ...answers } });
        expect(ran.filter((name) => name === request.name)).toHaveLength(status === 'spent' ? 1 : 0);
        request.state = status;
        reached.add(status);
      }
    });
    await fc.assert(property, { numRuns: RUNS });
    expect([...reached].sort()).toEqual(['approved', 'expired', 'pending', 'rejected', 'spent', 'withdrawn']);
    expect((await nodes[0].audit.verify()).ok).toBe(true);
  });
});
