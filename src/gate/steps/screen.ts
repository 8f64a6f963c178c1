import { messageOf, ToolFailure, UncertainError } from '../../base/errors.js';
import { isRecord } from '../../base/json.js';
import type { OriginCall, Source } from '../../decide/origin/types.js';
import type { Tool } from '../../decide/tool.js';
import { presentText } from '../../screen/present-text.js';
import type { Presenter, Screened } from '../../screen/types.js';
import type { Transaction } from '../../store/types.js';
import { DO_NOT_REPEAT } from '../call/outcomes.js';
import { Interruption } from '../call/supervise.js';
import { noteExposedDoor } from '../other-door.js';
import type { Outcome } from '../session-api.js';
import type { SessionContext } from '../session-context.js';
import type { Ended } from './run.js';

export interface ScreenedOutcome {
  readonly outcome: Outcome;
  /** Absent where the gate stopped waiting for the tool, and so has only its own words to give. */
  readonly content?: Screened;
}

/** Step 7: shapes, redacts, scans and wraps what came back, and words the outcome. */
export async function screen(ended: Ended): Promise<ScreenedOutcome> {
  const { record, call, ending } = ended;
  const failure = 'error' in ending ? ending : undefined;
  const isUnknown = failure?.error instanceof Interruption || failure?.error instanceof UncertainError;
  const status = !failure ? 'ok' : isUnknown && call.effect !== 'read' ? 'uncertain' : 'failed';
  const content = failure?.error instanceof Interruption ? undefined : await screenEnding(ended);
  const told = content?.text ?? messageOf(failure?.error);
  const outcome: Outcome = {
    status,
    callId: record.facts.callId,
    text: { ok: told, failed: `The call failed: ${told}`, uncertain: `${DO_NOT_REPEAT} Cause: ${told}` }[status],
    ...((!failure || failure.error instanceof ToolFailure) && { value: content?.value }),
    findings: content?.findings ?? [],
    ...(record.approvalId && { approvalId: record.approvalId }),
    decision: record.run.decision,
  };
  return { outcome, content };
}

/** Labels that name a result's fields must find them in JSON text too. */
function presenterOf(tool: Tool | undefined): Presenter | undefined {
  const { present, result, trustedFields, sensitiveFields } = tool?.labels ?? {};
  const namesFields = result ? result.type !== 'string' : trustedFields?.length || sensitiveFields?.length;
  return present ?? (namesFields ? presentText : undefined);
}

export async function screenEnding({
  session,
  tool,
  call,
  ending,
}: Pick<Ended, 'session' | 'tool' | 'call' | 'ending'>): Promise<Screened> {
  const { screen } = session.policy;
  const { output, result } = tool?.labels ?? {};
  const present = presenterOf(tool);
  const trusted = output === 'trusted';
  if ('result' in ending) {
    const files = call.readings.flatMap(({ paths = [] }) => paths);
    const file = files.length === 1 ? files[0]?.real : undefined;
    return screen.screen(ending.result, { trusted, result, file }, present);
  }
  const { error } = ending;
  if (error instanceof ToolFailure) return screen.screen(error.result, { trusted, result }, present);
  // Some clients throw a plain object, such as `{ status: 404 }`.
  const isBareObject = isRecord(error) && Object.getPrototypeOf(error) === Object.prototype;
  return screen.screen(isBareObject ? faultIn(error) : messageOf(error), { trusted });
}

/** Only what names the fault: the rest may be the whole request. */
function faultIn({ message, error, code, status }: Record<string, unknown>): string {
  const told = [status, code, error, message].filter((part) => typeof part === 'string' || typeof part === 'number');
  return told.join(' ') || 'the tool threw an object with no `message`';
}

/** Notes what the model is about to read: for the origin check, and in the log if it looks like an injection. */
export function noteContent(
  tx: Transaction,
  session: SessionContext,
  { parts, suspicious, findings, withheld }: Screened,
  source: Source,
  { tool, args = {}, readings, isError = false }: Partial<OriginCall> & { tool?: Tool; isError?: boolean } = {},
): void {
  const { runtime, exposure, record } = session;
  if (!tool?.origin.trustedOutput) noteExposedDoor(tx, session);
  runtime.exposure.noteResult(tx, exposure, tool?.origin, { source, args, readings, parts, isError, suspicious });
  if (!suspicious) return;
  const entry = { session: record.id, subject: record.subject, ...source, withheld };
  tx.append({
    category: 'security',
    event: 'injection.detected',
    ...entry,
    findings: findings.map(({ code }) => code),
  });
}
