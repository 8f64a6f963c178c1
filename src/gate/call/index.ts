import { GateError, messageOf, UncertainError } from '../../base/errors.js';
import { assess, conclude, isRefused, NO_HISTORY, refused } from '../../decide/assess.js';
import { argumentsFor, copyArguments } from '../../decide/compile.js';
import type { Decision, DecisionReason } from '../../decide/types.js';
import { checkedName } from '../inputs.js';
import type { BeforeOptions, CallOptions, CheckOptions, Clearance, Outcome, Proposal, Report } from '../session-api.js';
import type { SessionContext } from '../session-context.js';
import { type Cleared, Passage } from './clear.js';
import { type Ending, finish } from './finish.js';
import { withUndoCheck } from './inspect.js';
import { judge } from './judge.js';
import { denied, pending, uncertain } from './outcomes.js';
import { prepare, refusal } from './prepare.js';
import { callIdOf, calls, idempotencyKeyOf, type Run, undoRecords } from './records.js';
import { contextOf, supervise } from './supervise.js';

/** Doubt closes: whatever goes wrong inside the gate becomes a refusal that says what. */
function faultReason(error: unknown): DecisionReason {
  const code = error instanceof GateError ? error.code : 'internal_error';
  return { layer: 'run', code, message: `the gate could not do its work: ${messageOf(error)}` };
}

function measure(
  seat: SessionContext,
  tool: string,
  { verdict, reasons }: Decision,
  checkMs: number,
  status?: Outcome['status'],
): void {
  const layer = reasons[0]?.layer;
  for (const listener of seat.runtime.listeners) {
    listener({ tenant: seat.tenant, tool: layer === 'admit' ? undefined : tool, verdict, status, layer, checkMs });
  }
}

export async function check(seat: SessionContext, proposal: Proposal, options: CheckOptions): Promise<Decision> {
  const began = seat.runtime.listeners.length > 0 ? performance.now() : undefined;
  let decision: Decision;
  try {
    const call = await prepare(seat, proposal, options);
    if ('verdict' in call) {
      decision = call;
    } else {
      const assessment = assess(call, seat.requester);
      decision = isRefused(assessment)
        ? conclude(call, assessment, NO_HISTORY, seat.terms.policy.hash)
        : await seat.runtime.store.read(seat.tenant, (view) => judge(view, seat, call, assessment));
      const changed = decision.verdict === 'allow' ? call.changes : [];
      if (changed.length > 0) decision = await withUndoCheck(seat.terms.policy, changed, decision);
    }
  } catch (error) {
    decision = refusal(seat, faultReason(error));
  }
  if (began !== undefined) measure(seat, proposal.tool, decision, performance.now() - began);
  return decision;
}

/** Takes a proposal through the first half of the pipeline, and hands it to `onCleared` if it may run. */
async function through<T extends Outcome>(
  passage: Passage,
  onCleared: (cleared: Cleared, run: Run) => T | Promise<T>,
): Promise<T | Outcome> {
  const { seat, proposal } = passage;
  let cleared: Cleared | Outcome;
  try {
    cleared = await passage.clear();
  } catch (error) {
    cleared = denied(passage.callId, refusal(seat, faultReason(error)));
  }
  let outcome: T | Outcome;
  try {
    outcome = 'attempt' in cleared ? await onCleared(cleared, cleared.record.run as Run) : cleared;
  } finally {
    if ('attempt' in cleared) cleared.release?.();
  }
  measure(seat, proposal.tool, outcome.decision, passage.checkMs ?? 0, outcome.status);
  return outcome;
}

export function call(seat: SessionContext, proposal: Proposal, options: CallOptions): Promise<Outcome> {
  return through(new Passage(seat, proposal, 'call', options), async ({ attempt, record, manifest }, run) => {
    const { call } = attempt;
    const { tool } = call;
    const { callId } = record.facts;
    const ids = { callId, idempotencyKey: idempotencyKeyOf(record.facts) };
    let ending: Ending;
    try {
      const args = await argumentsFor(call);
      const result = await supervise(seat, { timeoutMs: tool.timeoutMs, signal: options.signal }, (signal) => {
        const context = contextOf(seat, call, ids, signal);
        return options.run ? options.run(args, context) : tool.labels.run?.(args, context);
      });
      ending = { result };
    } catch (error) {
      ending = { error };
    }
    try {
      return await finish({ seat, record, run, tool, call, manifest, ending });
    } catch (error) {
      return unrecorded(callId, run.decision, error);
    }
  });
}

/** Nobody sees a result that the log does not have. */
function unrecorded(callId: string, decision: Decision, error: unknown): Outcome {
  if (decision.effect !== 'read')
    return uncertain(callId, decision, `its result could not be recorded: ${messageOf(error)}`);
  const text = `The result is withheld, because it could not be recorded: ${messageOf(error)}`;
  return denied(callId, refused(decision, faultReason(error)), { text });
}

export function before(seat: SessionContext, proposal: Proposal, options: BeforeOptions): Promise<Clearance> {
  return through<Clearance>(new Passage(seat, proposal, 'before', options), ({ attempt, record }, { decision }) => {
    const { callId } = record.facts;
    const handed = { args: copyArguments(attempt.call.args), idempotencyKey: idempotencyKeyOf(record.facts) };
    if (decision.verdict === 'ask' && !record.approvalId) return { ...pending(callId, decision), ...handed };
    return {
      status: 'ok',
      callId,
      text: 'Cleared to run.',
      findings: [],
      approvalId: record.approvalId,
      decision,
      ...handed,
    };
  });
}

export async function after(seat: SessionContext, report: Report): Promise<Outcome> {
  const callId = report.callId ?? callIdOf(seat, checkedName('id', report.id));
  const { record, undo } = await seat.runtime.store.read(seat.tenant, (view) => {
    return { record: view.get(calls, callId), undo: view.get(undoRecords, callId) };
  });
  const isOwn = record?.facts.session === seat.record.id && record.facts.subject === seat.record.subject;
  if (isOwn && record.state === 'finished' && record.outcome) return record.outcome;
  const run = isOwn ? record.run : undefined;
  if (!record || !run?.call || run.runner)
    throw new GateError('not_found', 'no such call was cleared in this session and is still open');

  const Failure = report.uncertain ? UncertainError : Error;
  const hasFailed = report.error !== undefined || report.uncertain;
  const ending = hasFailed ? { error: new Failure(report.error ?? 'the host cannot tell') } : { result: report.result };
  return finish({
    seat,
    record,
    run,
    tool: seat.admitted(record.facts.tool),
    call: run.call,
    manifest: undo?.manifest,
    ending,
  });
}
