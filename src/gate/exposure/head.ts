import { randomInt, randomUUID } from 'node:crypto';
import { HASH_MODULUS, type HashKey } from '../../decide/origin/hash.js';
import { recordKind, type View } from '../../store/types.js';

/** Names the state that a session shares with its children, or that all of a principal's MCP sessions share. */
export interface Scope {
  readonly key: string;
  /** After this long without use, the state starts afresh. */
  readonly idleMs: number;
}

/** What holds for a whole scope. It seldom changes. */
export interface Head {
  /** New at each fresh start. Notes of another epoch count for nothing. */
  readonly epoch: string;
  readonly key: HashKey;
  readonly idleMs: number;
  readonly keepUntil: number;
  readonly exposed: boolean;
  readonly suspicious: boolean;
  readonly full: boolean;
  /** A write went unnoted, so any later result may be that write read back. */
  readonly lostWrites: boolean;
}

export const HEAD = recordKind<Head>('exposure', ({ keepUntil }) => ({ keepUntil }));

export function liveHead(view: View, scope: Scope): Head | undefined {
  const head = view.get(HEAD, scope.key);
  return head && head.keepUntil >= view.now ? head : undefined;
}

export const freshHead = (): Head => ({
  epoch: randomUUID(),
  key: [randomInt(2 ** 16, HASH_MODULUS), randomInt(2 ** 16, HASH_MODULUS)],
  idleMs: 0,
  keepUntil: 0,
  exposed: false,
  suspicious: false,
  full: false,
  lostWrites: false,
});
