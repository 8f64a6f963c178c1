import { missingFor, signoffsOf } from '../../approvals/approvers.js';
import { currentApproval, fileRequest, moveTo, type StoredApproval } from '../../approvals/lifecycle.js';
import { scheduleOf } from '../../approvals/schedule.js';
import type { Approval } from '../../approvals/types.js';
import { sha256 } from '../../base/digest.js';
import type { RunningTotal } from '../../decide/totals.js';
import type { Decision } from '../../decide/types.js';
import { spend, waitFor } from '../../limits/budget.js';
import { withFailure } from '../../limits/loop.js';
import { updateMeter } from '../../limits/meter.js';
import { holdShares } from '../../limits/totals.js';
import type { Transaction } from '../../store/types.js';
import { noteAskedTool } from '../call/asked-tools.js';
import type { Attempt } from '../call/attempt.js';
import type { AskPlan, Plan } from '../call/inspect.js';
import { callEntry, loggedReasons } from '../call/outcomes.js';
import { type CallRecord, calls, proposedFingerprint, waitingCalls, waitingKey } from '../call/records.js';
import { redactRequest } from '../call/redact.js';
import { earlierCall } from '../call/standing.js';
import { type CallState, isUnassessed, openRequestOf, type Standing } from '../call/state.js';
import type { CompiledPolicy } from '../compiled-policy.js';

/** Step 5: files the request of a call that must ask, or spends the approval of one that may run. Gives either. */
export function approve(
  tx: Transaction,
  attempt: Attempt,
  standing: Standing,
  decision: Decision,
  plan: Plan,
): Approval | undefined {
  if (decision.verdict === 'ask' || decision.observed) noteAskedTool(tx, attempt);
  const request = openRequestOf(standing.state);
  if (plan.to === 'run' && plan.isApproved && request) {
    const { approval } = moveTo(tx, request, 'spent');
    stopWaiting(tx, attempt, false);
    return { ...approval, approvals: signoffsOf(request.approval) };
  }
  // It keeps its id, which people have been given, unless others must now be called.
  const { approval } = request ?? {};
  const keepsId = approval && isUnassessed(approval) && `${approval.approverRoles}` === `${decision.approverRoles}`;
  if (plan.to === 'ask' && request && keepsId) {
    const assessed = {
      ...approval,
      ...assessedParts(attempt, decision, plan, standing.totals),
      approvals: plan.signoffs,
    };
    const completed = { ...request, approval: assessed, filesDigest: plan.filesDigest };
    return file(tx, attempt.policy, completed, attempt, standing.totals).approval;
  }
  closeRequest(tx, attempt, standing.state);
  return plan.to === 'ask' ? ask(tx, attempt, decision, plan, standing.totals) : undefined;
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
  const isOwn = facts && proposedFingerprint(facts) === proposedFingerprint(attempt.facts);
  return isOwn && approvalId ? currentApproval(tx, approvalId)?.approval : undefined;
}

/** The parts of a request that follow from its arguments. */
export function assessedParts(
  { call, facts: { fingerprint } }: Attempt,
  { effect, risk, reasons, approverRoles, quorum, policyHash }: Decision,
  { facts, preview, offers }: AskPlan,
  running: readonly RunningTotal[] = [],
) {
  const totals =
    running.length > 0 ? running.map(({ name, before, amount, over }) => ({ name, before, amount, over })) : undefined;
  return {
    args: call.args,
    fingerprint,
    effect,
    risk,
    reasons,
    approverRoles,
    quorum,
    policyHash,
    facts,
    preview,
    offers,
    totals,
  };
}

function ask(
  tx: Transaction,
  attempt: Attempt,
  decision: Decision,
  plan: AskPlan,
  totals: Standing['totals'],
): Approval {
  const { policy, call, facts, named, options } = attempt;
  const { callId, session, agent, tool, source } = facts;
  const { tenant, requester, runtime, exposure } = attempt.session;
  const { labels, visibleInput, serverOwned } = call.tool;
  const matching = call.tool.rules.filter(({ name }) => decision.reasons.some(({ rule }) => rule === name));
  const rules = matching.map(({ approverRoles, approvals }) => ({ approver: approverRoles, approvals }));
  const schedule = scheduleOf(policy.document.approvals, labels, rules);
  // Derived, since the transaction may be run again. It is short because people type it.
  const id = sha256(`${callId}:${tx.now}:${tx.get(calls, callId)?.approvalId}`).slice(0, 14);
  const approval: Approval = {
    ...{ id, status: 'pending', tenant, session, callId, agent, principal: requester.principal, tool, source },
    connection: attempt.session.connection,
    ...assessedParts(attempt, decision, plan, totals),
    rationale: call.rationale,
    excerpts: runtime.exposure.excerpts(tx, exposure, decision.reasons, (text) => String(policy.screen.forLog(text))),
    otherApprover: labels.otherApprover ?? false,
    remembers: labels.remember ?? false,
    approvals: plan.signoffs,
    // A request shows a long integer as text, which could not be told from text when it came back.
    correctable:
      options.keepsArgs || call.longIntegers?.length
        ? undefined
        : { input: visibleInput, fixed: serverOwned.map(([name]) => name) },
    createdAt: tx.now,
    expiresAt: tx.now + schedule.timeoutMs,
  };
  const { corrected } = attempt.submission;
  const correction = corrected && { id: corrected.id, args: corrected.args, by: corrected.by };
  const request = { approval, filesDigest: plan.filesDigest, ...schedule, cwd: options.cwd, correction };
  const stored = file(tx, policy, request, { facts, named }, totals);
  notify(tx, policy, stored);
  return stored.approval;
}

/** Files a request, holds its shares of the totals, and stops the turn's clock for it. */
export function file(
  tx: Transaction,
  { screen }: CompiledPolicy,
  request: Omit<StoredApproval, 'kept'>,
  { facts, named }: Pick<CallRecord, 'facts' | 'named'>,
  totals: readonly RunningTotal[] = [],
): StoredApproval {
  const { callId, session } = facts;
  const { correction, timeoutMs } = request;
  const proposed = correction && { args: facts.proposed?.args, correctedBy: correction.by };
  const approval = {
    ...request.approval,
    proposed,
    missing: missingFor(request.approval, signoffsOf(request.approval)),
  };
  const { id, expiresAt } = approval;
  const kept = redactRequest(screen, facts.args, approval);
  const stored = { ...request, approval, kept };
  fileRequest(tx, stored);
  holdShares(tx, totals, id, { expiresAt, timeoutMs });
  tx.put(calls, callId, { state: 'waiting', facts, named, at: tx.now, approvalId: id });
  tx.put(waitingCalls, waitingKey(facts), { callId, session });
  // An approval given at the last moment may stay unspent for as long again.
  updateMeter(tx, session, ({ budget }) => ({ budget: waitFor(budget, callId, expiresAt + timeoutMs) }));
  const details = { reasons: loggedReasons(kept, screen), approvalId: id };
  tx.append(callEntry('pending', facts, { ...approval, verdict: 'ask' }, details));
  return stored;
}

export function notify(tx: Transaction, { notifier }: CompiledPolicy, stored: StoredApproval): void {
  const { approval, kept, standIns = {} } = stored;
  const { id, tenant, principal, agent, tool, risk, approverRoles, expiresAt } = approval;
  notifier?.enqueue(
    tx,
    {
      ...{
        approvalId: id,
        tenant,
        subject: principal.subject,
        agent,
        tool,
        args: kept.args,
        risk,
        approverRoles,
        expiresAt,
      },
      reasons: kept.reasons?.map(({ message }) => message) ?? [],
      standIns: approval.standIns,
    },
    Object.values(standIns),
  );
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
