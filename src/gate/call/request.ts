import { approvals, currentApproval } from '../../approvals/lifecycle.js';
import type { Approval } from '../../approvals/types.js';
import { advance } from './advance.js';
import { look, type Passage } from './clear.js';
import { inspect, withUndoCheck } from './inspect.js';

const NOT_FILED = Symbol('not filed');

/** Files the request of a call that needs one. Anything else is left, unrecorded and uncounted, to the call itself. */
export async function request(passage: Passage): Promise<Approval | undefined> {
  const attempt = await passage.begin();
  if ('verdict' in attempt) return undefined;
  const { seat, call, terms } = attempt;
  const { record, decision: judged } = await look(attempt);
  if (record && record.facts.fingerprint !== attempt.facts.fingerprint) return undefined;
  const { approvalId } = record ?? {};
  if (approvalId) return seat.transact((tx) => currentApproval(tx, approvalId)?.approval);
  if (record && record.state !== 'read') return undefined;

  const changed = judged.verdict === 'allow' ? call.changes : [];
  const decision = changed.length > 0 ? await withUndoCheck(terms.policy, changed, judged) : judged;
  const inspection = decision.verdict === 'ask' ? await inspect(attempt, judged) : undefined;
  if (inspection?.ready !== 'ask') return undefined;
  try {
    const filed = await seat.transact((tx) => {
      const step = advance(tx, attempt, {
        ...inspection,
        decision: judged.verdict === 'ask' ? inspection.decision : decision,
      });
      if (step.is !== 'waiting' || !step.approval) throw NOT_FILED;
      return tx.get(approvals, step.approval.id)?.approval;
    });
    terms.policy.notifier?.wake();
    return filed;
  } catch (error) {
    if (error === NOT_FILED) return undefined;
    throw error;
  }
}
