import { grantsOf } from '../../approvals/grants.js';
import { withAnswers } from '../../decide/answers.js';
import { decide } from '../../decide/assess.js';
import type { PreparedCall } from '../../decide/compile.js';
import type { Decision } from '../../decide/types.js';
import { runningTotals } from '../../limits/totals.js';
import type { View } from '../../store/types.js';
import { grantTargetsOf } from '../call/grant-targets.js';
import { repeatReason, type Standing } from '../call/state.js';
import { haltReason } from '../halts.js';
import { withOtherDoor } from '../other-door.js';
import type { SessionContext } from '../session-context.js';

/** Step 3: gathers the facts from the store, and hands them to the pure decision. */
export function assess(
  view: View,
  session: SessionContext,
  call: PreparedCall,
  { twin, totals = runningTotals(view, call.shares) }: Partial<Standing> = {},
): Decision {
  const { policy, requester } = session;
  const grants = grantsOf(view, session.id, requester.principal.subject, requester.agent).filter(
    ({ connection }) => !connection || connection === session.connection,
  );
  const decision = decide(call, {
    requester,
    now: view.now,
    startedAt: session.record.createdAt,
    policyHash: policy.hash,
    asksAfterInjection: policy.document.scan === 'ask',
    mode: policy.document.mode,
    repeats: repeatReason(twin),
    totals,
    halt: haltReason(view, requester.agent, session.lineage),
    origin: withOtherDoor(view, session, session.runtime.exposure.state(view, session.exposure)),
    policyGrants: policy.grants,
    grants: grants.filter(({ question }) => !question),
    holdsSecret: policy.screen.holdsSecret,
    grantTargetsOf: (objections) => grantTargetsOf(call, objections, policy.kinds.path),
  });
  return withAnswers(
    call,
    decision,
    grants.filter(({ question }) => question),
    policy.gatePaths.workspace[0],
  );
}
