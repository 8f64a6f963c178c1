import { valuesAt } from '../../base/dot-path.js';
import { UncertainError } from '../../base/errors.js';
import type { RunContext, Settlement } from '../../decide/definition.js';
import type { Action } from './declaration.js';
import type { Exchange, Request } from './exchange.js';
import { tenantOf } from './placeholders.js';
import { type Binding, bindingProblem, declaredReason, isSuccess, parseReply } from './reply.js';
import type { ResultCheck } from './result-check.js';

/** 408 and 499 may come from a proxy that gave up waiting; 409 may mean that this very action id is in progress. */
const UNCLEAR_STATUSES = [408, 409, 499];

const echoOf = (path: string | undefined, context: RunContext): Binding => ({
  path,
  expected: context.idempotencyKey,
  what: "this call's action id",
});

/** The reply's value. Throws `UncertainError` where a write may have taken effect, else a plain error. */
export function outcomeOf(
  { http, isRead }: Action,
  request: Request,
  result: Exchange,
  context: RunContext,
  checkResult: ResultCheck | undefined,
): unknown {
  const Failure = isRead ? Error : UncertainError;
  if (result.kind !== 'reply') {
    if (result.kind === 'unsent')
      throw new Error(`the back end was not reached (${result.cause}), so nothing was sent`);
    throw new Failure(`no whole reply came from the back end (${result.cause})`);
  }

  const { status } = result;
  const reading = parseReply(result, request);
  if (status >= 400 && status < 500 && !(http.unclearStatuses ?? UNCLEAR_STATUSES).includes(status)) {
    const reason = declaredReason(reading, http.errorField);
    throw new Error(`the back end refused the request with status ${status}${reason ? `: ${reason}` : ''}`);
  }
  if (!isSuccess(result)) {
    const note = status >= 300 && status < 400 ? ', a redirect, which is not followed' : '';
    throw new Failure(`the back end answered with status ${status}${note}`);
  }

  const bindings = [
    echoOf(http.echo, context),
    { path: http.tenantField, expected: tenantOf(context), what: "this session's tenant" },
    { path: http.subjectField, expected: context.principal.subject, what: "this session's subject" },
  ];
  const expectsContent = (): boolean =>
    checkResult?.({}) !== undefined || bindings.some(({ path }) => path !== undefined);
  if (status === 204 && !expectsContent()) return {};
  if (reading.problem !== undefined) throw new Failure(`the back end's reply ${reading.problem}`);
  const mismatch = bindingProblem(reading.value, bindings);
  if (mismatch) throw new Failure(`the back end's reply ${mismatch}`);
  // A long integer may be declared as the number that was sent, or as the string that is handed on.
  const misfit = checkResult?.(reading.rounded) && checkResult(reading.value);
  if (misfit) throw new Failure(`the back end's reply ${misfit}`);
  return reading.value;
}

/**
 * Only a declared state in a 2xx reply settles anything. A 404 does not: the write may still be on its way, or a proxy
 * may not know the route, and `not_done` would then let it be made twice.
 */
export function settlementOf({ http }: Action, request: Request, result: Exchange, context: RunContext): Settlement {
  if (!http.lookUp || result.kind !== 'reply' || !isSuccess(result)) return 'unknown';
  const { field, done, notDone = [], echo = http.echo } = http.lookUp;
  const reading = parseReply(result, request);
  if (reading.problem !== undefined || bindingProblem(reading.value, [echoOf(echo, context)])) return 'unknown';

  const states = valuesAt(reading.value, field.split('.'));
  const allAmong = (declared: readonly unknown[]): boolean =>
    states.length > 0 && states.every((state) => declared.includes(state));
  if (allAmong(done)) return 'done';
  return allAmong(notDone) ? 'not_done' : 'unknown';
}
