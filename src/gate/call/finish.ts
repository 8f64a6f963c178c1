import { sha256 } from '../../base/digest.js';
import { messageOf, ToolFailure, UncertainError } from '../../base/errors.js';
import { isRecord } from '../../base/json.js';
import type { OriginCall, Source } from '../../decide/origin/types.js';
import type { Tool } from '../../decide/tool.js';
import { spend, waitFor } from '../../limits/budget.js';
import { withFailure, withSuccess } from '../../limits/loop.js';
import { meterOf, updateMeter } from '../../limits/meter.js';
import type { Screened } from '../../screen/types.js';
import type { Transaction } from '../../store/types.js';
import type { Manifest } from '../../undo/index.js';
import type { Outcome } from '../session-api.js';
import type { SessionContext } from '../session-context.js';
import { announceUncertain } from './cut-off.js';
import { callEntry, DO_NOT_REPEAT } from './outcomes.js';
import { type CallRecord, calls, type Run, releaseAction, undoRecords } from './records.js';
import { Interruption } from './supervise.js';

/** A shorter call is left for the next one to put on the turn's clock, which saves a write. */
const CLOCKED_MS = 100;

export type Ending = { readonly result: unknown } | { readonly error: unknown };

/** A call that has run. `tool` is absent if a policy reload took it away meanwhile. */
export interface Ended {
  readonly seat: SessionContext;
  readonly record: CallRecord;
  readonly run: Run;
  readonly tool?: Tool;
  readonly call: OriginCall;
  readonly manifest?: Manifest;
  readonly ending: Ending;
}

/** Steps 7 and 8: screens what came back, and commits the outcome before anyone sees it. */
export async function finish(ended: Ended): Promise<Outcome> {
  const { seat, record, run, tool, call, manifest, ending } = ended;
  const { facts, approver, approvalId } = record;
  const { callId } = facts;
  const { policy } = seat.terms;
  const sealed = manifest && (await (await policy.snapshots()).seal(manifest));

  const failure = 'error' in ending ? ending : undefined;
  const isUnknown = failure?.error instanceof Interruption || failure?.error instanceof UncertainError;
  const status = !failure ? 'ok' : isUnknown && call.effect !== 'read' ? 'uncertain' : 'failed';
  const screened = failure?.error instanceof Interruption ? undefined : await screenEnding(ended);
  const told = screened?.text ?? messageOf(failure?.error);
  const outcome: Outcome = {
    status,
    callId,
    text: { ok: told, failed: `The call failed: ${told}`, uncertain: `${DO_NOT_REPEAT} Cause: ${told}` }[status],
    ...((!failure || failure.error instanceof ToolFailure) && { value: screened?.value }),
    findings: screened?.findings ?? [],
    ...(approvalId && { approvalId }),
    decision: run.decision,
  };
  const result = screened && digestOf(screened.parts);
  const findings = outcome.findings.length > 0 ? outcome.findings.map(({ code }) => code) : undefined;
  const cause = status === 'uncertain' ? policy.screen.hiderOf(call.args)(messageOf(failure?.error)) : undefined;

  return seat.transact((tx) => {
    if (record.state !== 'read') {
      const stored = tx.get(calls, callId);
      // The host reported twice, or a person settled the call while it still ran.
      if (stored?.state === 'finished' && !run.runner) return stored.outcome ?? outcome;
      if (stored?.state === 'uncertain' && status !== 'uncertain')
        tx.emit('call.settled', { callId, session: facts.session, tool: facts.tool });
      keepOutcome(tx, ended, outcome, cause);
      const undo = manifest && tx.get(undoRecords, callId);
      if (undo && sealed) tx.put(undoRecords, callId, { ...undo, manifest: sealed });
      else if (undo) tx.delete(undoRecords, callId);
    }
    count(tx, ended, status);
    tx.append(
      callEntry(status, facts, run.decision, {
        reasons: run.reasons,
        approver,
        approvalId,
        durationMs: tx.now - record.at,
        result,
        findings,
      }),
    );
    if (screened)
      takeIn(tx, seat, screened, { callId, tool: facts.tool }, { tool, args: call.args, isError: Boolean(failure) });
    return outcome;
  });
}

function screenEnding({ seat, tool, call, ending }: Ended): Screened | Promise<Screened> {
  const { screen } = seat.terms.policy;
  const labels = tool?.labels;
  const trusted = labels?.output === 'trusted';
  if ('result' in ending) {
    const files = call.readings.flatMap(({ paths = [] }) => paths);
    const file = files.length === 1 ? files[0]?.real : undefined;
    return screen.screen(ending.result, { trusted, result: labels?.result, file }, labels?.present);
  }
  const { error } = ending;
  if (error instanceof ToolFailure)
    return screen.screen(error.result, { trusted, result: labels?.result }, labels?.present);
  // Some clients throw a plain object, such as `{ status: 404 }`.
  const isPlain = isRecord(error) && Object.getPrototypeOf(error) === Object.prototype;
  return screen.screen(isPlain ? plainFailure(error) : messageOf(error), { trusted });
}

/** Only what names the fault: the rest may be the whole request. */
function plainFailure({ message, error, code, status }: Record<string, unknown>): string {
  const told = [status, code, error, message].filter((part) => typeof part === 'string' || typeof part === 'number');
  return told.join(' ') || 'the tool threw an object with no `message`';
}

function digestOf(parts: readonly unknown[]): { sha256: string; bytes: number } {
  const text = parts.map((part) => (typeof part === 'string' ? part : JSON.stringify(part))).join('\n');
  return { sha256: sha256(text), bytes: Buffer.byteLength(text) };
}

function keepOutcome(tx: Transaction, { record, run, call }: Ended, outcome: Outcome, cause: string | undefined): void {
  const { facts } = record;
  if (outcome.status === 'uncertain') {
    tx.put(calls, facts.callId, { ...record, state: 'uncertain', outcome, cause });
    announceUncertain(tx, facts);
    return;
  }
  const isRead = call.effect === 'read';
  const ended = isRead ? ({ state: 'read', outcome: undefined } as const) : ({ state: 'finished', outcome } as const);
  if (run.oneOff) tx.delete(calls, facts.callId);
  else tx.put(calls, facts.callId, { ...record, ...ended, run: undefined });
  if (!isRead) releaseAction(tx, facts);
}

/** Moves the turn's clock on, and tells the loop breaker how the call went. */
function count(tx: Transaction, { seat, record, call }: Ended, status: Outcome['status']): void {
  const { session, fingerprint, callId } = record.facts;
  const isRoutine = status === 'ok' && tx.now - record.at < CLOCKED_MS && !record.approver;
  if (isRoutine && meterOf(tx, session).failures.length === 0) return;
  updateMeter(tx, session, ({ budget, failures }) => ({
    budget: waitFor(spend(budget, seat.terms.limits, tx.now), callId),
    failures:
      status === 'ok'
        ? withSuccess(failures, fingerprint, call.effect !== 'read')
        : withFailure(failures, fingerprint, tx.now),
  }));
}

/** Notes what the model is about to read: for the origin check, and in the log if it looks like an injection. */
export function takeIn(
  tx: Transaction,
  seat: SessionContext,
  { parts, suspicious, findings, withheld }: Screened,
  source: Source,
  { tool, args = {}, isError = false }: { tool?: Tool; args?: OriginCall['args']; isError?: boolean } = {},
): void {
  seat.runtime.exposure.received(tx, seat.scope, tool?.origin, { source, args, parts, isError, suspicious });
  if (!suspicious) return;
  const { id: session, subject } = seat.record;
  const codes = findings.map(({ code }) => code);
  tx.append({
    category: 'security',
    event: 'injection.detected',
    session,
    subject,
    ...source,
    findings: codes,
    withheld,
  });
}
