import type { Limits } from './settings.js';
import type { Extension, Gauge, LimitStatus, RunAmounts, TurnAmounts } from './types.js';

/** Past this many waiting calls, the oldest are kept as one wait, which lasts until they would all have expired. */
const MOST_WAITS = 32;
const OLDER_WAITS = 'older';

interface Turn {
  readonly used: TurnAmounts;
  readonly extra?: Partial<TurnAmounts>;
  readonly lastAt: number;
  /** A spent budget has stopped the agent, so the clock stands until its next activity. */
  readonly stopped?: boolean;
  /** Until when each call that waits for a person stops the clock, by call id. */
  readonly waits?: Readonly<Record<string, number>>;
}

/** What a session has spent. `run` holds the turns before the current one. */
export interface Budget {
  readonly turn?: Turn;
  readonly run: RunAmounts;
  readonly runExtra?: Partial<RunAmounts>;
}

/** The limits that a session's gauges are drawn against. */
export type Allowance = Pick<Limits, 'turn' | 'run' | 'rate' | 'enforced'>;

export const allowance = ({ turn, run, rate, enforced }: Limits): Allowance => ({ turn, run, rate, enforced });

export const FRESH_BUDGET: Budget = { run: { seconds: 0, tokens: 0 } };

function runUsed({ run, turn }: Budget): RunAmounts {
  return { seconds: run.seconds + (turn?.used.seconds ?? 0), tokens: run.tokens + (turn?.used.tokens ?? 0) };
}

/** The turn before ends at its last activity: the time since then is the user's, not the agent's. */
export function startTurn(budget: Budget, now: number): Budget {
  return { ...budget, run: runUsed(budget), turn: { used: { calls: 0, seconds: 0, tokens: 0 }, lastAt: now } };
}

/** Notes an activity: the clock moves on to `now`, and calls and tokens are added. */
export function spend(budget: Budget, limits: Limits, now: number, { calls = 0, tokens = 0 } = {}): Budget {
  const { turn, run } = budget;
  if (!turn) return tokens ? { ...budget, run: { ...run, tokens: run.tokens + tokens } } : budget;
  const from = turn.stopped ? now : Math.max(turn.lastAt, ...Object.values(turn.waits ?? {}));
  // A turn that was left open overnight is spent, but takes no more from the run than its own budget.
  const room = Math.max(0, limits.turn.seconds + (turn.extra?.seconds ?? 0) - turn.used.seconds);
  const seconds = turn.used.seconds + Math.min(room, Math.max(0, now - from) / 1000);
  const used = { calls: turn.used.calls + calls, seconds, tokens: turn.used.tokens + tokens };
  return { ...budget, turn: { used, extra: turn.extra, lastAt: now, waits: turn.waits } };
}

export const stopClock = (budget: Budget): Budget => ({
  ...budget,
  turn: budget.turn && { ...budget.turn, stopped: true },
});

/** Stops the clock for a call until it goes on, or until the time given. With no time, lets it run again. */
export function waitFor(budget: Budget, callId: string, until?: number): Budget {
  const { turn } = budget;
  if (!turn) return budget;
  const waits = Object.entries(turn.waits ?? {}).filter(([id, end]) => id !== callId && end > turn.lastAt);
  if (until) waits.push([callId, until]);
  if (waits.length > MOST_WAITS) waits.unshift([OLDER_WAITS, Math.max(...waits.splice(0, 2).map(([, end]) => end))]);
  return { ...budget, turn: { ...turn, waits: Object.fromEntries(waits) } };
}

export function extend(budget: Budget, extension: Extension, now: number): Budget {
  const add = <T extends Record<string, number>>(had: Partial<T> = {}, more: Partial<T> = {}): Partial<T> => ({
    ...had,
    ...Object.fromEntries(Object.entries(more).map(([name, amount = 0]) => [name, amount + (had[name] ?? 0)])),
  });
  const turn = budget.turn && { ...budget.turn, extra: add(budget.turn.extra, extension.turn), lastAt: now };
  return stopClock({ ...budget, turn, runExtra: add(budget.runExtra, extension.run) });
}

export function gauges(budget: Budget, limits: Allowance): Pick<LimitStatus, 'turn' | 'run'> {
  const { turn, runExtra } = budget;
  const used = runUsed(budget);
  const ofRun = (name: keyof RunAmounts): Gauge => ({
    used: used[name],
    limit: limits.run[name] + (runExtra?.[name] ?? 0),
  });
  const ofTurn = (name: keyof TurnAmounts): Gauge => ({
    used: turn?.used[name] ?? 0,
    limit: limits.turn[name] + (turn?.extra?.[name] ?? 0),
  });
  return {
    turn: turn && { calls: ofTurn('calls'), seconds: ofTurn('seconds'), tokens: ofTurn('tokens') },
    run: { seconds: ofRun('seconds'), tokens: ofRun('tokens') },
  };
}

/** The first budget that has nothing left. */
export function firstSpent(
  all: Pick<LimitStatus, 'turn' | 'run'>,
  only?: 'tokens',
): { span: string; unit: string; limit: number } | undefined {
  for (const span of ['run', 'turn'] as const) {
    for (const [unit, { used, limit }] of Object.entries<Gauge>(all[span] ?? {})) {
      if (used >= limit && (only ?? unit) === unit) return { span, unit, limit };
    }
  }
  return undefined;
}
