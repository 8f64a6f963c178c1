import { fileRequest } from '../../approvals/lifecycle.js';
import type { Approval } from '../../approvals/types.js';
import { sha256 } from '../../base/digest.js';
import type { Args } from '../../base/types.js';
import { waitFor } from '../../limits/budget.js';
import { updateMeter } from '../../limits/meter.js';
import type { Transaction } from '../../store/types.js';
import type { Attempt } from './attempt.js';
import type { Inspection } from './inspect.js';
import { callEntry, loggedReasons } from './outcomes.js';
import { type CallRecord, calls, waitingCalls, waitingKey } from './records.js';

/** Files a request, stops the turn's clock for it, and queues its notifications. */
export function ask(
  tx: Transaction,
  { seat, terms, call, named }: Attempt,
  facts: CallRecord['facts'],
  inspection: Extract<Inspection, { ready: 'ask' }>,
): Approval {
  const { screen, notifier, approvalTimeoutMs: timeoutMs } = terms.rulebook;
  const { callId, session, subject, agent, tool, source, fingerprint } = facts;
  const { decision, filesDigest } = inspection;
  const { effect, risk, reasons, approverRoles, policyHash } = decision;
  const { tenant } = seat;
  // Derived, since the transaction may be run again. It is short because people type it.
  const id = sha256(`${callId}:${tx.now}:${tx.get(calls, callId)?.approvalId}`).slice(0, 14);
  const expiresAt = tx.now + timeoutMs;
  const approval: Approval = {
    ...{ id, status: 'pending', tenant, session, callId, agent, principal: seat.requester.principal },
    ...{ tool, source, args: call.args, fingerprint, effect, risk, reasons, approverRoles, policyHash },
    rationale: call.rationale,
    facts: inspection.facts,
    preview: inspection.preview,
    offers: inspection.offers,
    otherApprover: call.tool.labels.otherApprover ?? false,
    remembers: call.tool.labels.remember ?? false,
    createdAt: tx.now,
    expiresAt,
  };

  fileRequest(tx, { approval, loggedArgs: facts.args as Args, filesDigest, timeoutMs });
  tx.put(calls, callId, { state: 'waiting', facts, named, at: tx.now, approvalId: id });
  tx.put(waitingCalls, waitingKey(facts), { callId, session });
  // An approval given at the last moment may lie unspent for as long again.
  updateMeter(tx, session, ({ budget }) => ({ budget: waitFor(budget, callId, expiresAt + timeoutMs) }));
  tx.append(callEntry('pending', facts, decision, { reasons: loggedReasons(decision, screen), approvalId: id }));
  notifier?.enqueue(tx, {
    ...{ approvalId: id, tenant, subject, agent, tool, args: facts.args, risk, approverRoles, expiresAt },
    reasons: reasons.map(({ message }) => String(screen.forLog(message))),
  });
  return approval;
}
