// Running totals over a window, for each tenant and key.
import { deadlines } from '../approvals/lifecycle.js';
import { sha256 } from '../base/digest.js';
import { plus, type RunningTotal, type Share } from '../decide/totals.js';
import { recordKind, type Transaction, type View } from '../store/types.js';

/** A window is kept in this many steps. A step leaves it with its last amount, so a total is never too low. */
const STEPS = 100;
/** Longer than any request can stay open. */
const HELD_MS = 50 * 86_400_000;

interface Step {
  readonly from: number;
  readonly to: number;
  readonly sum: number;
}

interface Total {
  readonly steps: readonly Step[];
  /** The shares of calls that wait for a person, by request. One counts only while its request is open. */
  readonly held: Readonly<Record<string, Pick<RunningTotal, 'amount' | 'before'>>>;
  readonly keepUntil: number;
}

/** What a call took, so that it can be given back. */
export interface Reservation {
  readonly key: string;
  readonly amount: number;
  readonly at: number;
}

const totals = recordKind<Total>('total', ({ keepUntil }) => ({ keepUntil }));
const keyOf = ({ name, per }: Share): string => sha256(JSON.stringify([name, per]));

function current(view: View, share: Share): Omit<Total, 'keepUntil'> {
  const { steps = [], held = {} } = view.get(totals, keyOf(share)) ?? {};
  return {
    steps: steps.filter(({ to }) => view.now - to < share.windowMs),
    held: Object.fromEntries(Object.entries(held).filter(([id]) => view.now < (view.get(deadlines, id) ?? 0))),
  };
}

function save(tx: Transaction, share: Share, total: Omit<Total, 'keepUntil'>): void {
  const keepUntil = tx.now + share.windowMs + (Object.keys(total.held).length > 0 ? HELD_MS : 0);
  tx.put(totals, keyOf(share), { ...total, keepUntil });
}

/** Each share with the sum before it. A call that holds its share under `requestId` is not pushed over by later ones. */
export function runningTotals(view: View, shares: readonly Share[] = [], requestId = ''): RunningTotal[] {
  return shares.map((share) => {
    const { steps, held } = current(view, share);
    const { [requestId]: own, ...others } = held;
    const sum = [...steps.map((step) => step.sum), ...Object.values(others).map(({ amount }) => amount)].reduce(
      plus,
      0,
    );
    return { ...share, before: own && own.amount >= share.amount ? Math.min(own.before, sum) : sum };
  });
}

export function holdShares(tx: Transaction, running: readonly RunningTotal[], requestId: string): void {
  for (const share of running.filter(({ amount }) => amount > 0)) {
    const { steps, held } = current(tx, share);
    save(tx, share, { steps, held: { ...held, [requestId]: { amount: share.amount, before: share.before } } });
  }
}

export function addShares(tx: Transaction, shares: readonly Share[] = []): Reservation[] {
  const { now } = tx;
  return shares
    .filter(({ amount }) => amount > 0)
    .map((share) => {
      const { steps, held } = current(tx, share);
      const last = steps.at(-1);
      const added =
        last && now - last.from < share.windowMs / STEPS
          ? steps.with(-1, {
              from: Math.min(last.from, now),
              to: Math.max(last.to, now),
              sum: plus(last.sum, share.amount),
            })
          : [...steps, { from: now, to: now, sum: share.amount }];
      save(tx, share, { steps: added, held });
      return { key: keyOf(share), amount: share.amount, at: now };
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
