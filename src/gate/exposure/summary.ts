import { randomInt, randomUUID } from 'node:crypto';
import { HASH_MODULUS, type HashKey } from '../../decide/origin/hash.js';
import { recordKind, type View } from '../../store/types.js';

/** Names the state that a session shares with its children, or that all of a principal's MCP sessions share. */
export interface ExposureScope {
  readonly key: string;
  /** After this long without use, the state starts afresh. */
  readonly idleMs: number;
}

/** A scope's flags, hash key and expiry. Its notes are stored apart, in pages. */
export interface ExposureSummary {
  /** Changes when the state is reset. Notes of another epoch are ignored. */
  readonly epoch: string;
  readonly key: HashKey;
  readonly idleMs: number;
  readonly keepUntil: number;
  readonly exposed: boolean;
  readonly suspicious: boolean;
  readonly full: boolean;
  /** A write could not be recorded, so any later result may be that write read back. */
  readonly lostWrites: boolean;
}

/** A scope's state within one read or transaction. */
export interface ScopeState<Access extends View = View> {
  readonly store: Access;
  readonly scope: ExposureScope;
  summary: ExposureSummary;
}

export const SUMMARY = recordKind<ExposureSummary>('exposure', ({ keepUntil }) => ({ keepUntil }));

export function liveSummary(view: View, scope: ExposureScope): ExposureSummary | undefined {
  const summary = view.get(SUMMARY, scope.key);
  return summary && summary.keepUntil >= view.now ? summary : undefined;
}

export const newSummary = (): ExposureSummary => ({
  epoch: randomUUID(),
  key: [randomInt(2 ** 16, HASH_MODULUS), randomInt(2 ** 16, HASH_MODULUS)],
  idleMs: 0,
  keepUntil: 0,
  exposed: false,
  suspicious: false,
  full: false,
  lostWrites: false,
});
