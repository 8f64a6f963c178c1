import { randomInt, randomUUID } from 'node:crypto';
import { HASH_MODULUS, type HashKey } from '../../decide/origin/hash.js';
import type { Source } from '../../decide/origin/types.js';
import { type RecordKind, recordKind, type View } from '../../store/types.js';

/** Names the state that a session shares with its children, or that all of a principal's MCP sessions share. */
export interface Scope {
  readonly key: string;
  /** After this long without use, the state starts afresh. */
  readonly idleMs: number;
}

/** What each stream's notes hold. Hashes are packed: no text of the user's or of a result is stored. */
export interface Notes {
  heard: { readonly tokens: string; readonly stems: string };
  results: { readonly tokens: string; readonly supplied: string; readonly writesBefore: number };
  written: { readonly pieces: string };
  sensitive: { readonly pieces: string; readonly source: Source };
}
export type Stream = keyof Notes;

/** The one record of a scope that changes. Notes are only ever added, and count once the head counts them. */
export interface Head {
  /** New at each fresh start. */
  readonly epoch: string;
  readonly key: HashKey;
  readonly idleMs: number;
  readonly keepUntil: number;
  readonly exposed: boolean;
  readonly suspicious: boolean;
  readonly full: boolean;
  /** A write went unnoted, so any later result may be that write read back. */
  readonly lostWrites: boolean;
  readonly sightings: number;
  /** For each stream in use: its notes, and the hashes in them. */
  readonly streams: { readonly [S in Stream]?: readonly [notes: number, size: number] };
}

interface Owned {
  readonly scope: string;
  readonly epoch: string;
}

export const HEAD = recordKind<Head>('exposure', ({ keepUntil }) => ({ keepUntil }));

const owned = ({ scope }: Owned) => ({ owner: { kind: HEAD.name, key: scope } });

export const NOTES: { readonly [S in Stream]: RecordKind<Notes[S] & Owned> } = {
  heard: recordKind('exposure_heard', owned),
  results: recordKind('exposure_results', owned),
  written: recordKind('exposure_written', owned),
  sensitive: recordKind('exposure_sensitive', owned),
};

export const SIGHTING = recordKind<Owned & { readonly tokens: string; readonly source: Source }>(
  'exposure_sighting',
  owned,
);

/** How many of the latest untrusted results are kept for saying where a value first appeared. */
export const SIGHTINGS_KEPT = 128;

export const noteKey = (scope: Scope, position: number): string => `${position}:${scope.key}`;

export const noteCount = (head: Head, stream: Stream): number => head.streams[stream]?.[0] ?? 0;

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
  sightings: 0,
  streams: {},
});

export function pack(hashes: readonly number[]): string {
  const bytes = Buffer.allocUnsafe(hashes.length * 8);
  for (const [index, hash] of hashes.entries()) bytes.writeDoubleLE(hash, index * 8);
  return bytes.toString('base64');
}

export function unpack(packed: string): number[] {
  const bytes = Buffer.from(packed, 'base64');
  return Array.from({ length: bytes.length / 8 }, (_, index) => bytes.readDoubleLE(index * 8));
}

/** A sighting decides nothing, so 30 bits of each hash will do. They are written as five letters, to be searched as text. */
export function sightingCode(hash: number): string {
  const bits = hash >>> 0;
  const letter = (shift: number): number => 59 + ((bits >>> shift) & 63);
  return String.fromCharCode(letter(0), letter(6), letter(12), letter(18), letter(24));
}
