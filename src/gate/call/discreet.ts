import type { Approval } from '../../approvals/types.js';
import type { Args } from '../../base/types.js';
import type { Decision } from '../../decide/types.js';
import { wasAltered } from '../../screen/markers.js';
import type { Attempt } from './attempt.js';

/** A reason may quote an argument that the log redacts by its name. This is the decision without those values. */
export function discreet(decision: Decision, hide: (text: string) => string): Decision {
  const reasons = decision.reasons.map((reason) => ({
    ...reason,
    message: hide(reason.message),
    ...(reason.value !== undefined && { value: hide(reason.value) }),
  }));
  return { ...decision, reasons };
}

/** The decision as it may be kept beyond the call. */
export function keptDecision({ call, facts, terms }: Attempt, decision: Decision): Decision {
  const quotesNothing = decision.reasons.every(({ layer }) => layer === 'risk');
  if (quotesNothing || !wasAltered(facts.args)) return decision;
  return discreet(decision, terms.policy.screen.hiderOf(call.args));
}

/** Every part of a request that may repeat its arguments, redacted. */
export function keptParts(
  attempt: Attempt,
  decision: Decision,
  { rationale, facts, offers }: Approval,
): Pick<Approval, 'args' | 'reasons' | 'rationale' | 'facts' | 'offers'> {
  const { screen } = attempt.terms.policy;
  const hide = screen.hiderOf(attempt.call.args);
  return {
    args: attempt.facts.args as Args,
    reasons: discreet(decision, hide).reasons,
    rationale: rationale && hide(rationale),
    facts: facts && (screen.forLog(facts) as Args),
    offers: offers.map(({ reach, values }) => ({ reach, values: values.map(hide) })),
  };
}
