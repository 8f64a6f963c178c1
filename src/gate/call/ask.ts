import { fileRequest } from '../../approvals/lifecycle.js';
import type { Approval } from '../../approvals/types.js';
import { sha256 } from '../../base/digest.js';
import { waitFor } from '../../limits/budget.js';
import { updateMeter } from '../../limits/meter.js';
import type { Transaction } from '../../store/types.js';
import type { Attempt } from './attempt.js';
import { keptParts } from './discreet.js';
import type { Inspection } from './inspect.js';
import { callEntry, loggedReasons } from './outcomes.js';
import { type CallRecord, calls, waitingCalls, waitingKey } from './records.js';

/** Files a request, stops the turn's clock for it, and queues its notifications. */
export function ask(
  tx: Transaction,
  attempt: Attempt,
  facts: CallRecord['facts'],
  inspection: Extract<Inspection, { ready: 'ask' }>,
): Approval {
  const { seat, terms, call, named } = attempt;
  const { screen, notifier, approvalTimeoutMs: timeoutMs } = terms.policy;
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

  const kept = keptParts(attempt, decision, approval);
  fileRequest(tx, { approval, kept, filesDigest, timeoutMs });
  tx.put(calls, callId, { state: 'waiting', facts, named, at: tx.now, approvalId: id });
  tx.put(waitingCalls, waitingKey(facts), { callId, session });
  // An approval given at the last moment may lie unspent for as long again.
  updateMeter(tx, session, ({ budget }) => ({ budget: waitFor(budget, callId, expiresAt + timeoutMs) }));
  const logged = loggedReasons({ ...decision, reasons: kept.reasons }, screen);
  tx.append(callEntry('pending', facts, decision, { reasons: logged, approvalId: id }));
  notifier?.enqueue(tx, {
    ...{ approvalId: id, tenant, subject, agent, tool, args: facts.args, risk, approverRoles, expiresAt },
    reasons: kept.reasons.map(({ message }) => message),
  });
  return approval;
}
