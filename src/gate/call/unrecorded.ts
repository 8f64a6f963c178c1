import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../base/errors.js';
import { refused } from '../../decide/assess.js';
import type { Transaction } from '../../store/types.js';
import type { Outcome } from '../session-api.js';
import type { SessionContext } from '../session-context.js';
import { markDone } from './actions.js';
import { currentCall } from './cut-off.js';
import { denied, faultReason, uncertain } from './outcomes.js';
import type { RunningRecord } from './records.js';
import { unrecordedWrites } from './runner.js';

const RETRY_MS = 200;

/** The outcome of a call that ran but could not be recorded. Nobody sees a result that the log does not have. */
export function unrecorded(session: SessionContext, record: RunningRecord, error: unknown): Outcome {
  const { callId } = record.facts;
  const { decision } = record.run;
  if (decision.effect === 'read') {
    const text = `The result is withheld, because it could not be recorded: ${messageOf(error)}`;
    return denied(callId, refused(decision, faultReason(error)), { text });
  }
  const cause = `its result could not be recorded: ${messageOf(error)}`;
  unrecordedWrites.set(callId, cause);
  void closeWhenPossible(session, record);
  return uncertain(callId, decision, cause);
}

/** Makes the store say what the caller was told. If this process ends first, the call is closed as cut off. */
async function closeWhenPossible({ runtime, tenant }: SessionContext, { facts, at }: RunningRecord): Promise<void> {
  const close = (tx: Transaction): true => {
    const stored = currentCall(tx, facts.callId);
    // The commit went through, and only its answer was lost.
    if (!stored || stored.outcome?.status === 'ok') markDone(tx, facts, at);
    return true;
  };
  while (!(await runtime.track(runtime.store.transact(tenant, close)).catch(() => false))) {
    if (runtime.closing.aborted) return;
    await sleep(RETRY_MS, undefined, { ref: false });
  }
  unrecordedWrites.delete(facts.callId);
}
