import type { Args } from '../base/types.js';
import type { OriginCall, OriginRules, OriginState, Source } from '../decide/origin/index.js';
import {
  sensitiveTexts,
  suppliedHashes,
  trustedHashes,
  untrustedHashes,
  userTextHashes,
  vouchingTexts,
  writtenHashes,
} from '../decide/origin/notes.js';
import { packed } from '../decide/origin/phrases.js';
import { sensitivePieces } from '../decide/origin/sensitive.js';
import type { Transaction, View } from '../store/types.js';
import { append, LAYOUT, noteCount, openPage } from './exposure/pages.js';
import { createStateReader } from './exposure/reader.js';
import { type ExposureScope, type ExposureSummary, liveSummary, newSummary, SUMMARY } from './exposure/summary.js';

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
  state(view: View, scope: ExposureScope): OriginState;
  /** Notes the user's own words. */
  heard(tx: Transaction, scope: ExposureScope, text: string): void;
  /** Keeps the scope from going idle. */
  touch(tx: Transaction, scope: ExposureScope): void;
  /** Notes a write that is about to run, so that its values do not vouch when they are read back. */
  sent(tx: Transaction, scope: ExposureScope, rules: OriginRules, call: OriginCall): void;
  /** With no rules, the content is untrusted. An error vouches for nothing, and exposes as the tool's result would. */
  received(tx: Transaction, scope: ExposureScope, rules: OriginRules | undefined, result: Received): void;
}

/** Stores the summary if it changed or would expire too soon. The expiry has some slack, so most uses write nothing. */
function save(
  tx: Transaction,
  scope: ExposureScope,
  summary: ExposureSummary,
  stored: ExposureSummary | undefined,
): void {
  const idleMs = Math.max(summary.idleMs, scope.idleMs);
  if (summary === stored && idleMs === summary.idleMs && summary.keepUntil >= tx.now + idleMs) return;
  const keepUntil = Math.ceil(tx.now + idleMs + Math.min(idleMs / 16, 60_000));
  tx.put(SUMMARY, scope.key, { ...summary, idleMs, keepUntil });
}

function update(tx: Transaction, scope: ExposureScope, change: (summary: ExposureSummary) => ExposureSummary): void {
  const stored = liveSummary(tx, scope);
  save(tx, scope, change(stored ?? newSummary()), stored);
}

function withUserText(tx: Transaction, scope: ExposureScope, summary: ExposureSummary, text: string): ExposureSummary {
  if (summary.full || text === '') return summary;
  return append(tx, scope, summary, 'heard', { tokens: packed(userTextHashes(summary.key, text)) })
    ? summary
    : { ...summary, full: true };
}

function withWrite(tx: Transaction, scope: ExposureScope, summary: ExposureSummary, args: Args): ExposureSummary {
  if (summary.full || summary.lostWrites) return summary;
  const tokens = packed(writtenHashes(summary.key, args));
  if (tokens === '') return summary;
  const position = noteCount(openPage(tx, scope, summary, 'written'));
  return append(tx, scope, summary, 'written', { tokens, position }) ? summary : { ...summary, lostWrites: true };
}

function withTrusted(
  tx: Transaction,
  scope: ExposureScope,
  summary: ExposureSummary,
  rules: OriginRules,
  result: Received,
): ExposureSummary {
  if (summary.full || summary.lostWrites || result.isError) return summary;
  const texts = vouchingTexts(rules, result.parts);
  if (texts.length === 0) return summary;
  const note = {
    tokens: packed(trustedHashes(summary.key, texts)),
    supplied: packed(suppliedHashes(summary.key, result.args ?? {}, texts)),
    writesBefore: noteCount(openPage(tx, scope, summary, 'written')),
  };
  return append(tx, scope, summary, 'results', note) ? summary : { ...summary, full: true };
}

function withSensitive(
  tx: Transaction,
  scope: ExposureScope,
  summary: ExposureSummary,
  rules: OriginRules,
  result: Received,
): ExposureSummary {
  const pieces = sensitiveTexts(rules, result.parts).flatMap((text) => sensitivePieces(summary.key, text));
  if (pieces.length === 0) return summary;
  const note = { tokens: packed(pieces), source: result.source };
  return append(tx, scope, summary, 'sensitive', note) ? summary : { ...summary, full: true };
}

function withUntrusted(
  tx: Transaction,
  scope: ExposureScope,
  summary: ExposureSummary,
  { parts, source }: Received,
): ExposureSummary {
  const tokens = packed(untrustedHashes(summary.key, parts), LAYOUT.sighted.width);
  if (tokens !== '') append(tx, scope, summary, 'sighted', { tokens, source });
  return summary.exposed ? summary : { ...summary, exposed: true };
}

export function createExposure(): Exposure {
  const readState = createStateReader();
  const unused = newSummary();
  return {
    state: (view, scope) => readState(view, scope, liveSummary(view, scope) ?? unused),
    heard: (tx, scope, text) => update(tx, scope, (summary) => withUserText(tx, scope, summary, text)),
    touch(tx, scope) {
      const summary = liveSummary(tx, scope);
      if (summary) save(tx, scope, summary, summary);
    },
    sent: (tx, scope, _rules, call) => update(tx, scope, (summary) => withWrite(tx, scope, summary, call.args)),
    received: (tx, scope, rules, result) =>
      update(tx, scope, (stored) => {
        let summary = result.suspicious && !stored.suspicious ? { ...stored, suspicious: true } : stored;
        if (rules) summary = withTrusted(tx, scope, withSensitive(tx, scope, summary, rules, result), rules, result);
        return rules?.trustedOutput ? summary : withUntrusted(tx, scope, summary, result);
      }),
  };
}
