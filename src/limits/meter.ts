import { HOUR_MS } from '../base/time.js';
import type { Reason } from '../base/types.js';
import { recordKind, type Transaction, type View } from '../store/types.js';
import {
  type Allowance,
  allowance,
  type Budget,
  FRESH_BUDGET,
  firstSpent,
  gauges,
  spend,
  stopClock,
  waitFor,
} from './budget.js';
import { type Failures, failuresOf, type Refusals, refusalsOf, withFailure, withSuccess } from './loop.js';
import { callsInWindow, type RateExcess, type Recent, rateExcess, withCall } from './rate.js';
import type { Limits, RateLimit } from './settings.js';
import type { LimitStatus } from './types.js';

/** A shorter call is left for the next one to put on the turn's clock, which saves a write. */
const CLOCKED_MS = 100;

/** Everything that a session's calls count against. It is written by each call, so it is one small record. */
export interface Meter {
  readonly session: string;
  readonly budget: Budget;
  readonly recent: Recent;
  readonly failures: Failures;
  readonly refusals?: Refusals;
  /** As last applied. The process that shows a budget may have another policy than the one that enforces it. */
  readonly limits?: Allowance;
}

/** What a new turn, or a person who extends a budget, sets the loop breaker back to. */
export const NO_LOOPS: Partial<Meter> = { failures: [], refusals: undefined };

export const meters = recordKind<Meter>('meter', ({ session }) => ({ owner: { kind: 'session', key: session } }));
const keptAnHour = (recent: Recent) => ({ keepUntil: (recent.at(-1)?.from ?? 0) + HOUR_MS });
const tokenRates = recordKind<Recent>('token-rate', keptAnHour);
const toolRates = recordKind<Recent>('tool-rate', keptAnHour);

export interface Claim {
  readonly session: string;
  readonly credential?: string;
  readonly tool: string;
  readonly fingerprint: string;
  readonly limits: Limits;
}

export interface Excess extends Reason {
  readonly retryAfter?: number;
  /** False where the rollout let the call through. */
  readonly enforced: boolean;
}

const meterOf = (view: View, session: string): Meter =>
  view.get(meters, session) ?? { session, budget: FRESH_BUDGET, recent: [], failures: [] };

export function updateMeter(tx: Transaction, session: string, change: (meter: Meter) => Partial<Meter>): void {
  const meter = meterOf(tx, session);
  tx.put(meters, session, { ...meter, ...change(meter) });
}

/** The rate of a session or a token, for a call of one tool. `take` counts the call, and gives the holder's new record. */
function rateOf(tx: Transaction, holder: 'session' | 'token', id: string, all: Recent, tool: string) {
  const key = `${holder}:${tool.length}:${tool}:${id}`;
  const rates = { all, ofTool: tx.get(toolRates, key) ?? [] };
  return {
    reason: (limit: RateLimit) => rateReason(rateExcess(rates, tool, limit, tx.now), limit, tool, holder),
    take(): Recent {
      const next = withCall(rates, tool, tx.now);
      if (next.ofTool !== rates.ofTool) tx.put(toolRates, key, next.ofTool);
      return next.all;
    },
  };
}

/** Takes one call from every rate and budget, or from none. Gives the limit that it exceeds, if any. */
export function reserve(
  tx: Transaction,
  { session, credential, tool, fingerprint, limits }: Claim,
): Excess | undefined {
  const { now } = tx;
  const meter = meterOf(tx, session);
  const inTurn = meter.budget.turn !== undefined;
  const refusals = refusalsOf(meter.refusals, now, inTurn);
  const failures = failuresOf(meter.failures, fingerprint, now, inTurn);
  const loop = refusals >= limits.refusals ? refusalLoop(inTurn) : failureLoop(failures, limits);
  if (loop && !limits.observed) return { ...loop, enforced: true };

  const budget = spend(meter.budget, limits, now);
  const ofSession = rateOf(tx, 'session', session, meter.recent, tool);
  const ofToken = credential && rateOf(tx, 'token', credential, tx.get(tokenRates, credential) ?? [], tool);
  const excess =
    loop ??
    budgetReason(budget, limits) ??
    ofSession.reason(limits.rate) ??
    (ofToken ? ofToken.reason(limits.tokenRate) : undefined);
  if (excess && limits.enforced) {
    const stopped = excess.code === 'budget_exceeded' ? stopClock(budget) : budget;
    tx.put(meters, session, { ...meter, budget: stopped, limits: allowance(limits) });
    return { ...excess, enforced: true };
  }
  tx.put(meters, session, {
    session,
    budget: spend(budget, limits, now, { calls: 1 }),
    recent: ofSession.take(),
    failures: meter.failures,
    refusals: meter.refusals && refusals > 1 ? { ...meter.refusals, count: refusals - 1 } : undefined,
    limits: allowance(limits),
  });
  if (ofToken) tx.put(tokenRates, credential, ofToken.take());
  return excess && { ...excess, enforced: false };
}

/** Moves the turn's clock on, and tells the loop breaker how a call went. */
export function countOutcome(
  tx: Transaction,
  { session, fingerprint, callId }: { session: string; fingerprint: string; callId: string },
  limits: Limits,
  { ok, wrote, waited, durationMs }: { ok: boolean; wrote: boolean; waited: boolean; durationMs: number },
): void {
  if (ok && !waited && durationMs < CLOCKED_MS && meterOf(tx, session).failures.length === 0) return;
  updateMeter(tx, session, ({ budget, failures }) => ({
    budget: waitFor(spend(budget, limits, tx.now), callId),
    failures: ok ? withSuccess(failures, fingerprint, wrote) : withFailure(failures, fingerprint, tx.now),
  }));
}

/** Counts a refusal. Past the limit it gives the `loop` reason, and only the 1st, 2nd, 4th, 8th and so on are to be logged. */
export function countRefusal(
  tx: Transaction,
  session: string,
  limits: Limits,
): { count: number; isLogged: boolean; loop?: Reason } {
  const meter = meterOf(tx, session);
  const inTurn = meter.budget.turn !== undefined;
  const count = refusalsOf(meter.refusals, tx.now, inTurn) + 1;
  const over = count - limits.refusals;
  const at = over > 0 && meter.refusals ? meter.refusals.at : tx.now;
  tx.put(meters, session, { ...meter, refusals: { count, at } });
  if (over <= 0) return { count, isLogged: true };
  return {
    count,
    isLogged: Number.isInteger(Math.log2(over)),
    loop: limits.observed ? undefined : refusalLoop(inTurn),
  };
}

function failureLoop(failures: number, limits: Limits): Reason | undefined {
  if (failures < limits.loop) return undefined;
  const message = `this same call has failed ${failures} times in a row; change the arguments or the approach`;
  return { code: 'loop_detected', message };
}

function refusalLoop(inTurn: boolean): Reason {
  const until = inTurn ? "until the user's next message" : 'for a minute';
  const message = `too many calls were refused (\`limits.refusals\`), so none runs ${until}; stop, and tell the user what you could not do`;
  return { code: 'loop_detected', message };
}

function budgetReason(budget: Budget, limits: Allowance, only?: 'tokens'): Reason | undefined {
  const spent = firstSpent(gauges(budget, limits), only);
  if (!spent) return undefined;
  const { span, unit, limit } = spent;
  const message = `this ${span}'s budget of ${limit} ${unit} is spent (\`limits.${span}.${unit}\`); stop, and tell the user what is left to do`;
  return { code: 'budget_exceeded', message };
}

function rateReason(
  excess: RateExcess | undefined,
  limit: RateLimit,
  tool: string,
  holder: string,
): Omit<Excess, 'enforced'> | undefined {
  if (!excess) return undefined;
  const what = excess.limit === 'perTool' ? `calls of \`${tool}\`` : 'calls';
  const message = `this ${holder} may make ${limit[excess.limit]} ${what} a minute; try again in ${excess.retryAfter} s`;
  return { code: 'rate_limited', message, retryAfter: excess.retryAfter };
}

export const appliedLimits = (view: View, session: string): Allowance | undefined => meterOf(view, session).limits;

export function limitStatus(view: View, session: string, limits: Allowance): LimitStatus {
  const { budget, recent } = meterOf(view, session);
  const rate = { used: callsInWindow(recent, view.now), limit: limits.rate.total };
  const spent = limits.enforced ? budgetReason(budget, limits, 'tokens') : undefined;
  return { enforced: limits.enforced, ...gauges(budget, limits), rate, ...(spent && { spent }) };
}
