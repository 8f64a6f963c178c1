import { copyJson } from '../../base/json.js';
import type { Args } from '../../base/types.js';
import { argumentsFor, type PreparedCall } from '../../decide/compile.js';
import type { RunContext } from '../../decide/definition.js';
import { haltReason } from '../halts.js';
import type { SessionContext } from '../session-context.js';
import type { Attempt } from './attempt.js';
import { idempotencyKeyOf } from './records.js';

const HALT_CHECK_MS = 250;

/** The gate stopped waiting for a tool's code. Its message is the gate's own text. */
export class Interruption extends Error {}

/** What a tool's code is told. It gets copies, and the signal is made only if it is used. */
export function contextOf(
  { requester: { principal, agent, session, context } }: Pick<SessionContext, 'requester'>,
  { readings }: Pick<PreparedCall, 'readings'>,
  { callId, idempotencyKey }: Pick<RunContext, 'callId' | 'idempotencyKey'>,
  signal: () => AbortSignal,
): RunContext {
  return {
    ...copyJson({ principal, agent, session, context, readings, callId, idempotencyKey }),
    get signal() {
      return signal();
    },
  };
}

/** Runs a tool's code until it ends, times out, is cancelled or is halted. The last three throw an `Interruption`. */
export async function supervise<T>(
  { session, call, facts, options: { signal } }: Attempt,
  work: (args: Args, context: RunContext) => T | Promise<T>,
): Promise<T> {
  const { timeoutMs } = call.tool;
  const controller = new AbortController();
  const ids = { callId: facts.callId, idempotencyKey: idempotencyKeyOf(facts) };
  const context = contextOf(session, call, ids, () => controller.signal);
  const running = work(await argumentsFor(call), context);

  return new Promise<T>((resolve, reject) => {
    const deadline = performance.now() + timeoutMs;
    let timer: NodeJS.Timeout | undefined;
    const release = (): void => {
      clearTimeout(timer);
      timer = undefined;
      signal?.removeEventListener('abort', cancel);
    };
    const interrupt = (cause: string): void => {
      if (!timer) return;
      const interruption = new Interruption(cause);
      release();
      reject(interruption);
      controller.abort(interruption);
    };
    const cancel = (): void => interrupt('it was cancelled while it ran');
    const tick = (): void => {
      const left = deadline - performance.now();
      if (left <= 0) interrupt(`it did not finish within ${timeoutMs / 1000} s`);
      if (!timer) return;
      timer = setTimeout(tick, Math.min(left, HALT_CHECK_MS));
      // A store that is down is no reason to cut a write off halfway.
      session
        .read((view) => haltReason(view, session.record.agent, session.lineage))
        .then(
          (reason) => reason && interrupt(reason.message),
          () => {},
        );
    };
    timer = setTimeout(tick, Math.min(timeoutMs, HALT_CHECK_MS));
    Promise.resolve(running).then(resolve, reject).then(release);
    signal?.addEventListener('abort', cancel);
    // Queued after the result, so that code which has already returned counts as finished.
    if (signal?.aborted) queueMicrotask(cancel);
  });
}
