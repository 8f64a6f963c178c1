import { grantsOf } from '../../approvals/grants.js';
import { decide } from '../../decide/assess.js';
import type { PreparedCall } from '../../decide/compile.js';
import type { Decision, DecisionReason } from '../../decide/types.js';
import type { View } from '../../store/types.js';
import { grantTargetsOf } from '../call/grant-targets.js';
import { haltReason } from '../halts.js';
import type { SessionContext } from '../session-context.js';

/** Step 3: gathers the facts from the store, and hands them to the pure decision. */
export function assess(view: View, session: SessionContext, call: PreparedCall, repeats?: DecisionReason): Decision {
  const { policy, requester } = session;
  return decide(call, {
    requester,
    now: view.now,
    policyHash: policy.hash,
    asksAfterInjection: policy.document.scan === 'ask',
    mode: policy.document.mode,
    repeats,
    halt: haltReason(view, requester.agent, session.lineage),
    origin: session.runtime.exposure.state(view, session.exposure),
    policyGrants: policy.grants,
    grants: grantsOf(view, session.id, requester.principal.subject, requester.agent),
    holdsSecret: policy.screen.holdsSecret,
    grantTargetsOf: (objections) => grantTargetsOf(call, objections, policy.kinds.path),
  });
}
