// Usage: node refunding-process.mjs POLICY_JSON STORE. Makes one approved refund; the test kills it on the way.
import { createGate } from 'gatelatch';

const [policy, store] = process.argv.slice(2);
const gate = await createGate({ policy: JSON.parse(policy), store });
const session = await gate.session({ id: 'ticket', principal: { subject: 'alice', tenant: 'acme' } });
const by = { subject: 'supervisor', roles: ['REFUND_APPROVER'] };
await session.call(
  { id: 'first', tool: 'issue_refund', args: { amount: 500 } },
  { wait: 30_000, onPending: ({ id }) => gate.approvals.approve(id, { by }) },
);
