import type { Approval } from '../../approvals/types.js';
import { GateError, UncertainError } from '../../base/errors.js';
import { exactArguments } from '../../decide/compile.js';
import type { OriginCall } from '../../decide/origin/types.js';
import type { Tool } from '../../decide/tool.js';
import type { Decision } from '../../decide/types.js';
import { waitFor } from '../../limits/budget.js';
import { updateMeter } from '../../limits/meter.js';
import { addShares } from '../../limits/totals.js';
import type { Transaction } from '../../store/types.js';
import type { Manifest } from '../../undo/index.js';
import { openAction } from '../call/actions.js';
import { noteQuestion, rememberYes } from '../call/answer.js';
import type { Attempt } from '../call/attempt.js';
import { callEntry, loggedReasons, pending, withNotice } from '../call/outcomes.js';
import { callIdOf, calls, idempotencyKeyOf, type Run, type RunningRecord, undoRecords } from '../call/records.js';
import { redactDecision } from '../call/redact.js';
import { thisRunner } from '../call/runner.js';
import { recordSnapshot, type Snapshot } from '../call/snapshot.js';
import { supervise } from '../call/supervise.js';
import { noteWrittenSecrets } from '../call/unseen-secrets.js';
import { checkedName } from '../inputs.js';
import { learnProjectSecrets } from '../project-secrets.js';
import type { Clearance, Outcome, Report } from '../session-api.js';
import type { SessionContext } from '../session-context.js';

/** Time for a call that ran to its time-out to record that, before another process does. */
const GRACE_MS = 10_000;
/** A host that may drop a call can also leave it at its own prompt for long. */
const HOST_PROMPT_MS = 3_600_000;

/** A call whose intent is on record, and which may now run. */
export interface Started {
  readonly is: 'started';
  readonly attempt: Attempt;
  readonly record: RunningRecord;
  readonly manifest?: Manifest;
  readonly warning?: string;
}

/** A call that has run. `tool` is absent if a policy reload took it away meanwhile. */
export interface Ended {
  readonly session: SessionContext;
  readonly record: RunningRecord;
  readonly tool?: Tool;
  readonly call: OriginCall;
  readonly manifest?: Manifest;
  readonly warning?: string;
  /** It goes on in the background. */
  readonly running?: boolean;
  /** Its host sends the result with every report, so the store keeps no copy. */
  readonly hostKeepsResult?: boolean;
  readonly ending: { readonly result: unknown } | { readonly error: unknown };
}

/** Step 6, first half: records that the call is about to run. For a write this reaches the disk first. */
export function recordIntent(
  tx: Transaction,
  attempt: Attempt,
  given: Decision,
  snapshot: Snapshot | undefined,
  approval: Approval | undefined,
): Started {
  const { policy, call, facts, named, options } = attempt;
  const { callId, session } = facts;
  const { args, effect, readings } = call;
  const { hosted } = options;
  const decision = redactDecision(given, policy.screen, args, facts.args);
  const isAtHostPrompt = decision.verdict === 'ask' && !approval;
  const mayDrop = hosted && (options.mayDrop || isAtHostPrompt);
  const deadline = tx.now + (mayDrop ? HOST_PROMPT_MS : call.tool.timeoutMs + GRACE_MS);
  const reasons = loggedReasons(decision, policy.screen);
  const reserved = addShares(tx, call.shares);
  const run: Run = { decision, reasons, deadline, mayDrop, ...(reserved.length > 0 && { reserved }) };
  const approvalId = approval?.id;
  const people = approval?.approvals?.map(({ by }) => by.subject) ?? [];
  const approver = isAtHostPrompt ? 'host' : people.at(-1);
  const approvers = people.length > 1 ? people : undefined;
  const begun = { facts, named, at: tx.now, approvalId, approver, approvers };
  const oneOff = !hosted && !named && !approval && !tx.get(calls, callId);

  // A read that the gate runs itself may be repeated freely, so only its id is kept.
  if (effect === 'read' && !hosted) {
    if (!oneOff) tx.put(calls, callId, { state: 'read', ...begun });
    return { is: 'started', attempt, record: { state: 'read', ...begun, run } };
  }

  const whole = (hosted || call.tool.labels.lookUp) && { call: { args, effect, readings } };
  const runner = hosted ? undefined : thisRunner();
  const record: RunningRecord = { state: 'running', ...begun, run: { ...run, ...whole, oneOff, runner } };
  tx.put(calls, callId, record);
  tx.append(callEntry('started', facts, decision, { reasons, approver: approval && approver, approvers, approvalId }));
  if (isAtHostPrompt) updateMeter(tx, session, ({ budget }) => ({ budget: waitFor(budget, callId, deadline) }));
  noteQuestion(tx, attempt, given);
  if (hosted && options.mayDrop) exposeToUnseen(tx, attempt);
  if (effect === 'read') return { is: 'started', attempt, record };

  if (!mayDrop) openAction(tx, facts);
  noteWrittenSecrets(tx, attempt.session, call);
  const warning = snapshot && recordSnapshot(tx, attempt, snapshot, mayDrop);
  attempt.session.runtime.exposure.noteWrite(tx, attempt.session.exposure, args);
  tx.flush();
  return { is: 'started', attempt, record, manifest: snapshot?.manifest, warning };
}

/** A host that may never report a call can still give its output to the model. */
function exposeToUnseen(tx: Transaction, { session, call, facts: { callId, tool } }: Attempt): void {
  const unseen = { source: { callId, tool }, parts: [], isError: true, suspicious: false };
  session.runtime.exposure.noteResult(tx, session.exposure, call.tool.origin, unseen);
}

/** Step 6, second half, where the gate runs the tool. */
export async function run({ attempt, record, manifest, warning }: Started): Promise<Ended> {
  const { session, call, options } = attempt;
  const { tool } = call;
  const ending = await supervise(attempt, (args, context) =>
    options.run ? options.run(args, context) : tool.labels.run?.(args, context),
  ).then(
    (result) => ({ result }),
    (error: unknown) => ({ error }),
  );
  if (call.effect !== 'read') learnProjectSecrets(session.policy, call.readings);
  return { session, record, tool, call, manifest, warning, ending };
}

/** Step 6, second half, where the host runs the tool: what it is told beforehand. */
export function handOver({ attempt, record: { facts, approvalId, run }, warning }: Started): Clearance {
  const { callId } = facts;
  const { decision } = run;
  const handed = {
    args: exactArguments(attempt.call),
    idempotencyKey: idempotencyKeyOf(facts),
    ...(warning && { warning }),
  };
  if (decision.verdict === 'ask' && !approvalId) return { ...pending(callId, decision), ...handed };
  return withNotice(
    { status: 'ok', callId, text: 'Cleared to run.', findings: [], approvalId, decision, ...handed },
    facts,
    attempt.call.args,
    attempt.policy.screen,
  );
}

/** The same call once the host has reported on it. A second report gets the outcome of the first. */
export async function reported(session: SessionContext, report: Report): Promise<Ended | Outcome> {
  const callId = report.callId ?? callIdOf(session, checkedName('id', report.id));
  const [record, undo] = await session.read(
    (view) => [view.get(calls, callId), view.get(undoRecords, callId)] as const,
  );
  const isOwn = record?.facts.session === session.id && record.facts.subject === session.record.subject;
  if (isOwn && record.state === 'finished' && record.outcome) return record.outcome;
  const run = isOwn ? record.run : undefined;
  if (!record || !run?.call || run.runner)
    throw new GateError('not_found', 'no such call was cleared in this session and is still open');

  await rememberYes(session, record);
  const Failure = report.uncertain ? UncertainError : Error;
  const hasFailed = report.error !== undefined || report.uncertain;
  const ending = hasFailed ? { error: new Failure(report.error ?? 'the host cannot tell') } : { result: report.result };
  const tool = session.admitted(record.facts.tool);
  const running = report.running || run.call.readings.some(({ background }) => background);
  learnProjectSecrets(session.policy, run.call.readings);
  const manifest = undo?.manifest;
  const hostKeepsResult = report.call !== undefined;
  return { session, record: { ...record, run }, tool, call: run.call, manifest, running, hostKeepsResult, ending };
}
