import type { Approval } from '../../approvals/types.js';
import { GateError, messageOf } from '../../base/errors.js';
import type { Effect } from '../../base/types.js';
import type { Decision, DecisionReason, Layer } from '../../decide/types.js';
import type { Screen } from '../../screen/types.js';
import type { NewEntry } from '../../store/types.js';
import type { Clearance, Outcome, Proposal } from '../session-api.js';
import type { Corrected } from './attempt.js';
import type { CallFacts } from './records.js';

/** How one attempt ended. */
export type Progress =
  | { readonly is: 'over'; readonly outcome: Clearance; readonly heldBy?: string }
  /** With no approval, it waits for its own earlier attempt or for a twin, which is still running. */
  | {
      readonly is: 'waiting';
      readonly outcome: Outcome;
      readonly approval?: Approval;
      readonly forMs?: number;
      readonly onTwin?: boolean;
    }
  /** A person corrected the call, so it is attempted again with their arguments. */
  | { readonly is: 'corrected'; readonly callId: string; readonly corrected: Corrected }
  /** The store changed since the inspection, which must be made again. */
  | { readonly is: 'stale' };

const MOST_TOLD = 5;

export const DO_NOT_REPEAT =
  'It is not known whether this call took effect. Do not repeat it: tell the user, so that a person can check.';

const told = ({ reasons }: Pick<Decision, 'reasons'>): string =>
  reasons
    .slice(0, MOST_TOLD)
    .map(({ message }) => message.replace(/\.$/, ''))
    .join('; ');

/** A refusal from one of these steps stands alone. Why the call would have asked no longer matters to the model. */
const FINAL_LAYERS: readonly Layer[] = ['admit', 'compile', 'limit', 'approval', 'run'];

function whyRefused({ reasons }: Decision): string {
  const [first] = reasons;
  // It may be a person's words, which stay as they were written.
  const why = first && FINAL_LAYERS.includes(first.layer) ? first.message : told({ reasons });
  return /[.!?。！？]$/.test(why) ? why : `${why}.`;
}

export function denied(callId: string, decision: Decision, more?: Partial<Outcome>): Outcome {
  return {
    status: 'denied',
    callId,
    text: `${decision.reasons[0]?.code === 'already_done' ? 'Not run again' : 'Refused, and not run'}: ${whyRefused(decision)}`,
    findings: [],
    decision,
    ...more,
  };
}

export function pending(callId: string, decision: Decision, approvalId?: string): Outcome {
  const text = `Not run yet: this call is waiting for a person (${told(decision)}). Call again with the same arguments to get the answer.`;
  return { status: 'pending', callId, text, findings: [], decision, ...(approvalId && { approvalId }) };
}

/** A call that waits on its request, or on a call that is running with that decision. */
export function waiting(callId: string, on: Approval | Decision, now: number, onTwin = false): Progress {
  if ('verdict' in on) {
    const text = onTwin
      ? 'Not run yet: the same action is already running, and its result is not known yet. Call again later.'
      : 'This call is already running. Call again with the same id to get its result.';
    return { is: 'waiting', outcome: { status: 'pending', callId, text, findings: [], decision: on }, onTwin };
  }
  const { effect, risk, reasons, approverRoles, quorum, policyHash } = on;
  const outcome = pending(
    callId,
    { verdict: 'ask', effect, risk, reasons, approverRoles, ...(quorum && { quorum }), policyHash },
    on.id,
  );
  return { is: 'waiting', outcome, approval: on, forMs: on.expiresAt - now };
}

export function uncertain(callId: string, decision: Decision, cause: string): Outcome {
  return { status: 'uncertain', callId, text: `${DO_NOT_REPEAT} Cause: ${cause}`, findings: [], decision };
}

/** Tells the model what really ran, if a person corrected its call. `facts` lacks the values that are not logged. */
export function withNotice<T extends Outcome>(outcome: T, facts: CallFacts, args: unknown, screen: Screen): T {
  if (!facts.proposed) return outcome;
  const notice = `A person corrected this call before approving it. Its arguments are now ${JSON.stringify(screen.forLog(args))}.`;
  return { ...outcome, notice, text: `${notice}\n${outcome.text}` };
}

/** Whatever goes wrong inside the gate becomes a refusal that names the cause. */
export function faultReason(error: unknown): DecisionReason {
  const code = error instanceof GateError ? error.code : 'internal_error';
  return { layer: 'run', code, message: `the gate could not do its work: ${messageOf(error)}` };
}

/** The decision for a proposal that never became a call. */
export function refusal(policy: { hash: string }, reason: DecisionReason, effect: Effect = 'write'): Decision {
  return { verdict: 'deny', effect, risk: 'critical', reasons: [reason], approverRoles: [], policyHash: policy.hash };
}

export const toolNameOf = (proposal: Proposal): string => String(proposal.tool).slice(0, 200).toWellFormed();

/** A decision's reasons as the log keeps them. They may quote the arguments, so they are redacted alike. */
export function loggedReasons({ reasons }: Pick<Decision, 'reasons'>, screen: Screen): unknown {
  return reasons.map(({ layer, code, message, rule, detail, argument, value, fields, firstSeen }) => {
    if (layer === 'risk') return { layer, code };
    // Suggestions and replays are drawn from these.
    const objected =
      layer === 'origin' && value !== undefined && (screen.forLog({ argument, value, fields, firstSeen }) as object);
    return {
      layer,
      code,
      rule,
      message: screen.forLog(message),
      detail: code === 'fact_unavailable' ? detail : undefined,
      ...objected,
    };
  });
}

export function callEntry(
  event: string,
  facts: CallFacts,
  { verdict, effect, risk, policyHash, observed, approverRoles, quorum }: Decision,
  more: Readonly<Record<string, unknown>>,
): NewEntry {
  const decided = {
    verdict,
    effect,
    risk,
    policyHash,
    observed,
    quorum,
    ...(approverRoles.length > 0 && { approverRoles }),
  };
  return { category: 'tool', event: `call.${event}`, ...facts, ...decided, ...more };
}
