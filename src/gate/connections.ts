// MCP names no conversation, so a principal's clients share one exposure. It must last while any of them is connected,
// however long they are silent, and can end only when a new client comes and finds that all the others have long gone.
import type { Grant } from '../decide/types.js';
import { recordKind, type Transaction, type View } from '../store/types.js';
import { hasDied, type Runner, thisRunner } from './call/runner.js';
import { SUMMARY } from './exposure/summary.js';
import type { Session } from './session-api.js';
import type { SessionContext } from './session-context.js';

const RENEW_MS = 60_000;
const LEASE_MS = 3 * RENEW_MS;
const EARLIER = { callId: '', tool: 'an earlier part of this conversation' };

interface Connection {
  readonly id: string;
  readonly runner: Runner;
  readonly seenAt: number;
}

interface Connections {
  readonly open: readonly Connection[];
  /** When one was last known to be open. */
  readonly lastAt: number;
  readonly keepUntil: number;
  /** The exposure has been ended at least once. */
  readonly wasReset: boolean;
}

/** By subject. */
const connections = recordKind<Connections>('connections', ({ keepUntil }) => ({ keepUntil }));

/** A process on this machine renews nothing while the machine sleeps, so it counts until it has died. */
const isOpen = ({ runner, seenAt }: Connection, now: number): boolean =>
  runner.host === thisRunner().host ? !hasDied(runner) : now - seenAt < LEASE_MS;

/** Whether a grant or request is bound to no connection, or to one that is still open. */
export const isConnected = (view: View, { subject, connection }: Pick<Grant, 'subject' | 'connection'>): boolean =>
  connection === undefined ||
  (view.get(connections, subject)?.open ?? []).some((each) => each.id === connection && isOpen(each, view.now));

function note(tx: Transaction, context: SessionContext, isStillOpen: boolean, resets = false): void {
  const { connection: id = '', record, exposure } = context;
  const stored = tx.get(connections, record.subject);
  const others = (stored?.open ?? []).filter((each) => each.id !== id && isOpen(each, tx.now));
  tx.put(connections, record.subject, {
    open: isStillOpen ? [...others, { id, runner: thisRunner(), seenAt: tx.now }] : others,
    lastAt: tx.now,
    keepUntil: tx.now + exposure.idleMs,
    wasReset: resets || stored?.wasReset === true,
  });
  context.runtime.exposure.touch(tx, exposure);
}

export const connectOf =
  (context: SessionContext): Session['connect'] =>
  async ({ idle, resumes }) => {
    const { runtime, tenant, record, exposure } = context;
    await runtime.store.transact(tenant, (tx) => {
      const stored = tx.get(connections, record.subject);
      const isIdle =
        stored && tx.now - stored.lastAt > idle * 1000 && !stored.open.some((each) => isOpen(each, tx.now));
      const resets = isIdle && !resumes;
      if (resets) tx.delete(SUMMARY, exposure.key);
      // What this client read before may have been forgotten while it was away.
      if (resumes && stored?.wasReset)
        runtime.exposure.noteResult(tx, exposure, undefined, {
          source: EARLIER,
          parts: [],
          isError: false,
          suspicious: false,
        });
      note(tx, context, true, resets);
    });
    // One that cannot be written is made up for by the next, or by the end of the process.
    const renew = (isStillOpen: boolean): Promise<void> =>
      runtime.store.transact(tenant, (tx) => note(tx, context, isStillOpen)).catch(() => {});
    const timer = setInterval(() => void renew(true), RENEW_MS).unref();
    return () => {
      clearInterval(timer);
      return renew(false);
    };
  };
