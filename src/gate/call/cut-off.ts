import type { Transaction } from '../../store/types.js';
import { callEntry, uncertain } from './outcomes.js';
import { type CallRecord, calls } from './records.js';
import { hasDied, unrecordedWrites } from './runner.js';

export function isCutOff({ state, run, facts }: CallRecord, now: number): boolean {
  return (
    state === 'running' &&
    run !== undefined &&
    (now >= run.deadline || unrecordedWrites.has(facts.callId) || (run.runner !== undefined && hasDied(run.runner)))
  );
}

export function announceUncertain(tx: Transaction, { callId, session, tool }: CallRecord['facts']): void {
  tx.emit('call.uncertain', { callId, session, tool });
}

/** Closes a running call that will not report: as uncertain, or as unreported where nothing hangs on the answer. */
export function closeSilent(tx: Transaction, record: CallRecord): CallRecord {
  const { facts, run, approver } = record;
  if (record.state !== 'running' || !run) return record;
  const isHarmless = run.mayDrop || run.decision.effect === 'read';
  const silence = run.runner
    ? 'the process that ran it stopped before it finished'
    : 'the host never reported its result';
  const cause = unrecordedWrites.get(facts.callId) ?? silence;
  const closed: CallRecord = isHarmless
    ? { ...record, state: 'unreported' }
    : { ...record, state: 'uncertain', cause, outcome: uncertain(facts.callId, run.decision, cause) };
  tx.put(calls, facts.callId, closed);
  tx.append(callEntry(closed.state, facts, run.decision, { reasons: run.reasons, approver, cause }));
  if (!isHarmless) announceUncertain(tx, facts);
  return closed;
}

/** The call as it stands now: one that was cut off is closed first. */
export function currentCall(tx: Transaction, callId: string): CallRecord | undefined {
  const record = tx.get(calls, callId);
  return record && isCutOff(record, tx.now) ? closeSilent(tx, record) : record;
}
