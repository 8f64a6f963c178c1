// Reads a call's state from the store.
import { approvals, currentApproval, isOpen, isOverdue } from '../../approvals/lifecycle.js';
import type { DecisionReason } from '../../decide/types.js';
import { runningTotals } from '../../limits/totals.js';
import type { Transaction, View } from '../../store/types.js';
import { haltReason } from '../halts.js';
import { openCallsOf, twinOf } from './actions.js';
import type { Attempt } from './attempt.js';
import { currentCall } from './cut-off.js';
import { type CallRecord, calls, proposedFingerprint, waitingCalls, waitingKey } from './records.js';
import { type CallState, openRequestOf, type Standing } from './state.js';

const CANCELLED: DecisionReason = { layer: 'approval', code: 'cancelled', message: 'the call was cancelled' };

/** The call that this attempt goes on with: that of its id or, with none, the one that waits with its fingerprint. */
export function earlierCall(view: View, { facts, identified, policy }: Attempt): CallRecord | undefined {
  if (identified) return view.get(calls, facts.callId);
  const waiting = view.get(waitingCalls, waitingKey(facts));
  const record = waiting && view.get(calls, waiting.callId);
  const approval = record?.state === 'waiting' ? view.get(approvals, record.approvalId ?? '')?.approval : undefined;
  if (!approval || approval.status === 'withdrawn') return undefined;
  // An answer that nobody came back for does not apply to the same request much later.
  const closedAt = approval.status === 'rejected' ? (approval.decidedAt ?? 0) : approval.expiresAt;
  return view.now > closedAt + policy.approvalTimeoutMs ? undefined : record;
}

function stateOf(view: View, attempt: Attempt, record: CallRecord | undefined): CallState {
  if (!record) return { name: 'new' };
  if (proposedFingerprint(record.facts) !== proposedFingerprint(attempt.facts)) return { name: 'conflicting' };
  if (record.outcome) return { name: 'finished', outcome: record.outcome };
  if (record.state === 'running' && attempt.call.effect !== 'read')
    return { name: 'running', decision: record.run?.decision };
  if (record.state !== 'waiting') return { name: 'new', approvalId: record.approvalId };
  const { approvalId = '' } = record;
  const request = view.get(approvals, approvalId);
  if (!request || !isOpen(request.approval) || isOverdue(request.approval, view.now))
    return { name: 'closed', approvalId, request };
  return { name: request.approval.status === 'approved' ? 'approved' : 'waiting', request };
}

export function standingOf(view: View, attempt: Attempt): Standing {
  const { session, options, call, facts, submission } = attempt;
  const record = earlierCall(view, attempt);
  const state = stateOf(view, attempt, record);
  const { approval, correction } = openRequestOf(state) ?? {};
  const isNewlyCorrected = correction && correction.id !== submission.corrected?.id;
  return {
    state,
    corrected: isNewlyCorrected ? { ...correction, proposed: record?.facts.proposed } : undefined,
    totals: runningTotals(view, call.shares, approval?.id),
    stopped: options.signal?.aborted ? CANCELLED : haltReason(view, session.record.agent, session.lineage),
    twin: call.effect === 'read' ? undefined : twinOf(view, facts),
  };
}

/** The same, after closing whatever has run out of time. The attempt takes the id of the call that it goes on with. */
export function currentStanding(tx: Transaction, given: Attempt): { attempt: Attempt; standing: Standing } {
  const earlier = earlierCall(tx, given);
  const { callId } = (earlier ?? given).facts;
  for (const id of [callId, ...openCallsOf(tx, given.facts)]) currentCall(tx, id);
  if (earlier?.state === 'waiting' && earlier.approvalId) currentApproval(tx, earlier.approvalId);
  const facts = { ...given.facts, callId, checkMs: given.submission.checkMs };
  const attempt = { ...given, identified: true, facts };
  return { attempt, standing: standingOf(tx, attempt) };
}
