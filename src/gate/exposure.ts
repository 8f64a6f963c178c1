import type { Args } from '../base/types.js';
import type { OriginCall, OriginRules, OriginState, Source } from '../decide/origin/index.js';
import {
  sensitiveTexts,
  sightingHashes,
  stemHashes,
  suppliedHashes,
  voucherHashes,
  vouchingTexts,
} from '../decide/origin/notes.js';
import { sensitivePieces } from '../decide/origin/sensitive.js';
import type { Transaction, View } from '../store/types.js';
import { createRecall } from './exposure/recall.js';
import {
  freshHead,
  HEAD,
  type Head,
  liveHead,
  NOTES,
  type Notes,
  noteCount,
  noteKey,
  pack,
  type Scope,
  SIGHTING,
  SIGHTINGS_KEPT,
  type Stream,
  sightingCode,
} from './exposure/records.js';

export type { Scope };

/** A result, or other content, on its way to the model. */
export interface Received {
  readonly source: Source;
  readonly args?: Args;
  /** The screened texts and values. */
  readonly parts: readonly unknown[];
  readonly isError: boolean;
  readonly suspicious: boolean;
}

/** What the origin check remembers, kept in the store. Every method may be rerun with its transaction. */
export interface Exposure {
  /** The state reads from `view` as it is used: use it within the same `store.read`. */
  state(view: View, scope: Scope): OriginState;
  /** Notes the user's own words. */
  heard(tx: Transaction, scope: Scope, text: string): void;
  /** Keeps the scope from going idle. */
  touch(tx: Transaction, scope: Scope): void;
  /** Notes a write that is about to run, so that its values do not vouch when they are read back. */
  sent(tx: Transaction, scope: Scope, rules: OriginRules, call: OriginCall): void;
  /** With no rules, the content is untrusted. An error vouches for nothing, and exposes as the tool's result would. */
  received(tx: Transaction, scope: Scope, rules: OriginRules | undefined, result: Received): void;
}

/** The most hashes in each stream of one scope. A note counts for some more, so that their number is bounded too. */
const CAPACITY: Record<Stream, number> = { heard: 500_000, results: 1_000_000, written: 500_000, sensitive: 250_000 };
const NOTE_OVERHEAD = 8;

/** Adds a note and gives the head that counts it, or undefined if the stream has no room. */
function append<S extends Stream>(
  tx: Transaction,
  scope: Scope,
  head: Head,
  stream: S,
  hashes: number,
  note: () => Notes[S],
): Head | undefined {
  const [notes, size] = head.streams[stream] ?? [0, 0];
  const grown = size + hashes + NOTE_OVERHEAD;
  if (grown > CAPACITY[stream]) return undefined;
  tx.put(NOTES[stream], noteKey(scope, notes), { ...note(), scope: scope.key, epoch: head.epoch });
  return { ...head, streams: { ...head.streams, [stream]: [notes + 1, grown] } };
}

/** Stores the head if it changed or is due. Its life is stretched a little, so that most uses write nothing. */
function save(tx: Transaction, scope: Scope, head: Head, stored: Head | undefined): void {
  const idleMs = Math.max(head.idleMs, scope.idleMs);
  if (head === stored && idleMs === head.idleMs && head.keepUntil >= tx.now + idleMs) return;
  const keepUntil = Math.ceil(tx.now + idleMs + Math.min(idleMs / 16, 60_000));
  tx.put(HEAD, scope.key, { ...head, idleMs, keepUntil });
}

function update(tx: Transaction, scope: Scope, change: (head: Head) => Head): void {
  const stored = liveHead(tx, scope);
  save(tx, scope, change(stored ?? freshHead()), stored);
}

function withWords(tx: Transaction, scope: Scope, head: Head, text: string): Head {
  if (head.full || text === '') return head;
  const tokens = voucherHashes(head.key, [text]);
  const stems = stemHashes(head.key, text);
  const note = () => ({ tokens: pack(tokens), stems: pack(stems) });
  return append(tx, scope, head, 'heard', tokens.length + stems.length, note) ?? { ...head, full: true };
}

function withWrite(tx: Transaction, scope: Scope, head: Head, args: Args): Head {
  if (head.full || head.lostWrites) return head;
  const pieces = suppliedHashes(head.key, args);
  if (pieces.length === 0) return head;
  return (
    append(tx, scope, head, 'written', pieces.length, () => ({ pieces: pack(pieces) })) ?? { ...head, lostWrites: true }
  );
}

function withVouchers(tx: Transaction, scope: Scope, head: Head, rules: OriginRules, result: Received): Head {
  if (head.full || head.lostWrites || result.isError) return head;
  const tokens = voucherHashes(head.key, vouchingTexts(rules, result.parts));
  if (tokens.length === 0) return head;
  const supplied = suppliedHashes(head.key, result.args ?? {});
  const note = () => ({ tokens: pack(tokens), supplied: pack(supplied), writesBefore: noteCount(head, 'written') });
  return append(tx, scope, head, 'results', tokens.length + supplied.length, note) ?? { ...head, full: true };
}

function withSensitive(
  tx: Transaction,
  scope: Scope,
  head: Head,
  rules: OriginRules,
  { parts, source }: Received,
): Head {
  const pieces = sensitiveTexts(rules, parts).flatMap((text) => sensitivePieces(head.key, text));
  if (pieces.length === 0) return head;
  return (
    append(tx, scope, head, 'sensitive', pieces.length, () => ({ pieces: pack(pieces), source })) ?? {
      ...head,
      full: true,
    }
  );
}

function withSighting(tx: Transaction, scope: Scope, head: Head, { parts, source }: Received): Head {
  const tokens = sightingHashes(head.key, parts).map(sightingCode).join('');
  tx.put(SIGHTING, noteKey(scope, head.sightings % SIGHTINGS_KEPT), {
    scope: scope.key,
    epoch: head.epoch,
    tokens,
    source,
  });
  return { ...head, exposed: true, sightings: head.sightings + 1 };
}

export function createExposure(): Exposure {
  const recall = createRecall();
  const unused = freshHead();
  return {
    state: (view, scope) => recall(view, scope, liveHead(view, scope) ?? unused),
    heard: (tx, scope, text) => update(tx, scope, (head) => withWords(tx, scope, head, text)),
    touch(tx, scope) {
      const head = liveHead(tx, scope);
      if (head) save(tx, scope, head, head);
    },
    sent: (tx, scope, _rules, call) => update(tx, scope, (head) => withWrite(tx, scope, head, call.args)),
    received: (tx, scope, rules, result) =>
      update(tx, scope, (stored) => {
        let head = result.suspicious && !stored.suspicious ? { ...stored, suspicious: true } : stored;
        if (rules) head = withVouchers(tx, scope, withSensitive(tx, scope, head, rules, result), rules, result);
        return rules?.trustedOutput ? head : withSighting(tx, scope, head, result);
      }),
  };
}
