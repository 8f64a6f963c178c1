import type { Args } from '../base/types.js';
import { fieldHashes } from '../decide/origin/fields.js';
import { fetchedHashes, linksOfResult } from '../decide/origin/following.js';
import {
  recordsIn,
  sensitiveTexts,
  suppliedHashes,
  textOfPart,
  trustedHashes,
  untrustedHashes,
  userTextHashes,
  vouchingTexts,
  writtenHashes,
} from '../decide/origin/notes.js';
import { packed } from '../decide/origin/phrases.js';
import type { OriginRules } from '../decide/origin/rules.js';
import { sensitivePieces } from '../decide/origin/sensitive.js';
import type { OriginState, Source } from '../decide/origin/types.js';
import type { DecisionReason } from '../decide/types.js';
import type { ArgumentReading } from '../kinds/types.js';
import type { Transaction, View } from '../store/types.js';
import { createExcerpts } from './exposure/excerpts.js';
import { append, LAYOUT, noteCount, openPage } from './exposure/pages.js';
import { createStateReader } from './exposure/reader.js';
import { type ExposureScope, liveSummary, newSummary, type ScopeState, SUMMARY } from './exposure/summary.js';

/** A result, or other content, on its way to the model. */
export interface Received {
  readonly source: Source;
  readonly args?: Args;
  readonly readings?: readonly ArgumentReading[];
  /** The screened texts and values. */
  readonly parts: readonly unknown[];
  readonly isError: boolean;
  readonly suspicious: boolean;
}

export type Exposure = ReturnType<typeof createExposure>;
type Update = ScopeState<Transaction>;

/** Stores the summary if it changed or would expire too soon. The expiry has some slack, so most uses write nothing. */
function update(tx: Transaction, scope: ExposureScope, change?: (state: Update) => void): void {
  const stored = liveSummary(tx, scope);
  if (!stored && !change) return;
  const state = { store: tx, scope, summary: stored ?? newSummary() };
  change?.(state);
  const { summary } = state;
  const idleMs = Math.max(summary.idleMs, scope.idleMs);
  if (summary === stored && idleMs === summary.idleMs && summary.keepUntil >= tx.now + idleMs) return;
  const keepUntil = Math.ceil(tx.now + idleMs + Math.min(idleMs / 16, 60_000));
  tx.put(SUMMARY, scope.key, { ...summary, idleMs, keepUntil });
}

function setFlag(state: Update, flag: 'exposed' | 'suspicious' | 'full' | 'lostWrites'): void {
  if (!state.summary[flag]) state.summary = { ...state.summary, [flag]: true };
}

function noteUserText(state: Update, text: string): void {
  const { full, key } = state.summary;
  if (full || text === '') return;
  if (!append(state, 'heard', { tokens: packed(userTextHashes(key, text)) })) setFlag(state, 'full');
}

function noteWrite(state: Update, args: Args): void {
  const { full, lostWrites, key } = state.summary;
  const tokens = full || lostWrites ? '' : packed(writtenHashes(key, args));
  if (tokens === '') return;
  const position = noteCount(openPage(state, 'written'));
  if (!append(state, 'written', { tokens, position })) setFlag(state, 'lostWrites');
}

function noteTrusted(state: Update, rules: OriginRules, result: Received): void {
  const { full, lostWrites, key } = state.summary;
  const texts = full || lostWrites || result.isError ? [] : vouchingTexts(rules, result.parts);
  if (texts.length === 0) return;
  const tokens = packed(trustedHashes(key, texts));
  const supplied = packed(suppliedHashes(key, result.args ?? {}, texts));
  const writesBefore = noteCount(openPage(state, 'written'));
  if (!append(state, 'results', { tokens, supplied, writesBefore })) setFlag(state, 'full');
}

function noteLinks(state: Update, { args = {}, readings = [] }: Received, text: string): void {
  const { lostWrites, key } = state.summary;
  const sites = packed(fetchedHashes(key, readings));
  if (sites !== '' && !append(state, 'fetched', { tokens: sites })) setFlag(state, 'full');
  const { hashes, isLocal } = linksOfResult(key, text, args, readings);
  if (lostWrites || hashes.length === 0) return;
  const supplied = packed(suppliedHashes(key, args, [text]));
  const writesBefore = noteCount(openPage(state, 'written'));
  append(state, 'links', { tokens: packed(hashes), supplied, writesBefore, isLocal });
}

function noteSensitive(state: Update, rules: OriginRules | undefined, { parts, source }: Received): void {
  const tokens = packed(sensitiveTexts(rules, parts).flatMap((text) => sensitivePieces(state.summary.key, text)));
  if (tokens !== '' && !append(state, 'sensitive', { tokens, source })) setFlag(state, 'full');
}

/** Only a tool's successful result has fields that can fill an argument. */
function noteUntrusted(state: Update, isOfTool: boolean, result: Received, text: string): void {
  const { parts, args = {}, source, isError } = result;
  const { lostWrites, key } = state.summary;
  const { hashes, fields } = fieldHashes(key, isOfTool && !isError && !lostWrites ? recordsIn(parts) : []);
  const words = untrustedHashes(key, text);
  const known = new Set(words);
  const tokens = packed(words.concat(hashes.filter((hash) => !known.has(hash))), LAYOUT.sighted.width);
  const values =
    hashes.length === 0
      ? undefined
      : {
          tokens: packed(hashes),
          fields,
          supplied: packed(suppliedHashes(key, args, [text])),
          writesBefore: noteCount(openPage(state, 'written')),
        };
  if (tokens !== '') append(state, 'sighted', { tokens, source, values });
  setFlag(state, 'exposed');
}

/** What the origin check remembers, kept in the store. Every method may be rerun with its transaction. */
export function createExposure() {
  const readState = createStateReader();
  const unused = newSummary();
  const excerpts = createExcerpts();
  return {
    excerpts: (
      view: View,
      scope: ExposureScope,
      reasons: readonly DecisionReason[],
      redact: (text: string) => string,
    ) => excerpts.find(liveSummary(view, scope)?.epoch ?? '', reasons, redact),
    /** The state reads from `view` as it is used: use it within the same `store.read`. */
    state: (view: View, scope: ExposureScope): OriginState =>
      readState({ store: view, scope, summary: liveSummary(view, scope) ?? unused }),
    noteUserText: (tx: Transaction, scope: ExposureScope, text: string): void =>
      update(tx, scope, (state) => noteUserText(state, text)),
    /** Keeps the scope from going idle. */
    touch: (tx: Transaction, scope: ExposureScope): void => update(tx, scope),
    /** Notes a write that is about to run, so that its values do not vouch when they are read back. */
    noteWrite: (tx: Transaction, scope: ExposureScope, args: Args): void =>
      update(tx, scope, (s) => noteWrite(s, args)),
    /** With no rules, the content is untrusted. An error vouches for nothing, and exposes as the tool's result would. */
    noteResult: (tx: Transaction, scope: ExposureScope, rules: OriginRules | undefined, result: Received): void =>
      update(tx, scope, (state) => {
        if (result.suspicious) setFlag(state, 'suspicious');
        noteSensitive(state, rules, result);
        if (rules) noteTrusted(state, rules, result);
        if (rules?.trustedOutput) return;
        const texts = result.parts.map(textOfPart);
        const text = texts.join('\n');
        noteLinks(state, result, text);
        noteUntrusted(state, rules !== undefined, result, text);
        excerpts.keep(state.summary.epoch, result.source, texts);
      }),
  };
}
