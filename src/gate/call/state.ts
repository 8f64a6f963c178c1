// A call's life:
//
//   new ──ask──▶ waiting ──yes──▶ approved ──run──▶ running ──▶ finished
//    │              └──no, expired or withdrawn──▶ closed
//    └──allow────────────────────────────────────▶ running
//
// `finished` includes `uncertain`: either has an outcome, which a repeat of the call is given.

import { missingFor, signoffsOf } from '../../approvals/approvers.js';
import type { StoredApproval } from '../../approvals/lifecycle.js';
import type { Approval } from '../../approvals/types.js';
import { refused } from '../../decide/assess.js';
import { isOver, type RunningTotal } from '../../decide/totals.js';
import type { Decision, DecisionReason } from '../../decide/types.js';
import type { Outcome } from '../session-api.js';
import type { Corrected } from './attempt.js';

export type CallState =
  /** Also a read that ran before, and a call that its host dropped: both may run again. `approvalId` is what they spent. */
  | { readonly name: 'new'; readonly approvalId?: string }
  /** Its id belongs to a call with other arguments. */
  | { readonly name: 'conflicting' }
  | { readonly name: 'waiting' | 'approved'; readonly request: StoredApproval }
  /** With no `request`, it was closed so long ago that it has been cleared. */
  | { readonly name: 'closed'; readonly approvalId?: string; readonly request?: StoredApproval }
  | { readonly name: 'running'; readonly decision?: Decision }
  | { readonly name: 'finished'; readonly outcome: Outcome };

/** An earlier call of the same action, under another id. */
export type Twin =
  | { readonly is: 'running' | 'uncertain'; readonly callId: string }
  /** It was uncertain, and turned out to have taken effect. `told`: a repeat has been told so. */
  | { readonly is: 'done'; readonly callId: string; readonly at: number; readonly told: boolean };

/** A call's state, and what stands in its way whatever the policy says. */
export interface Standing {
  readonly state: CallState;
  /** It was cancelled or halted. */
  readonly stopped?: DecisionReason;
  readonly twin?: Twin;
  /** An approver's correction that this attempt was made without. */
  readonly corrected?: Corrected;
  readonly totals?: readonly RunningTotal[];
}

export interface Refusal {
  readonly decision: Decision;
  readonly approvalId?: string;
  readonly retryAfter?: number;
  /** The uncertain call that holds this one back. Any request stays open, for when that is settled. */
  readonly heldBy?: string;
}

export type Action =
  | { readonly action: 'replay'; readonly outcome: Outcome }
  /** For a person or, with a decision, for its own earlier attempt or a twin to end. */
  | { readonly action: 'wait'; readonly on: Approval | Decision; readonly onTwin?: boolean }
  | ({ readonly action: 'refuse' } & Refusal)
  /** Start again from step 1, with an approver's arguments. */
  | { readonly action: 'restart'; readonly corrected: Corrected }
  /** Go on to the limits, the approval and the run. */
  | { readonly action: 'proceed' };

const ID_REUSED: DecisionReason = {
  layer: 'compile',
  code: 'id_reused',
  message: 'this call id was already used with other arguments, or what they point to has changed; use a new id',
};
const UNSETTLED: DecisionReason = {
  layer: 'run',
  code: 'unsettled_action',
  message:
    'the same action was tried before and its result is not known; it is held until a person settles that, so do not repeat it',
};
export const ALREADY_DONE: DecisionReason = {
  layer: 'run',
  code: 'already_done',
  message:
    'it has been confirmed that the earlier try took effect. Do not repeat it. Only if the user wants it done a second time, call again, and a person will be asked',
};

export const UNASSESSED: DecisionReason = {
  layer: 'approval',
  code: 'correction_unassessed',
  message: 'this correction is checked when the call is next made; the other reasons are about the earlier arguments',
};

/** It waits with a correction from a process that could check only the schema. */
export const isUnassessed = ({ status, reasons }: Approval): boolean =>
  status === 'pending' && reasons[0]?.code === UNASSESSED.code;

/** Why a person must see a call that does again what is known to have been done. */
export function repeatReason(twin: Twin | undefined): DecisionReason | undefined {
  if (twin?.is !== 'done') return undefined;
  const message = `the same action already took effect, as call ${twin.callId} at ${new Date(twin.at).toISOString()}; this would do it a second time`;
  return { layer: 'run', code: 'repeated_action', message };
}

/** What happens next. Pure, and the only place that says when a call is replayed, waits, is refused or goes on. */
export function nextAction({ state, stopped, twin, corrected }: Standing, decision: Decision): Action {
  const refuse = (reason: DecisionReason, more?: Omit<Refusal, 'decision'>): Action => {
    return { action: 'refuse', decision: refused(decision, reason), ...more };
  };
  if (state.name === 'conflicting') return refuse(ID_REUSED);
  if (state.name === 'finished') return { action: 'replay', outcome: state.outcome };
  if (state.name === 'running') return { action: 'wait', on: state.decision ?? decision };
  if (state.name === 'closed') return refuse(closedReason(state.request?.approval), { approvalId: state.approvalId });
  if (corrected) return { action: 'restart', corrected };

  const approval = state.name === 'new' ? undefined : state.request.approval;
  if (decision.verdict === 'deny') return { action: 'refuse', decision, approvalId: approval?.id };
  if (stopped) return refuse(stopped, { approvalId: approval?.id });
  if (twin?.is === 'uncertain') return refuse(UNSETTLED, { heldBy: twin.callId });
  if (twin?.is === 'done' && !twin.told) return refuse(ALREADY_DONE, { approvalId: approval?.id });
  const isAsked = approval?.status === 'pending' && !isUnassessed(approval);
  if (isAsked && decision.verdict === 'ask' && !isApprovedFor(decision, approval))
    return { action: 'wait', on: approval };
  if (twin?.is === 'running') return { action: 'wait', on: decision, onTwin: true };
  return { action: 'proceed' };
}

/** Whether the approvals given so far meet what the decision needs now, which may be more or less than was asked for. */
export function isApprovedFor(
  { approverRoles, quorum }: Decision,
  approval: Approval,
  otherApprover = approval.otherApprover,
): boolean {
  return !missingFor({ ...approval, approverRoles, quorum, otherApprover }, signoffsOf(approval));
}

export const openRequestOf = (state: CallState): StoredApproval | undefined =>
  state.name === 'waiting' || state.name === 'approved' ? state.request : undefined;

/** Differs whenever a plan that was made for one standing must not be used for the other. */
export function versionOf({ state, twin, totals = [] }: Standing): string {
  const { id, status, approvals } = openRequestOf(state)?.approval ?? {};
  return `${id} ${status} ${approvals?.length} ${twin?.is} ${totals.map(isOver)}`;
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
