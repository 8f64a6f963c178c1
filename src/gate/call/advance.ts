import { currentApproval, isOpen, moveTo, type StoredApproval } from '../../approvals/lifecycle.js';
import type { Approval } from '../../approvals/types.js';
import { refused } from '../../decide/assess.js';
import type { Decision, DecisionReason } from '../../decide/types.js';
import { spend, waitFor } from '../../limits/budget.js';
import { withFailure } from '../../limits/loop.js';
import { reserve, updateMeter } from '../../limits/meter.js';
import type { Transaction } from '../../store/types.js';
import { haltReason } from '../halts.js';
import type { Outcome } from '../session-api.js';
import { ask } from './ask.js';
import { type Attempt, earlierCall } from './attempt.js';
import { currentCall } from './cut-off.js';
import { keptDecision } from './discreet.js';
import type { Inspection } from './inspect.js';
import { callEntry, denied, loggedReasons, pending, stillRunning } from './outcomes.js';
import { actionKey, type CallRecord, openActions, waitingCalls, waitingKey } from './records.js';
import { start } from './start.js';

export type Step =
  | { readonly is: 'over'; readonly outcome: Outcome; readonly heldBy?: string }
  /** Without an approval, it waits for its own earlier attempt, which is still running. */
  | { readonly is: 'waiting'; readonly outcome: Outcome; readonly approval?: Approval; readonly forMs?: number }
  | { readonly is: 'cleared'; readonly record: CallRecord; readonly decision: Decision }
  /** The store changed since the inspection, which must be made again. */
  | { readonly is: 'stale' };

const STALE: Step = { is: 'stale' };
const CANCELLED: DecisionReason = { layer: 'approval', code: 'cancelled', message: 'the call was cancelled' };

/** Steps 4 to 6 as one transaction: replays, limits, the approval, and the intent to run. */
export function advance(tx: Transaction, attempt: Attempt, inspection: Inspection, checkMs?: number): Step {
  const { seat, options } = attempt;
  const { decision } = inspection;
  const earlier = earlierCall(tx, attempt);
  const record = earlier.record && currentCall(tx, earlier.record.facts.callId);
  const facts = { ...attempt.facts, callId: record?.facts.callId ?? attempt.facts.callId, checkMs };
  const refuse = (reason: DecisionReason | undefined, more?: Partial<Outcome>): Extract<Step, { is: 'over' }> => {
    const final = reason ? refused(decision, reason) : decision;
    const reasons = loggedReasons(keptDecision(attempt, final), attempt.terms.policy.screen);
    tx.append(callEntry('denied', facts, final, { reasons, approvalId: more?.approvalId }));
    return { is: 'over', outcome: denied(facts.callId, final, more) };
  };

  if (record && record.facts.fingerprint !== facts.fingerprint) {
    const message =
      'this call id was already used with other arguments, or what they point to has changed; use a new id';
    return refuse({ layer: 'compile', code: 'id_reused', message });
  }
  if (record?.outcome) return { is: 'over', outcome: record.outcome };
  if (record?.state === 'running' && decision.effect !== 'read') {
    return { is: 'waiting', outcome: stillRunning(facts.callId, record.run?.decision ?? decision) };
  }

  const isWaiting = record?.state === 'waiting';
  const stored = isWaiting && record.approvalId ? currentApproval(tx, record.approvalId) : undefined;
  if (isWaiting && !(stored && isOpen(stored.approval))) {
    stopWaiting(tx, attempt, facts, stored?.approval.status === 'rejected');
    return refuse(closedReason(stored?.approval), { approvalId: record.approvalId });
  }

  const halted = haltReason(tx, facts.agent, seat.lineage);
  const obstacle = decision.verdict === 'deny' ? undefined : options.signal?.aborted ? CANCELLED : halted;
  if (decision.verdict === 'deny' || obstacle) {
    if (stored) withdraw(tx, attempt, facts, stored);
    return refuse(obstacle, stored && { approvalId: stored.approval.id });
  }
  const heldBy = decision.effect === 'read' ? undefined : unsettledTwin(tx, facts);
  if (heldBy) {
    const message =
      'the same action was tried before and its result is not known; it is held until a person settles that, so do not repeat it';
    return { ...refuse({ layer: 'run', code: 'unsettled_action', message }), heldBy };
  }

  const isCleared =
    inspection.ready === 'run' && (!inspection.approvalId || inspection.approvalId === stored?.approval.id);
  if (stored?.approval.status === 'pending' && !isCleared) return waitingOn(tx, stored.approval, decision);
  if (inspection.ready === 'nothing' || (inspection.ready === 'run' && !isCleared)) return STALE;
  if (inspection.ready === 'ask' && inspection.replaces !== stored?.approval.id) return STALE;

  // A call pays once, when it is first made. Coming back for its answer is free.
  const excess = isWaiting ? undefined : charge(tx, attempt);
  if (excess)
    return refuse({ layer: 'limit', code: excess.code, message: excess.message }, { retryAfter: excess.retryAfter });

  if (inspection.ready === 'ask') {
    if (stored) moveTo(tx, stored, 'withdrawn');
    return waitingOn(tx, ask(tx, attempt, facts, inspection), decision);
  }
  if (stored) {
    moveTo(tx, stored, stored.approval.status === 'approved' ? 'spent' : 'withdrawn');
    stopWaiting(tx, attempt, facts, false);
  }
  const approval = stored?.approval.status === 'approved' ? stored.approval : undefined;
  const readied = { ...inspection, decision: keptDecision(attempt, decision) };
  return { is: 'cleared', record: start(tx, attempt, facts, readied, approval), decision };
}

function waitingOn(tx: Transaction, approval: Approval, { policyHash }: Decision): Step {
  const { id, callId, effect, risk, reasons, approverRoles, expiresAt } = approval;
  const decision: Decision = { verdict: 'ask', effect, risk, reasons, approverRoles, policyHash };
  return { is: 'waiting', outcome: pending(callId, decision, id), approval, forMs: expiresAt - tx.now };
}

function charge(tx: Transaction, { seat, facts, terms }: Attempt): ReturnType<typeof reserve> {
  const { session, subject, tool, fingerprint, callId } = facts;
  const excess = reserve(tx, { session, credential: seat.credential, tool, fingerprint, limits: terms.limits });
  if (!excess || excess.enforced) return excess;
  tx.append({
    category: 'billing',
    event: 'limit.shadow',
    session,
    subject,
    tool,
    callId,
    code: excess.code,
    message: excess.message,
  });
  return undefined;
}

function unsettledTwin(tx: Transaction, facts: CallRecord['facts']): string | undefined {
  return tx.get(openActions, actionKey(facts))?.find((callId) => currentCall(tx, callId)?.state === 'uncertain');
}

function withdraw(tx: Transaction, attempt: Attempt, facts: CallRecord['facts'], stored: StoredApproval): void {
  moveTo(tx, stored, 'withdrawn');
  stopWaiting(tx, attempt, facts, false);
}

/** Lets the turn's clock run again. A rejection counts as a failure, so that asking over and over trips the loop breaker. */
function stopWaiting(tx: Transaction, { terms }: Attempt, facts: CallRecord['facts'], wasRejected: boolean): void {
  const isFirstNews = tx.get(waitingCalls, waitingKey(facts))?.callId === facts.callId;
  if (isFirstNews) tx.delete(waitingCalls, waitingKey(facts));
  updateMeter(tx, facts.session, ({ budget, failures }) => ({
    budget: waitFor(spend(budget, terms.limits, tx.now), facts.callId),
    failures: wasRejected && isFirstNews ? withFailure(failures, facts.fingerprint, tx.now) : failures,
  }));
}

function closedReason(approval: Approval | undefined): DecisionReason {
  if (approval?.status === 'rejected') {
    const why = approval.comment ? `: ${approval.comment}` : '';
    return { layer: 'approval', code: 'approval_rejected', message: `a person rejected this call${why}` };
  }
  if (approval?.status === 'withdrawn') {
    return { layer: 'approval', code: 'approval_withdrawn', message: 'the request for this call was withdrawn' };
  }
  const message =
    'the request expired before the call could run; nobody refused it, so it may be made again as a new call';
  return { layer: 'approval', code: 'approval_expired', message };
}
