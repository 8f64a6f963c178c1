import type { Store } from '../store/types.js';
import type { CallMeasure } from './api.js';
import type { PathLocks } from './call/path-locks.js';
import type { CompiledPolicy } from './compiled-policy.js';
import type { CallWaiters } from './events.js';
import type { Exposure } from './exposure.js';

/** What one open gate's parts share. All that another process may change is in the store, not here. */
export interface Runtime {
  readonly store: Store;
  readonly exposure: Exposure;
  readonly waiters: CallWaiters;
  readonly locks: PathLocks;
  readonly listeners: ((measure: CallMeasure) => void)[];
  /** Aborts when the gate starts to close. */
  readonly closing: AbortSignal;
  policy: CompiledPolicy;
  /** Scores tool descriptions against a turn's text. */
  relevance(query: string, documents: readonly string[]): Promise<number[]>;
  /** Makes `close` wait for this work. */
  track<T>(work: Promise<T>): Promise<T>;
}
