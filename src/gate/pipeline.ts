// The eight steps, in order. Each entry point is a slice of them:
//   check 1-3    request 1-5    call 1-8    before 1-6    after 7-8
import type { Approval } from '../approvals/types.js';
import type { PreparedCall } from '../decide/compile.js';
import type { Decision } from '../decide/types.js';
import type { Transaction } from '../store/types.js';
import { markTold } from './call/actions.js';
import { type Attempt, attemptOf, proposalOf, type Submission } from './call/attempt.js';
import { type Inspection, inspect, withUndoCheck } from './call/inspect.js';
import { type Progress, waiting } from './call/outcomes.js';
import { repeat } from './call/repeat.js';
import { currentStanding, standingOf } from './call/standing.js';
import { ALREADY_DONE, nextAction, type Standing, versionOf } from './call/state.js';
import { unrecorded } from './call/unrecorded.js';
import { lookUpFacts, needsFacts } from './facts.js';
import type { Clearance, Outcome, Proposal, Report } from './session-api.js';
import type { SessionContext } from './session-context.js';
import { repeatedReport } from './show.js';
import { admit } from './steps/admit.js';
import { approve, closeRequest, existingRequest } from './steps/approve.js';
import { assess } from './steps/assess.js';
import { type CompileOptions, compile } from './steps/compile.js';
import { limit } from './steps/limit.js';
import { record, recordInvalid, recordRefusal } from './steps/record.js';
import { type Ended, handOver, recordIntent, reported, run, type Started } from './steps/run.js';
import { screen } from './steps/screen.js';

/** Steps 1 and 2. A `Decision` is a refusal of a proposal that never became a call. */
async function prepare(
  session: SessionContext,
  proposal: Proposal,
  options: CompileOptions,
): Promise<PreparedCall | Decision> {
  const tool = admit(session, proposal); // 1
  return 'verdict' in tool ? tool : compile(session, tool, proposal, options); // 2
}

/** Step 3, with what the store knows of this call from before. A call that may go on is decided again with its facts. */
async function evaluate(attempt: Attempt): Promise<{ attempt: Attempt; standing: Standing; decision: Decision }> {
  const { session, call, submission } = attempt;
  const seen = await session.read((view) => {
    const standing = standingOf(view, attempt);
    return { attempt, standing, decision: assess(view, session, call, standing) }; // 3
  });
  submission.checkMs ??= Math.round((performance.now() - submission.beganAt) * 1000) / 1000;
  return needsFacts(call, seen.standing, seen.decision) ? evaluate(await lookUpFacts(attempt)) : seen;
}

/** Steps 4 and 5 and the intent of step 6, in one transaction. */
function advance(tx: Transaction, given: Attempt, { decision, plan }: Inspection): Progress | Started {
  const { attempt, standing } = currentStanding(tx, given);
  const { state } = standing;
  const { callId } = attempt.facts;
  const next = nextAction(standing, decision);
  if (next.action === 'replay') return { is: 'over', outcome: next.outcome };
  if (next.action === 'restart') return { is: 'corrected', callId, corrected: next.corrected };
  if (next.action === 'wait') return waiting(callId, next.on, tx.now, next.onTwin);
  if (next.action === 'refuse') {
    if (!next.heldBy) closeRequest(tx, attempt, state);
    if (next.decision.reasons[0] === ALREADY_DONE) markTold(tx, attempt.facts);
    return recordRefusal(tx, attempt, next);
  }
  if (plan?.madeFor !== versionOf(standing)) return { is: 'stale' };

  const refusal = limit(tx, attempt, state, decision); // 4
  if (refusal) return recordRefusal(tx, attempt, refusal);
  const approval = approve(tx, attempt, standing, decision, plan); // 5
  if (approval?.status === 'pending') return waiting(callId, approval, tx.now);
  return recordIntent(tx, attempt, decision, plan.snapshot, approval); // 6
}

/** Takes a proposal up to the moment when its tool may run, and then hands it to `proceed`, which must not throw. */
function submit(
  submission: Submission,
  proceed: (started: Started) => Clearance | Promise<Outcome>,
): Promise<Clearance> {
  const { session, options } = submission;
  return repeat(submission, async () => {
    const call = await prepare(session, proposalOf(submission), options);
    if ('verdict' in call) return recordInvalid(submission, call);
    return session.runtime.locks.hold(call.changes, async () => {
      const { attempt, standing, decision } = await evaluate(attemptOf(submission, call));
      const inspection = await inspect(attempt, standing, decision);
      const progress = await session.transact((tx) => advance(tx, attempt, inspection));
      return progress.is === 'started' ? { is: 'over', outcome: await proceed(progress) } : progress;
    });
  });
}

/** Steps 7 and 8. */
async function finish(ended: Ended): Promise<Outcome> {
  try {
    const screened = await screen(ended); // 7
    return await record(ended, screened); // 8
  } catch (error) {
    return unrecorded(ended.session, ended.record, error);
  }
}

export async function check(session: SessionContext, proposal: Proposal, options: CompileOptions): Promise<Decision> {
  const call = await prepare(session, proposal, options);
  if ('verdict' in call) return call;
  return withUndoCheck(session.policy, call, await session.read((view) => assess(view, session, call)));
}

/** Files the request of a call that needs one. Anything else is left, unrecorded and uncounted, to the call itself. */
export async function request(submission: Submission): Promise<Approval | undefined> {
  const { session, proposal, options } = submission;
  const call = await prepare(session, proposal, options);
  if ('verdict' in call) return undefined;
  const { attempt: given, ...seen } = await evaluate(attemptOf(submission, call));
  if (seen.standing.state.name !== 'new' || seen.standing.state.approvalId)
    return session.transact((tx) => existingRequest(tx, given));
  const assessed = await withUndoCheck(session.policy, call, seen.decision);
  if (assessed.verdict !== 'ask') return undefined;
  const { decision, plan } = await inspect(given, seen.standing, assessed);
  const approval = await session.transact((tx) => {
    const { attempt, standing } = currentStanding(tx, given);
    const { state } = standing;
    if (state.name !== 'new') return existingRequest(tx, attempt);
    if (!plan || nextAction(standing, decision).action !== 'proceed') return undefined;
    return limit(tx, attempt, state, decision) ? undefined : approve(tx, attempt, standing, decision, plan);
  });
  session.policy.notifier?.wake();
  return approval;
}

export const call = (submission: Submission): Promise<Outcome> =>
  submit(submission, async (started) => finish(await run(started)));

export const before = (submission: Submission): Promise<Clearance> => submit(submission, handOver);

export async function after(session: SessionContext, report: Report): Promise<Outcome> {
  const ended = await reported(session, report);
  return 'status' in ended ? repeatedReport(session, report, ended) : finish(ended);
}
