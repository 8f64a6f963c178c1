import { approverFault, type StoredApproval } from '../../approvals/lifecycle.js';
import type { Offer, Preview } from '../../approvals/types.js';
import { GateError, messageOf } from '../../base/errors.js';
import { distinct } from '../../base/lists.js';
import type { Args } from '../../base/types.js';
import { held, refused } from '../../decide/assess.js';
import { argumentsFor, copyArguments } from '../../decide/compile.js';
import type { Caller } from '../../decide/definition.js';
import { offersFor } from '../../decide/grants.js';
import type { Decision, DecisionReason } from '../../decide/types.js';
import type { Manifest, Survey } from '../../undo/index.js';
import type { CompiledPolicy } from '../compiled-policy.js';
import { type Attempt, hostMayAsk } from './attempt.js';
import { placesOf } from './places.js';
import { pathsWith } from './prepare.js';
import { idempotencyKeyOf } from './records.js';
import { contextOf, supervise } from './supervise.js';

/** What the work outside the store found, and what it readied the call for. */
export type Inspection =
  | { readonly ready: 'nothing'; readonly decision: Decision }
  | {
      readonly ready: 'run';
      readonly decision: Decision;
      /** The approval that was found to hold for the files as they are now. */
      readonly approvalId?: string;
      readonly snapshot?: { readonly manifest: Manifest; readonly maxAgeMs: number };
    }
  | {
      readonly ready: 'ask';
      readonly decision: Decision;
      /** The approval that no longer holds. */
      readonly replaces?: string;
      readonly facts?: Args;
      readonly preview?: Preview;
      readonly filesDigest?: string;
      readonly offers: readonly Offer[];
    };

function cannotUndo(why = 'no snapshot could be taken'): DecisionReason {
  return { layer: 'run', code: 'cannot_undo', message: `this change cannot be undone: ${why}` };
}

/** For `check`, which takes no snapshot: the decision as it would be once one had been tried. */
export async function withUndoCheck(
  policy: CompiledPolicy,
  paths: readonly string[],
  decision: Decision,
): Promise<Decision> {
  const { undoable, why } = await (await policy.snapshots()).survey(paths);
  return undoable ? decision : held(decision, cannotUndo(why));
}

/** Runs the business check, then takes the snapshot for a run or builds the preview for a request. */
export async function inspect(attempt: Attempt, judged: Decision, approved?: StoredApproval): Promise<Inspection> {
  const { call, terms, mode } = attempt;
  const checked = call.tool.labels.check && (await businessCheck(attempt));
  if (checked && 'code' in checked) return { ready: 'nothing', decision: refused(judged, checked) };

  const changed = call.changes;
  const shown = judged.verdict === 'ask' || approved ? await surveyFiles(attempt, changed) : undefined;
  const isHonoured =
    approved !== undefined && approved.filesDigest === shown?.digest && stillSuffices(attempt, approved);
  let decision = judged;
  let obstacle = shown?.changes?.undoable === false ? (shown.changes.why ?? '') : undefined;

  if (mode !== 'request' && (judged.verdict === 'allow' || isHonoured || hostMayAsk(attempt))) {
    const approvalId = isHonoured ? approved.approval.id : undefined;
    if (changed.length === 0) return { ready: 'run', decision, approvalId };
    try {
      const snapshots = await terms.policy.snapshots();
      const snapshot = { manifest: await snapshots.capture(changed), maxAgeMs: snapshots.maxAgeMs };
      return { ready: 'run', decision, approvalId, snapshot };
    } catch (error) {
      if (!(error instanceof GateError)) throw error;
      obstacle = messageOf(error.cause ?? error);
    }
    const wasWarned = isHonoured && approved.approval.preview?.undoable === false;
    if (wasWarned || hostMayAsk(attempt))
      return { ready: 'run', decision: held(judged, cannotUndo(obstacle)), approvalId };
  }

  if (obstacle !== undefined) decision = held(decision, cannotUndo(obstacle));
  if (approved && !isHonoured) {
    const message = 'the files that it names, or the approver that it needs, changed after it was approved';
    decision = held(decision, { layer: 'approval', code: 'changed_since_approval', message });
  }
  const files = shown ?? (await surveyFiles(attempt, changed));
  const diff = await previewOf(attempt);
  const ofFiles = files?.changes && { affected: files.changes.affected, undoable: obstacle === undefined };
  return {
    ready: 'ask',
    decision,
    replaces: approved?.approval.id,
    facts: checked?.facts,
    preview: diff !== undefined || ofFiles ? { diff, ...ofFiles } : undefined,
    filesDigest: files?.digest,
    offers: offersOf(attempt, decision),
  };
}

/** The policy may have changed while the approval lay unspent. */
function stillSuffices({ assessment, call, seat }: Attempt, { approval }: StoredApproval): boolean {
  const otherApprover = call.tool.labels.otherApprover ?? false;
  const needs = { approverRoles: assessment.approverRoles, otherApprover, principal: seat.requester.principal };
  return approval.decidedBy !== undefined && !approverFault(needs, approval.decidedBy);
}

/** The state of the files that the call changes and of the scripts that it runs. */
async function surveyFiles(
  { call, terms }: Attempt,
  changed: readonly string[],
): Promise<{ changes?: Survey; digest: string } | undefined> {
  const scripts = distinct(pathsWith(call.readings, ['run']));
  if (changed.length + scripts.length === 0) return undefined;
  const snapshots = await terms.policy.snapshots();
  const [changes, ofScripts] = await Promise.all(
    [changed, scripts].map((paths) => (paths.length ? snapshots.survey(paths) : undefined)),
  );
  return { changes, digest: `${changes?.digest}:${ofScripts?.digest}` };
}

async function consult<T>(attempt: Attempt, ask: (args: Args, caller: Caller) => T | Promise<T>): Promise<T> {
  const { seat, call, facts, options } = attempt;
  const args = await argumentsFor(call);
  const ids = { callId: facts.callId, idempotencyKey: idempotencyKeyOf(facts) };
  const bounds = { timeoutMs: call.tool.timeoutMs, signal: options.signal };
  return supervise(seat, bounds, (signal) => ask(args, contextOf(seat, call, ids, signal)));
}

async function businessCheck(attempt: Attempt): Promise<DecisionReason | { facts?: Args }> {
  const { labels, name } = attempt.call.tool;
  const refuse = (code: string, text: unknown): DecisionReason => {
    return { layer: 'compile', code, message: String(attempt.terms.policy.screen.forLog(text)) };
  };
  try {
    const result = await consult(attempt, (args, caller) => labels.check?.(args, caller));
    if (result?.ok === true) return { facts: result.facts && copyArguments(JSON.parse(JSON.stringify(result.facts))) };
    return refuse('business_check', result?.reason ?? `the check of \`${name}\` did not answer \`{ ok: true }\``);
  } catch (error) {
    return refuse('business_check_error', `the check of \`${name}\` failed: ${messageOf(error)}`);
  }
}

async function previewOf(attempt: Attempt): Promise<string | undefined> {
  const { labels } = attempt.call.tool;
  if (!labels.preview) return undefined;
  const preview = consult(attempt, (args, caller) => labels.preview?.(args, caller));
  return (await preview.catch((error) => `No preview could be made: ${messageOf(error)}`))?.toWellFormed();
}

function offersOf({ call, assessment, terms }: Attempt, { reasons }: Decision): Offer[] {
  const objections = reasons
    .filter(({ layer }) => layer === 'origin')
    .map((reason) => ({ ...reason, risk: 'high' as const }));
  const places = placesOf(call, objections, terms.policy.kinds.path);
  const objected = objections.flatMap(({ value }) => value ?? []);
  return offersFor(call, places, objected, assessment.base === 'high');
}
