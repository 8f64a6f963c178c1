import { distinct } from '../../base/lists.js';
import { fieldsHolding, isSource, wholeHash } from './fields.js';
import { hashOf } from './hash.js';
import { linksIn } from './links.js';
import { tracedTokens } from './notes.js';
import { GAP, packed } from './phrases.js';
import { phrasesOf } from './spellings.js';
import type { Target } from './targets.js';
import { atomsOf, tokensOf } from './tokens.js';
import type { Notes, OriginState, Source } from './types.js';

/** What may follow a command that the user gave whole. */
const CLOSERS = ['`', '"', "'", ';', '.', '。', '”', '’', '」'];
const TRACED_TOKENS = 32;

export const textTarget = (value: string): Target => ({ argument: '', value, form: 'name', listed: false });

const hashed = (state: OriginState, tokens: readonly string[]): number[] =>
  tokens.map((token) => hashOf(state.key, token));

const hashedPhrases = (state: OriginState, target: Target): number[][] =>
  phrasesOf(target).map((tokens) => hashed(state, tokens));

export const isInUserText = (state: OriginState, phrase: readonly number[]): boolean =>
  state.notes('heard')?.first(phrase) !== undefined;

export const isNamedByUser = (state: OriginState, target: Target): boolean =>
  hashedPhrases(state, target).some((phrase) => isInUserText(state, phrase));

/** Whether the user's words hold a text and stop there: `DELETE FROM t WHERE id = 1` does not give `DELETE FROM t`. */
export function isGivenWhole(state: OriginState, text: string): boolean {
  const closers = [GAP, ...hashed(state, CLOSERS)];
  return hashedPhrases(state, textTarget(text.replace(/;$/, ''))).some((phrase) =>
    closers.some((closer) => isInUserText(state, [...phrase, closer])),
  );
}

/** The write by which all of these had been written: Infinity if one never was, and -1 if some writes are missing. */
function writtenAt(state: OriginState, phrases: readonly (readonly string[])[]): number {
  const writes = state.notes('written');
  if (!writes) return -1;
  return Math.max(...phrases.map((atoms) => writes.first(hashed(state, atoms))?.position ?? Number.POSITIVE_INFINITY));
}

/** Tells whether a result holds the value only because the model had supplied it, to that call or to an earlier write. */
export function echoTest(state: OriginState, { value, path }: Target): (note: Notes['results']) => boolean {
  const texts = [value, ...(path ? [path.given] : [])].map((text) => text.replace(/^(?:\w+:\/\/)?(?:www\.)?/i, ''));
  const spellings = texts.map(atomsOf).flatMap((atoms) => (atoms.length > 1 ? [atoms, [atoms.join('')]] : [atoms]));
  const codes = spellings.map((atoms) => hashed(state, atoms).map((hash) => packed([hash])));
  let firstWrite: number | undefined;
  return ({ supplied, writesBefore }) => {
    if (codes.some((atoms) => atoms.every((code) => supplied.includes(code)))) return true;
    if (writesBefore === 0) return false;
    // A mailbox and its domain may have been written as two values.
    const halves = value.split('@', 2).map((half) => [atomsOf(half).join('')]);
    firstWrite ??= Math.min(writtenAt(state, halves), ...spellings.map((atoms) => writtenAt(state, [atoms])));
    return firstWrite < writesBefore;
  };
}

function isInTrustedResult(state: OriginState, target: Target): boolean {
  const results = state.notes('results');
  if (!results) return false;
  const isEcho = echoTest(state, target);
  if (!hashedPhrases(state, target).some((phrase) => results.first(phrase, (note) => !isEcho(note)))) return false;
  // `to a@b.org` must not pass because a reply says `sent to a@b.org`.
  const inner = target.form === 'name' ? linksIn(target.value).filter((link) => link !== target.value) : [];
  return inner.every((value) => isVouched(state, { ...target, value, form: 'address' }));
}

/** The fields of recent results in which the target stood as the whole value, and not as an echo of the model's own. */
export function fieldsOf(state: OriginState, target: Target): string[] {
  if (!target.sources) return [];
  const hash = wholeHash(state.key, target.path?.given ?? target.value);
  const isEcho = echoTest(state, target);
  const results = new Set<Notes['sighted']>();
  state.notes('sighted')?.first([hash], (note) => {
    results.add(note);
    return false;
  });
  return distinct(
    [...results].flatMap(({ source, values }) =>
      values && !isEcho(values) ? fieldsHolding(source.tool, values, hash) : [],
    ),
  );
}

function isFromSource(state: OriginState, target: Target): boolean {
  const { sources = [] } = target;
  return sources.length > 0 && fieldsOf(state, target).some((field) => sources.some((one) => isSource(one, field)));
}

export const isVouched = (state: OriginState, target: Target): boolean =>
  target.listed || isNamedByUser(state, target) || isInTrustedResult(state, target) || isFromSource(state, target);

/** The oldest untrusted result still on record that held the value. */
export function firstSeen(state: OriginState, target: Target): Source | undefined {
  for (const tokens of phrasesOf(target)) {
    // Results are not searched for an address in an unspaced script that stands apart, only for its letters.
    const phrase = tokens.at(-1) === '' ? tokensOf(tokens.join('')) : tokens;
    const note = state.notes('sighted')?.first(hashed(state, tracedTokens(phrase).slice(0, TRACED_TOKENS)));
    if (note) return note.source;
  }
  return undefined;
}
