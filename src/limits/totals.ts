// Running totals over a window, for each tenant and key.
import { sha256 } from '../base/digest.js';
import { plus, type RunningTotal, type Share } from '../decide/totals.js';
import { recordKind, type Transaction, type View } from '../store/types.js';

/** A window is kept in this many steps. A step leaves it with its last amount, so a total is never too low. */
const STEPS = 100;
/** A waiting call counts for at most this many times a total's limit, since a larger amount would round the others away. */
const MOST_HELD = 1e6;

interface Step {
  readonly from: number;
  readonly to: number;
  readonly sum: number;
}

/** The shares of the open requests that expire at about one time. Those that nobody closes stop counting with the last. */
interface Held {
  readonly slot: string;
  readonly until: number;
  readonly requests: number;
  readonly sum: number;
}

interface Total {
  readonly steps: readonly Step[];
  readonly held: readonly Held[];
  readonly keepUntil: number;
}

/** What one open request holds. */
interface Hold extends Pick<Held, 'slot' | 'until'> {
  readonly shares: readonly (Pick<RunningTotal, 'amount' | 'before'> & { readonly key: string })[];
}

/** When a request expires, and how long such a request stays open. */
interface Expiry {
  readonly expiresAt: number;
  readonly timeoutMs: number;
}

/** What a call took, so that it can be given back. */
export interface Reservation {
  readonly key: string;
  readonly amount: number;
  readonly at: number;
}

const totals = recordKind<Total>('total', ({ keepUntil }) => ({ keepUntil }));
const holds = recordKind<Hold>('total-hold', ({ until }) => ({ keepUntil: until }));
const keyOf = ({ name, per }: Share): string => sha256(JSON.stringify([name, per]));
const heldAmount = ({ amount, over }: Share): number => Math.min(amount, Math.max(over, 1) * MOST_HELD);

function current(view: View, key: string, windowMs = Infinity): Total {
  const { steps = [], held = [], keepUntil = 0 } = view.get(totals, key) ?? {};
  return {
    steps: steps.filter(({ to }) => view.now - to < windowMs),
    held: held.filter(({ until }) => view.now < until),
    keepUntil,
  };
}

/** Each share with the sum before it. A call that holds its share under `requestId` is not pushed over by later ones. */
export function runningTotals(view: View, shares: readonly Share[] = [], requestId?: string): RunningTotal[] {
  return shares.map((share) => {
    const key = keyOf(share);
    const { steps, held } = current(view, key, share.windowMs);
    const hold = requestId === undefined ? undefined : view.get(holds, requestId);
    const own = hold && view.now < hold.until ? hold.shares.find((each) => each.key === key) : undefined;
    const sum = [...held, ...steps].map((part) => part.sum).reduce(plus, -(own?.amount ?? 0));
    return { ...share, before: own && own.amount >= heldAmount(share) ? Math.min(own.before, sum) : sum };
  });
}

/** Adds a request's shares to their totals, or takes them out. */
function countHold(tx: Transaction, { slot, until, shares }: Hold, sign: 1 | -1): void {
  for (const { key, amount } of shares) {
    const { steps, held, keepUntil } = current(tx, key);
    const had = held.find((each) => each.slot === slot) ?? { slot, until, requests: 0, sum: 0 };
    const next = {
      slot,
      until: Math.max(had.until, until),
      requests: had.requests + sign,
      sum: plus(had.sum, sign * amount),
    };
    const kept = [...held.filter((each) => each !== had), next].filter(({ requests }) => requests > 0);
    tx.put(totals, key, { steps, held: kept, keepUntil: Math.max(keepUntil, until) });
  }
}

function putHold(tx: Transaction, requestId: string, shares: Hold['shares'], { expiresAt, timeoutMs }: Expiry): void {
  if (shares.length === 0) return;
  const hold = { slot: `${timeoutMs}:${Math.floor((expiresAt / timeoutMs) * STEPS)}`, until: expiresAt, shares };
  tx.put(holds, requestId, hold);
  countHold(tx, hold, 1);
}

/** Gives back what a request held, and says what that was. */
export function releaseShares(tx: Transaction, requestId: string): Hold['shares'] {
  const hold = tx.get(holds, requestId);
  if (!hold) return [];
  tx.delete(holds, requestId);
  countHold(tx, hold, -1);
  return hold.shares;
}

/** Counts the shares of a call that waits for a person, in place of any that its request held. */
export function holdShares(tx: Transaction, running: readonly RunningTotal[], requestId: string, expiry: Expiry): void {
  if (running.length === 0) return;
  releaseShares(tx, requestId);
  const shares = running.map((share) => ({ key: keyOf(share), amount: heldAmount(share), before: share.before }));
  const positive = shares.filter(({ amount }) => amount > 0);
  putHold(tx, requestId, positive, expiry);
}

export const extendShares = (tx: Transaction, requestId: string, expiry: Expiry): void =>
  putHold(tx, requestId, releaseShares(tx, requestId), expiry);

export function addShares(tx: Transaction, shares: readonly Share[] = []): Reservation[] {
  const { now } = tx;
  return shares
    .filter(({ amount }) => amount > 0)
    .map((share) => {
      const key = keyOf(share);
      const { steps, held, keepUntil } = current(tx, key, share.windowMs);
      const last = steps.at(-1);
      const added =
        last && now - last.from < share.windowMs / STEPS
          ? steps.with(-1, {
              from: Math.min(last.from, now),
              to: Math.max(last.to, now),
              sum: plus(last.sum, share.amount),
            })
          : [...steps, { from: now, to: now, sum: share.amount }];
      tx.put(totals, key, { steps: added, held, keepUntil: Math.max(keepUntil, now + share.windowMs) });
      return { key, amount: share.amount, at: now };
    });
}

export function giveBack(tx: Transaction, reservations: readonly Reservation[] = []): void {
  for (const { key, amount, at } of reservations) {
    const total = tx.get(totals, key);
    const own = total?.steps.findLast(({ from, to }) => from <= at && at <= to);
    if (!total || !own) continue;
    const steps = total.steps.map((step) =>
      step === own ? { ...own, sum: Math.max(0, plus(own.sum, -amount)) } : step,
    );
    tx.put(totals, key, { ...total, steps });
  }
}
