// The work that every fault is thrown at. It tells `note` what really ran, and what the gate acknowledged.
import { setImmediate as nextTurn } from 'node:timers/promises';

export const BUDGET = 10;
/** More calls than the budget allows: `look` reads, `note` writes at once, and `pay` needs two people. */
export const CALLS = ['pay', 'note', 'look', 'note', 'pay', 'note', 'look', 'pay', 'note', 'note', 'pay', 'note'];

/** Fewer than a session tries to write. */
export const MOST_NOTES = 5;
const NOTES = { name: 'notes', tools: ['note'], per: 'args.session', within: '1d', over: MOST_NOTES, risk: 'critical' };

export function gateOptions(note) {
  const tool = (name, labels) => ({
    ...labels,
    output: 'trusted',
    async run(_args, { callId, session }) {
      note({ ran: name, callId, session });
      await nextTurn();
      return 'done';
    },
  });
  return {
    tools: {
      look: tool('look', { effect: 'read' }),
      note: tool('note', { risk: 'low' }),
      pay: tool('pay', { quorum: 2 }),
    },
    policy: { totals: [NOTES], limits: { turn: { calls: BUDGET, seconds: 3600 } }, audit: { interval: 0.1 } },
  };
}

/** Makes one call, approves it if it asks, and makes it again. Everyone who works on a session uses the same ids. */
export async function makeCall(gate, session, index, note) {
  const call = async () => {
    const proposal = { id: `c${index}`, tool: CALLS[index], args: { session: session.id, index } };
    const outcome = await session.call(proposal);
    const { status, callId, text, decision } = outcome;
    const isFault = decision.reasons.some(({ layer, code }) => layer === 'run' && code !== 'unsettled_action');
    note(isFault ? { fault: decision.reasons[0].code, text } : { told: status, callId });
    return outcome;
  };
  const { status, approvalId, callId } = await call();
  if (status !== 'pending' || !approvalId) return;
  for (const subject of ['first', 'first', 'second']) {
    try {
      const approval = await gate.approvals.approve(approvalId, { by: { subject } });
      if (approval.status === 'approved') note({ told: 'approved', callId });
    } catch (error) {
      if (!['approval_closed', 'already_approved'].includes(error.code))
        note({ fault: error.code, text: error.message });
    }
  }
  await call();
}

/** Gives nothing if the store refused. */
export async function openTurn(gate, number, note) {
  try {
    const session = await gate.session({ id: `s${number}`, principal: { subject: 'agent', tenant: `t${number % 2}` } });
    await session.turn('Settle the open orders.', { id: 'only' });
    return session;
  } catch (error) {
    note({ fault: error.code, text: error.message });
    return undefined;
  }
}
