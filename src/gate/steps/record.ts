import { messageOf } from '../../base/errors.js';
import { parsedJson } from '../../base/json.js';
import { refused } from '../../decide/assess.js';
import type { Decision } from '../../decide/types.js';
import { countOutcome, countRefusal } from '../../limits/meter.js';
import { giveBack } from '../../limits/totals.js';
import type { Screen } from '../../screen/types.js';
import type { Transaction } from '../../store/types.js';
import { forgetDone, markDone, releaseAction } from '../call/actions.js';
import { factsOf, type Submission } from '../call/attempt.js';
import { announceUncertain } from '../call/cut-off.js';
import { digestOf } from '../call/logged-args.js';
import { callEntry, denied, loggedReasons, type Progress, toolNameOf, withNotice } from '../call/outcomes.js';
import { type CallFacts, calls } from '../call/records.js';
import { redactDecision } from '../call/redact.js';
import { recordSeal, sealSnapshot, withWarnings } from '../call/snapshot.js';
import type { Refusal } from '../call/state.js';
import type { Outcome } from '../session-api.js';
import type { SessionPolicy } from '../session-context.js';
import type { Ended } from './run.js';
import { noteContent, type ScreenedOutcome } from './screen.js';

const PARSED_FOR_LOG = 1_000_000;
const RESULT_NOT_KEPT = 'This call has already run. Its host has the result.';

/** Step 8: commits the outcome to the log before anyone sees it. */
export async function record(ended: Ended, { content, ...screened }: ScreenedOutcome): Promise<Outcome> {
  const { session, record: started, tool, call, ending } = ended;
  const { facts, approver, approvers, approvalId, run } = started;
  const { callId } = facts;
  const { policy } = session;
  const sealed = await sealSnapshot(policy, ended);
  const outcome = withWarnings(withNotice(screened.outcome, facts, call.args, policy.screen), ended.warning, sealed);
  const { status } = outcome;
  const result = content && loggedResult(content.parts, tool?.labels.logResult ? policy.screen : undefined);
  const findings = outcome.findings.length > 0 ? outcome.findings.map(({ code }) => code) : undefined;
  const isError = 'error' in ending;
  const cause =
    isError && status === 'uncertain' ? policy.screen.redactorFor(call.args)(messageOf(ending.error)) : undefined;

  return session.transact((tx) => {
    const stored = tx.get(calls, callId);
    const wasSettled = stored?.state === 'finished';
    if (started.state !== 'read') {
      // The host reported twice, or a person settled the call while it still ran.
      if (wasSettled && !run.runner) return ended.hostKeepsResult ? outcome : (stored.outcome ?? outcome);
      const wasUncertain = stored?.state === 'uncertain' && status !== 'uncertain';
      if (wasUncertain) tx.emit('call.settled', { callId, session: facts.session, tool: facts.tool });
      // The model may have been told that the result is not known, and try again.
      if (status === 'ok' && wasUncertain) markDone(tx, facts, started.at);
      else if (status === 'ok' && approver) forgetDone(tx, facts);
      storeOutcome(tx, ended, outcome, cause);
      if (sealed) recordSeal(tx, policy, facts, sealed);
    }
    // One that was settled as not done has given them back already.
    if (status === 'failed' && !wasSettled) giveBack(tx, run.reserved);
    const durationMs = tx.now - started.at;
    const wrote = call.effect !== 'read';
    countOutcome(tx, facts, policy.limits, { ok: status === 'ok', wrote, durationMs, waited: approver !== undefined });
    const details = { reasons: run.reasons, approver, approvers, approvalId, durationMs, result, findings };
    tx.append(callEntry(status, facts, run.decision, details));
    if (content) noteContent(tx, session, content, { callId, tool: facts.tool }, { ...call, tool, isError });
    return outcome;
  });
}

/** With a `screen`, the result itself is kept too. */
function loggedResult(parts: readonly unknown[], screen: Screen | undefined): object {
  const text = parts.map((part) => (typeof part === 'string' ? part : JSON.stringify(part))).join('\n');
  return { ...digestOf(text), value: screen?.forLog(parts.length === 1 ? parts[0] : parts) };
}

function storeOutcome(
  tx: Transaction,
  { record, call, hostKeepsResult }: Ended,
  outcome: Outcome,
  cause: string | undefined,
): void {
  const { facts } = record;
  if (outcome.status === 'uncertain') {
    tx.put(calls, facts.callId, { ...record, state: 'uncertain', outcome, cause });
    announceUncertain(tx, facts);
    return;
  }
  const isRead = call.effect === 'read';
  const kept = hostKeepsResult ? { ...outcome, text: RESULT_NOT_KEPT, value: undefined, findings: [] } : outcome;
  const ended = isRead
    ? ({ state: 'read', outcome: undefined } as const)
    : ({ state: 'finished', outcome: kept } as const);
  if (record.run.oneOff) tx.delete(calls, facts.callId);
  else tx.put(calls, facts.callId, { ...record, ...ended, run: undefined });
  if (!isRead) releaseAction(tx, facts);
}

/** Step 8 for a call that does not run. Once a session loops on refusals, they are counted and only a few are logged. */
export function recordRefusal(
  tx: Transaction,
  { policy, facts, call }: { policy: SessionPolicy; facts: CallFacts; call: { readonly args: unknown } },
  { decision: given, heldBy, approvalId, retryAfter }: Refusal,
): Progress {
  const { loop, isLogged, count } = countRefusal(tx, facts.session, policy.limits);
  const decision = loop && given.reasons[0]?.code !== loop.code ? refused(given, { layer: 'limit', ...loop }) : given;
  if (isLogged) {
    const reasons = loggedReasons(redactDecision(decision, policy.screen, call.args, facts.args), policy.screen);
    tx.append(callEntry('denied', facts, decision, { reasons, approvalId, refusals: loop && count }));
  }
  const more = { ...(approvalId && { approvalId }), ...(retryAfter && { retryAfter }) };
  return {
    is: 'over',
    outcome: withNotice(denied(facts.callId, decision, more), facts, call.args, policy.screen),
    heldBy,
  };
}

/** The same for a proposal that never became a call. */
export function recordInvalid(submission: Submission, decision: Decision): Promise<Progress> {
  const { session, proposal } = submission;
  const args = typeof proposal.args === 'string' ? fieldsIn(proposal.args) : (proposal.args ?? {});
  const invalid = { policy: session.policy, facts: factsOf(submission, toolNameOf(proposal), args), call: { args } };
  return session.transact((tx) => recordRefusal(tx, invalid, { decision }));
}

/** Fields are redacted by their names. Broken JSON has no fields, so the log gets only its size. */
const fieldsIn = (text: string): unknown =>
  (text.length <= PARSED_FOR_LOG && parsedJson(text)) || `${text.length} characters that were not read as JSON`;
