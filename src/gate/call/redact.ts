// A reason may quote an argument that the log redacts by its name. These remove such values from what is stored.
import type { Approval } from '../../approvals/types.js';
import type { Args } from '../../base/types.js';
import type { Decision, DecisionReason } from '../../decide/types.js';
import { wasAltered } from '../../screen/markers.js';
import type { Screen } from '../../screen/types.js';
import { hasNotLogged, NOT_LOGGED } from './logged-args.js';

/** A text can quote any part of a value that is not logged, in any spelling, so none of the text is kept. */
const redactorOf = (screen: Screen, args: unknown, logged: unknown): ((text: string) => string) =>
  hasNotLogged(logged) ? () => NOT_LOGGED : screen.redactorFor(args);

const redactReasons = (reasons: readonly DecisionReason[], hide: (text: string) => string): DecisionReason[] =>
  reasons.map((reason) => ({
    ...reason,
    message: reason.layer === 'risk' ? reason.message : hide(reason.message),
    ...(reason.code === 'fact_unavailable' && reason.detail && { detail: hide(reason.detail) }),
    ...(reason.value !== undefined && { value: hide(reason.value) }),
  }));

/** `logged` is `args` as the log keeps them. If nothing was taken out of those, there is nothing to hide. */
export const redactDecision = (decision: Decision, screen: Screen, args: unknown, logged: unknown): Decision =>
  wasAltered(logged)
    ? { ...decision, reasons: redactReasons(decision.reasons, redactorOf(screen, args, logged)) }
    : decision;

/** Every part of a request that may repeat its arguments, redacted. */
export function redactRequest(
  screen: Screen,
  logged: unknown,
  { args, reasons, rationale, facts, offers }: Approval,
): Pick<Approval, 'args' | 'reasons' | 'rationale' | 'facts' | 'offers' | 'excerpts'> {
  const hide = redactorOf(screen, args, logged);
  return {
    args: logged as Args,
    reasons: redactReasons(reasons, hide),
    rationale: rationale && hide(rationale),
    facts: facts && (screen.forLog(facts) as Args),
    offers: offers.map((offer) => ({ ...offer, values: offer.values.map(hide) })),
    excerpts: [],
  };
}
