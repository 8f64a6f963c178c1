// The work between the decision and its transaction that needs I/O: the business check, the snapshot, the preview.
import { signoffsOf } from '../../approvals/approvers.js';
import type { Offer, Preview, Signoff } from '../../approvals/types.js';
import { messageOf } from '../../base/errors.js';
import { distinct } from '../../base/lists.js';
import type { Args } from '../../base/types.js';
import { baseRisk, held, needsNamedPeople, refused, underMode } from '../../decide/assess.js';
import { copyArguments, type PreparedCall, pathsWith } from '../../decide/compile.js';
import { fileEditOf } from '../../decide/file-edit.js';
import { offersFor } from '../../decide/grants.js';
import type { Decision, DecisionReason } from '../../decide/types.js';
import type { UndoPreview } from '../../undo/index.js';
import type { CompiledPolicy } from '../compiled-policy.js';
import type { Attempt } from './attempt.js';
import { grantTargetsOf } from './grant-targets.js';
import { type Snapshot, takeSnapshot } from './snapshot.js';
import { isApprovedFor, nextAction, openRequestOf, type Standing, versionOf } from './state.js';
import { supervise } from './supervise.js';

interface RunPlan {
  readonly to: 'run';
  /** Its approval holds for the files and the policy as they are now. */
  readonly isApproved: boolean;
}

export interface AskPlan {
  readonly to: 'ask';
  readonly facts?: Args;
  readonly preview?: Preview;
  readonly filesDigest?: string;
  readonly offers: readonly Offer[];
  /** The approvals that still hold, from a request that did not get all that the call needs now. */
  readonly signoffs: readonly Signoff[];
}

/** `madeFor` is the version of the call's standing then. If the transaction finds another, the plan is stale. */
export type Plan = (RunPlan | AskPlan) & { readonly madeFor: string; readonly snapshot?: Snapshot };

export interface Inspection {
  /** An inspection can only tighten it. */
  readonly decision: Decision;
  /** Absent for a call that can neither run nor ask now. */
  readonly plan?: Plan;
}

const CHANGED: DecisionReason = {
  layer: 'approval',
  code: 'changed_since_approval',
  message: 'the files that it names, or the approver that it needs, changed after it was approved',
};

const withoutUndo = (decision: Decision, why = 'no snapshot could be taken'): Decision =>
  held(decision, { layer: 'run', code: 'cannot_undo', message: `this change cannot be undone: ${why}` });

/** The decision as it would be once a snapshot had been tried. It takes none. */
export async function withUndoCheck(policy: CompiledPolicy, call: PreparedCall, decision: Decision): Promise<Decision> {
  if (decision.verdict !== 'allow' || call.changes.length === 0) return decision;
  const { undoable, why } = await (await policy.snapshots()).preview(call.changes);
  return undoable ? decision : underMode(withoutUndo(decision, why), policy.document.mode);
}

/** Runs the business check, then takes the snapshot for a run or builds the preview for a request. */
export async function inspect(attempt: Attempt, standing: Standing, assessed: Decision): Promise<Inspection> {
  if (nextAction(standing, assessed).action !== 'proceed') return { decision: assessed };
  const checked = await businessCheck(attempt);
  if ('code' in checked) return { decision: refused(assessed, checked) };

  const request = openRequestOf(standing.state);
  const madeFor = versionOf(standing);
  const { otherApprover = false } = attempt.call.tool.labels;
  const shown = assessed.verdict === 'ask' || request ? await previewFiles(attempt) : undefined;
  // An approval is of the files as they were shown. The policy may have changed since, and want other people.
  const signoffs = request && request.filesDigest === shown?.digest ? signoffsOf(request.approval) : [];
  const suffices =
    request && (assessed.verdict === 'allow' || isApprovedFor(assessed, request.approval, otherApprover));
  const isApproved = signoffs.length > 0 && suffices === true;
  const hostAsks = hostMayAsk(attempt, assessed);
  let obstacle = shown?.changes?.undoable === false ? (shown.changes.why ?? '') : undefined;

  if (assessed.verdict === 'allow' || isApproved || hostAsks) {
    const taken = await takeSnapshot(attempt);
    const plan = { to: 'run', madeFor, isApproved, snapshot: taken.snapshot } as const;
    if (taken.obstacle === undefined) return { decision: assessed, plan };
    obstacle = taken.obstacle;
    const wasWarned = isApproved && request?.approval.preview?.undoable === false;
    const warned = underMode(withoutUndo(assessed, obstacle), attempt.policy.document.mode);
    if (wasWarned || hostAsks || warned.observed) return { decision: warned, plan };
  }

  const isWarned = obstacle === undefined || assessed.reasons.some(({ code }) => code === 'cannot_undo');
  let decision = isWarned ? assessed : withoutUndo(assessed, obstacle);
  if (standing.state.name === 'approved' && !isApproved) decision = held(decision, CHANGED);
  const files = shown ?? (await previewFiles(attempt));
  const diff = await previewOf(attempt);
  const ofFiles = files?.changes && { affected: files.changes.affected, undoable: obstacle === undefined };
  const preview = diff !== undefined || ofFiles ? { diff, ...ofFiles } : undefined;
  const offers = offersOf(attempt, decision);
  const facts = (attempt.call.facts ?? checked.facts) && { ...attempt.call.facts, ...checked.facts };
  // A person who was not warned that the change cannot be undone is asked again.
  const kept = isApproved ? [] : signoffs;
  return { decision, plan: { to: 'ask', madeFor, facts, preview, filesDigest: files?.digest, offers, signoffs: kept } };
}

/** The host's own prompt will do, unless the policy wants particular approvers. */
const hostMayAsk = ({ options, call }: Attempt, decision: Decision): boolean =>
  (options.hosted ? options.hostAsks : options.hostAsked) === true &&
  !needsNamedPeople({ ...decision, otherApprover: call.tool.labels.otherApprover });

/** The state of the files that the call changes and of the scripts that it runs. */
async function previewFiles({ call, policy }: Attempt): Promise<{ changes?: UndoPreview; digest: string } | undefined> {
  const scripts = distinct(pathsWith(call.readings, ['run']));
  if (call.changes.length + scripts.length === 0) return undefined;
  const snapshots = await policy.snapshots();
  const [changes, ofScripts] = await Promise.all(
    [call.changes, scripts].map((paths) => (paths.length ? snapshots.preview(paths) : undefined)),
  );
  return { changes, digest: `${changes?.digest}:${ofScripts?.digest}` };
}

async function businessCheck(attempt: Attempt): Promise<DecisionReason | { facts?: Args }> {
  const { labels, name } = attempt.call.tool;
  if (!labels.check) return {};
  const refuse = (code: string, text: unknown): DecisionReason => {
    return { layer: 'compile', code, message: String(attempt.policy.screen.forLog(text)) };
  };
  try {
    const result = await supervise(attempt, (args, caller) => labels.check?.(args, caller));
    if (result?.ok === true) return { facts: result.facts && copyArguments(JSON.parse(JSON.stringify(result.facts))) };
    return refuse('business_check', result?.reason ?? `the check of \`${name}\` did not answer \`{ ok: true }\``);
  } catch (error) {
    return refuse('business_check_error', `the check of \`${name}\` failed: ${messageOf(error)}`);
  }
}

async function previewEdit({ call, policy }: Attempt): Promise<string | undefined> {
  const edit = fileEditOf(call);
  return edit && (await import('./file-diff.js')).diffOf(edit, call.changes[0] ?? '', policy.screen);
}

async function previewOf(attempt: Attempt): Promise<string | undefined> {
  const { labels } = attempt.call.tool;
  const preview = labels.preview
    ? supervise(attempt, (args, caller) => labels.preview?.(args, caller))
    : previewEdit(attempt);
  return (await preview.catch((error) => `No preview could be made: ${messageOf(error)}`))?.toWellFormed();
}

function offersOf({ call, policy }: Attempt, decision: Decision): Offer[] {
  const { reasons } = decision;
  const { allowGrants, otherApprover } = call.tool.labels;
  if (!allowGrants && needsNamedPeople({ ...decision, otherApprover })) return [];
  const objections = reasons
    .filter(({ layer }) => layer === 'origin')
    .map((reason) => ({ ...reason, risk: 'high' as const }));
  const targets = grantTargetsOf(call, objections, policy.kinds.path);
  return offersFor(call, targets, objections, baseRisk(call) === 'high');
}
