import { currentApproval, fileRequest, moveTo } from '../../approvals/lifecycle.js';
import type { Approval } from '../../approvals/types.js';
import { sha256 } from '../../base/digest.js';
import type { Decision } from '../../decide/types.js';
import { spend, waitFor } from '../../limits/budget.js';
import { withFailure } from '../../limits/loop.js';
import { updateMeter } from '../../limits/meter.js';
import type { Transaction } from '../../store/types.js';
import type { Attempt } from '../call/attempt.js';
import type { AskPlan, Plan } from '../call/inspect.js';
import { callEntry, loggedReasons } from '../call/outcomes.js';
import { calls, waitingCalls, waitingKey } from '../call/records.js';
import { redactRequest } from '../call/redact.js';
import { earlierCall } from '../call/standing.js';
import type { CallState } from '../call/state.js';

/** Step 5: files the request of a call that must ask, or spends the approval of one that may run. Gives either. */
export function approve(
  tx: Transaction,
  attempt: Attempt,
  state: CallState,
  decision: Decision,
  plan: Plan,
): Approval | undefined {
  if (plan.to === 'run' && plan.isApproved && state.name === 'approved') {
    moveTo(tx, state.request, 'spent');
    stopWaiting(tx, attempt, false);
    return state.request.approval;
  }
  closeRequest(tx, attempt, state);
  return plan.to === 'ask' ? ask(tx, attempt, decision, plan) : undefined;
}

/** Ends a call's wait with no approval spent. A request that is still open is withdrawn, so that a late answer runs nothing. */
export function closeRequest(tx: Transaction, attempt: Attempt, state: CallState): void {
  if (state.name === 'waiting' || state.name === 'approved') moveTo(tx, state.request, 'withdrawn');
  else if (state.name !== 'closed') return;
  stopWaiting(tx, attempt, state.request?.approval.status === 'rejected');
}

/** The request that this call filed earlier, in whatever state. */
export function existingRequest(tx: Transaction, attempt: Attempt): Approval | undefined {
  const { facts, approvalId } = earlierCall(tx, attempt) ?? {};
  const isOwn = facts?.fingerprint === attempt.facts.fingerprint;
  return isOwn && approvalId ? currentApproval(tx, approvalId)?.approval : undefined;
}

/** Files a request, stops the turn's clock for it, and queues its notifications. */
function ask(tx: Transaction, attempt: Attempt, decision: Decision, plan: AskPlan): Approval {
  const { policy, call, facts, named } = attempt;
  const { screen, notifier, approvalTimeoutMs: timeoutMs } = policy;
  const { callId, session, subject, agent, tool, source, fingerprint } = facts;
  const { effect, risk, reasons, approverRoles, policyHash } = decision;
  const { tenant, requester } = attempt.session;
  // Derived, since the transaction may be run again. It is short because people type it.
  const id = sha256(`${callId}:${tx.now}:${tx.get(calls, callId)?.approvalId}`).slice(0, 14);
  const expiresAt = tx.now + timeoutMs;
  const { runtime, exposure } = attempt.session;
  const approval: Approval = {
    ...{ id, status: 'pending', tenant, session, callId, agent, principal: requester.principal },
    ...{ tool, source, args: call.args, fingerprint, effect, risk, reasons, approverRoles, policyHash },
    rationale: call.rationale,
    facts: plan.facts,
    preview: plan.preview,
    excerpts: runtime.exposure.excerpts(tx, exposure, reasons, (text) => String(screen.forLog(text))),
    offers: plan.offers,
    otherApprover: call.tool.labels.otherApprover ?? false,
    remembers: call.tool.labels.remember ?? false,
    createdAt: tx.now,
    expiresAt,
  };

  const kept = redactRequest(attempt, approval);
  fileRequest(tx, { approval, kept, filesDigest: plan.filesDigest, timeoutMs });
  tx.put(calls, callId, { state: 'waiting', facts, named, at: tx.now, approvalId: id });
  tx.put(waitingCalls, waitingKey(facts), { callId, session });
  // An approval given at the last moment may stay unspent for as long again.
  updateMeter(tx, session, ({ budget }) => ({ budget: waitFor(budget, callId, expiresAt + timeoutMs) }));
  tx.append(callEntry('pending', facts, decision, { reasons: loggedReasons(kept, screen), approvalId: id }));
  notifier?.enqueue(tx, {
    ...{ approvalId: id, tenant, subject, agent, tool, args: facts.args, risk, approverRoles, expiresAt },
    reasons: kept.reasons.map(({ message }) => message),
  });
  return approval;
}

/** Lets the turn's clock run again. A rejection counts once as a failure, so that asking over and over trips the loop breaker. */
function stopWaiting(tx: Transaction, { facts, policy }: Attempt, wasRejected: boolean): void {
  const wasWaiting = tx.get(waitingCalls, waitingKey(facts))?.callId === facts.callId;
  if (wasWaiting) tx.delete(waitingCalls, waitingKey(facts));
  updateMeter(tx, facts.session, ({ budget, failures }) => ({
    budget: waitFor(spend(budget, policy.limits, tx.now), facts.callId),
    failures: wasRejected && wasWaiting ? withFailure(failures, facts.fingerprint, tx.now) : failures,
  }));
}
