import { grantsOf } from '../../approvals/grants.js';
import { type Assessment, conclude, isWatched, NO_HISTORY, refused } from '../../decide/assess.js';
import type { PreparedCall } from '../../decide/compile.js';
import { applyGrants } from '../../decide/grants.js';
import { checkOrigin } from '../../decide/origin/index.js';
import type { Decision } from '../../decide/types.js';
import type { View } from '../../store/types.js';
import { haltReason } from '../halts.js';
import type { SessionContext } from '../session-context.js';
import { placesOf } from './places.js';

/** Whether the decision depends on anything in the store but the halts. */
export function needsHistory(seat: SessionContext, call: PreparedCall, assessment: Assessment): boolean {
  return assessment.base === 'high' || isScanned(seat, call) || isWatched(call, assessment);
}

const isScanned = (seat: SessionContext, call: PreparedCall): boolean =>
  call.effect !== 'read' && seat.terms.policy.document.scan === 'ask';

/** Gathers the session's history from the store, and hands it to the pure decision. Call it inside `store.read`. */
export function judge(view: View, seat: SessionContext, call: PreparedCall, assessment: Assessment): Decision {
  const { screen, grants: fromPolicy, kinds } = seat.terms.policy;
  const { principal, agent, session } = seat.requester;
  const watched = isWatched(call, assessment);
  const scanned = isScanned(seat, call);
  const state = watched || scanned ? seat.runtime.exposure.state(view, seat.scope) : undefined;
  const objections = state && watched ? checkOrigin(call.tool.origin, call, state, screen.holdsSecret) : [];
  const history = state ? { objections, suspicious: scanned && state.suspicious } : NO_HISTORY;
  let decision = conclude(call, assessment, history, seat.terms.policy.hash);

  const fromApprovers = decision.verdict === 'ask' ? grantsOf(view, session, principal.subject, agent) : [];
  if (decision.verdict === 'ask' && fromPolicy.length + fromApprovers.length > 0) {
    const places = fromApprovers.length > 0 ? placesOf(call, objections, kinds.path) : [];
    const granted = applyGrants(call, objections, { agent, now: view.now, fromPolicy, fromApprovers, places });
    decision = conclude(call, assessment, { ...history, ...granted }, seat.terms.policy.hash);
  }
  const halted = haltReason(view, agent, seat.lineage);
  return halted ? refused(decision, halted) : decision;
}
