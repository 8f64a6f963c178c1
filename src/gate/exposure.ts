import type { Args } from '../base/types.js';
import type { OriginCall, OriginRules, OriginState, Source } from '../decide/origin/index.js';
import {
  heardHashes,
  sensitiveTexts,
  sightingHashes,
  suppliedHashes,
  voucherHashes,
  vouchingTexts,
  writtenHashes,
} from '../decide/origin/notes.js';
import { packed } from '../decide/origin/phrases.js';
import { sensitivePieces } from '../decide/origin/sensitive.js';
import type { Transaction, View } from '../store/types.js';
import { freshHead, HEAD, type Head, liveHead, type Scope } from './exposure/head.js';
import { append, LAYOUT, noteCount, openPage } from './exposure/pages.js';
import { createRecall } from './exposure/recall.js';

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
  return append(tx, scope, head, 'heard', { tokens: packed(heardHashes(head.key, text)) })
    ? head
    : { ...head, full: true };
}

function withWrite(tx: Transaction, scope: Scope, head: Head, args: Args): Head {
  if (head.full || head.lostWrites) return head;
  const tokens = packed(writtenHashes(head.key, args));
  if (tokens === '') return head;
  const position = noteCount(openPage(tx, scope, head, 'written'));
  return append(tx, scope, head, 'written', { tokens, position }) ? head : { ...head, lostWrites: true };
}

function withVouchers(tx: Transaction, scope: Scope, head: Head, rules: OriginRules, result: Received): Head {
  if (head.full || head.lostWrites || result.isError) return head;
  const texts = vouchingTexts(rules, result.parts);
  if (texts.length === 0) return head;
  const note = {
    tokens: packed(voucherHashes(head.key, texts)),
    supplied: packed(suppliedHashes(head.key, result.args ?? {}, texts)),
    writesBefore: noteCount(openPage(tx, scope, head, 'written')),
  };
  return append(tx, scope, head, 'results', note) ? head : { ...head, full: true };
}

function withSensitive(tx: Transaction, scope: Scope, head: Head, rules: OriginRules, result: Received): Head {
  const pieces = sensitiveTexts(rules, result.parts).flatMap((text) => sensitivePieces(head.key, text));
  if (pieces.length === 0) return head;
  const note = { tokens: packed(pieces), source: result.source };
  return append(tx, scope, head, 'sensitive', note) ? head : { ...head, full: true };
}

function withSighting(tx: Transaction, scope: Scope, head: Head, { parts, source }: Received): Head {
  const tokens = packed(sightingHashes(head.key, parts), LAYOUT.sighted.width);
  if (tokens !== '') append(tx, scope, head, 'sighted', { tokens, source });
  return head.exposed ? head : { ...head, exposed: true };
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
