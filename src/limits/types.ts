import type { Reason } from '../base/types.js';

export interface TurnAmounts {
  readonly calls: number;
  readonly seconds: number;
  readonly tokens: number;
}
export type RunAmounts = Omit<TurnAmounts, 'calls'>;

/** What a person adds to a session's budgets. The turn's share lasts until the next turn. */
export interface Extension {
  readonly turn?: Partial<TurnAmounts>;
  readonly run?: Partial<RunAmounts>;
}

export interface Gauge {
  readonly used: number;
  readonly limit: number;
}

export interface LimitStatus {
  /** False where the rollout only counts and records. */
  readonly enforced: boolean;
  /** Absent until the host marks a turn. */
  readonly turn?: Readonly<Record<keyof TurnAmounts, Gauge>>;
  readonly run: Readonly<Record<keyof RunAmounts, Gauge>>;
  /** Calls in the last minute. */
  readonly rate: Gauge;
  /** Why no more tokens may be spent. Absent while there is room. */
  readonly spent?: Reason;
}
