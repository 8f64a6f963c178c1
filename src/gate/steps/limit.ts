import { refused } from '../../decide/assess.js';
import type { Decision } from '../../decide/types.js';
import { reserve } from '../../limits/meter.js';
import type { Transaction } from '../../store/types.js';
import type { Attempt } from '../call/attempt.js';
import type { CallState, Refusal } from '../call/state.js';

/** Step 4: takes one call from every rate and budget, or refuses. Coming back for a person's answer is free. */
export function limit(tx: Transaction, attempt: Attempt, state: CallState, decision: Decision): Refusal | undefined {
  if (state.name !== 'new') return undefined;
  const { session, subject, tool, fingerprint, callId } = attempt.facts;
  const { credential } = attempt.session;
  const excess = reserve(tx, { session, credential, tool, fingerprint, limits: attempt.policy.limits });
  if (!excess) return undefined;
  const { code, message, retryAfter } = excess;
  if (excess.enforced) return { decision: refused(decision, { layer: 'limit', code, message }), retryAfter };
  tx.append({ category: 'billing', event: 'limit.shadow', session, subject, tool, callId, code, message });
  return undefined;
}
