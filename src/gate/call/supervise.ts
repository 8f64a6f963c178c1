import type { PreparedCall } from '../../decide/compile.js';
import type { RunContext } from '../../decide/definition.js';
import { haltReason } from '../halts.js';
import type { SessionContext } from '../session-context.js';

const HALT_CHECK_MS = 250;

/** The gate stopped waiting for a tool's code. Its message is the gate's own text. */
export class Interruption extends Error {}

/** What a tool's code is told. Few tools use the signal, and making one is costly, so it is made on demand. */
export function contextOf(
  { requester: { principal, agent, session, context } }: Pick<SessionContext, 'requester'>,
  { readings }: Pick<PreparedCall, 'readings'>,
  ids: Pick<RunContext, 'callId' | 'idempotencyKey'>,
  signal: () => AbortSignal,
): RunContext {
  return {
    principal,
    agent,
    session,
    context,
    readings,
    callId: ids.callId,
    idempotencyKey: ids.idempotencyKey,
    get signal() {
      return signal();
    },
  };
}

/** Runs a tool's code until it ends, times out, is cancelled or is halted. The last three throw an `Interruption`. */
export function supervise<T>(
  seat: SessionContext,
  { timeoutMs, signal }: { timeoutMs: number; signal?: AbortSignal },
  work: (signal: () => AbortSignal) => T | Promise<T>,
): T | Promise<T> {
  let controller: AbortController | undefined;
  const lazily = (): AbortController => {
    controller ??= new AbortController();
    return controller;
  };
  const running = work(() => lazily().signal);
  if (typeof (running as Promise<T> | undefined)?.then !== 'function') return running;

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
      lazily().abort(interruption);
    };
    const cancel = (): void => interrupt('it was cancelled while it ran');
    const tick = (): void => {
      const left = deadline - performance.now();
      if (left <= 0) interrupt(`it did not finish within ${timeoutMs / 1000} s`);
      if (!timer) return;
      timer = setTimeout(tick, Math.min(left, HALT_CHECK_MS));
      const halt = seat.runtime.store.read(seat.tenant, (view) => haltReason(view, seat.record.agent, seat.lineage));
      // A store that is down is no reason to cut a write off halfway.
      halt.then(
        (reason) => reason && interrupt(reason.message),
        () => {},
      );
    };
    timer = setTimeout(tick, Math.min(timeoutMs, HALT_CHECK_MS));
    signal?.addEventListener('abort', cancel);
    if (signal?.aborted) cancel();
    Promise.resolve(running).then(resolve, reject).then(release);
  });
}
