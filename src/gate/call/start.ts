import type { Approval } from '../../approvals/types.js';
import { waitFor } from '../../limits/budget.js';
import { updateMeter } from '../../limits/meter.js';
import type { Transaction } from '../../store/types.js';
import type { Attempt } from './attempt.js';
import type { Inspection } from './inspect.js';
import { callEntry, loggedReasons } from './outcomes.js';
import { actionKey, type CallRecord, calls, openActions, type Run, undoRecords } from './records.js';
import { thisRunner } from './runner.js';

/** Time for a call that ran to its time-out to record that, before another process does. */
const GRACE_MS = 10_000;
/** A host that may drop a call can also leave it at its own prompt for long. */
const HOST_PROMPT_MS = 3_600_000;

/** Records that a call is about to run. For a write this reaches the disk first. */
export function start(
  tx: Transaction,
  { seat, terms, call, named, mode, options }: Attempt,
  facts: CallRecord['facts'],
  { decision, snapshot }: Extract<Inspection, { ready: 'run' }>,
  approval: Approval | undefined,
): CallRecord {
  const { callId, session, tool } = facts;
  const { args, effect, readings } = call;
  const isHosted = mode === 'before';
  const isAtHostPrompt = decision.verdict === 'ask' && !approval;
  const mayDrop = isHosted && (options.mayDrop || isAtHostPrompt);
  const deadline = tx.now + (mayDrop ? HOST_PROMPT_MS : call.tool.timeoutMs + GRACE_MS);
  const reasons = loggedReasons(decision, terms.policy.screen);
  const run: Run = { decision, reasons, deadline, mayDrop };
  const approver = isAtHostPrompt ? 'host' : approval?.decidedBy?.subject;
  const begun = { facts, named, at: tx.now, approvalId: approval?.id, approver };
  const oneOff = !isHosted && !named && !approval && !tx.get(calls, callId);

  if (effect === 'read' && !isHosted) {
    const record: CallRecord = { state: 'read', ...begun };
    if (!oneOff) tx.put(calls, callId, record);
    return { ...record, run };
  }

  const isNeededLater = isHosted || call.tool.labels.lookUp;
  const whole = isNeededLater && { call: { args, effect, readings } };
  const record: CallRecord = {
    state: 'running',
    ...begun,
    run: { ...run, ...whole, oneOff, runner: isHosted ? undefined : thisRunner() },
  };
  tx.put(calls, callId, record);
  tx.append(
    callEntry('started', facts, decision, { reasons, approver: approval && approver, approvalId: approval?.id }),
  );
  if (isAtHostPrompt) updateMeter(tx, session, ({ budget }) => ({ budget: waitFor(budget, callId, deadline) }));
  if (effect === 'read') return record;

  if (!mayDrop) tx.put(openActions, actionKey(facts), [...(tx.get(openActions, actionKey(facts)) ?? []), callId]);
  if (snapshot) {
    tx.put(undoRecords, callId, {
      session,
      tool,
      manifest: snapshot.manifest,
      at: tx.now,
      keepUntil: tx.now + snapshot.maxAgeMs,
    });
  }
  seat.runtime.exposure.sent(tx, seat.scope, call.tool.origin, call);
  tx.flush();
  return record;
}
