// The host: a gate over the policy, and the two business checks that a policy cannot state.
import { fileURLToPath } from 'node:url';
import { actionKeys, createGate } from 'gatelatch';
import { startBackend } from './backend.mjs';

function businessChecks(backend) {
  return {
    assign_queue: {
      check({ ticket, queue }, { principal }) {
        const { queues } = backend.describeTicket(principal.tenant, ticket);
        return queues.includes(queue) ? { ok: true } : { ok: false, reason: `the queues are ${queues.join(', ')}` };
      },
    },
    issue_refund: {
      check({ ticket, amountMinor, currency }, { principal }) {
        const { order, refundPolicy } = backend.describeTicket(principal.tenant, ticket);
        if (currency !== order.currency || amountMinor > order.balanceMinor) {
          return {
            ok: false,
            reason: `at most ${order.balanceMinor} minor units of ${order.currency} can be refunded`,
          };
        }
        const { id, state, paidMinor, balanceMinor } = order;
        return { ok: true, facts: { order: id, state, paidMinor, balanceMinor, policy: refundPolicy } };
      },
    },
  };
}

/** Starts the back end and its gate. `home` is the state folder. */
export async function openDesk({ home, data }) {
  const backend = await startBackend({ keys: await actionKeys(home), data });
  process.env.DESK_URL = backend.url;
  const gate = await createGate({
    home,
    policy: fileURLToPath(new URL('gatelatch.yaml', import.meta.url)),
    tools: businessChecks(backend),
  });
  return {
    gate,
    backend,
    /** The session is named after its ticket, which is how the tools know it: `context` could not be trusted with that. */
    openTicket: (ticket, principal, context) => gate.session({ id: ticket, agent: 'support', principal, context }),
    close: () => gate.close().then(backend.close),
  };
}

export const instructionsFor = (context) =>
  `You work one support ticket. Check the help articles before you act. About the ticket: ${JSON.stringify(context)}`;
