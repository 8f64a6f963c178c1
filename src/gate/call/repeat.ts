import { setTimeout as sleep } from 'node:timers/promises';
import { approvals } from '../../approvals/lifecycle.js';
import type { Approval } from '../../approvals/types.js';
import { GateError } from '../../base/errors.js';
import { copyJson } from '../../base/json.js';
import type { Clearance } from '../session-api.js';
import type { Submission } from './attempt.js';
import type { Progress } from './outcomes.js';
import { lookUp } from './settle.js';

const RUNNING_POLL_MS = 50;
const MOST_STALE = 20;
/** How long a call waits for a twin to end, even if its caller would not wait at all. */
const TWIN_WAIT_MS = 5000;

/** Makes attempts until one has an outcome, or until the caller will wait no longer. */
export async function repeat(submission: Submission, attempt: () => Promise<Progress>): Promise<Clearance> {
  const { session, proposal, options } = submission;
  let announced: string | undefined;
  let lookedUp = false;
  for (let stale = 0; stale < MOST_STALE; ) {
    const progress = await attempt();
    if (progress.is === 'stale') {
      stale++;
    } else if (progress.is === 'corrected') {
      // It keeps this call's id, so that it cannot run the person's arguments as a new call.
      Object.assign(submission, { callId: progress.callId, identified: true, corrected: progress.corrected });
    } else if (progress.is === 'over') {
      const { outcome, heldBy } = progress;
      if (!heldBy || lookedUp) return outcome;
      lookedUp = true;
      const found = await lookUp(session.runtime, session.tenant, heldBy, session.admitted(proposal.tool));
      if (found === 'unknown') return outcome;
    } else {
      const { outcome, approval, onTwin, forMs = RUNNING_POLL_MS } = progress;
      submission.callId = outcome.callId;
      submission.identified = true;
      if (approval && approval.id !== announced) {
        session.policy.notifier?.wake();
        options.onPending?.(copyJson(approval));
      }
      announced = approval?.id;
      const left = submission.beganAt + Math.max(options.wait ?? 0, onTwin ? TWIN_WAIT_MS : 0) - performance.now();
      // A cancelled call with a request makes one more attempt, which withdraws it.
      const signals = [session.runtime.closing, options.leave, approval ? undefined : options.signal];
      if (!(left > 0) || signals.some((signal) => signal?.aborted)) return outcome;
      const ms = Math.min(left, forMs);
      await (approval ? untilAnswered(submission, approval, ms) : sleep(ms));
    }
  }
  throw new GateError('store_unavailable', 'the request kept changing while it was being read');
}

function untilAnswered({ session, options }: Submission, { id, callId }: Approval, ms: number): Promise<void> {
  return session.runtime.waiters.until(session.tenant, callId, {
    ms,
    signals: [options.signal, options.leave].filter((signal) => signal !== undefined),
    stillWaiting: () => session.read((view) => view.get(approvals, id)?.approval.status === 'pending'),
  });
}
