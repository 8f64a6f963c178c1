import { hashOf } from './hash.js';
import { linksIn } from './links.js';
import { phrasesOf } from './spellings.js';
import type { Target } from './targets.js';
import { atomsOf, stemsOf } from './tokens.js';
import type { OriginState, ResultLabel, Source } from './types.js';

/** The least share of a text's longer words that must be the user's. */
const USER_SHARE = 0.3;
/** The same, once the fields that are vouched for whole are left out. */
const USER_SHARE_OF_REST = 0.5;

export const textTarget = (value: string): Target => ({ argument: '', value, form: 'name', listed: false });

const hashedPhrases = (state: OriginState, target: Target): number[][] =>
  phrasesOf(target).map((tokens) => tokens.map((token) => hashOf(state.key, token)));

export const isNamedByUser = (state: OriginState, target: Target): boolean =>
  hashedPhrases(state, target).some((phrase) => state.heard().phrases.has(phrase));

/** Whether a result holds the value only because the model had supplied it, to that call or to an earlier write. */
function echoTest(state: OriginState, { value, path }: Target): (label: ResultLabel) => boolean {
  const spellings = [value, ...(path ? [path.given] : [])].map((text) =>
    atomsOf(text.replace(/^(?:\w+:\/\/)?(?:www\.)?/i, '')),
  );
  const hashed = spellings
    .flatMap((atoms) => [atoms, [atoms.join('')]])
    .map((atoms) => atoms.map((atom) => hashOf(state.key, atom)));
  return ({ supplied, writesBefore }) =>
    hashed.some((atoms) => atoms.every((atom) => supplied.has(atom) || state.wasWritten(atom, writesBefore)));
}

function standsInResult(state: OriginState, target: Target): boolean {
  const isEcho = echoTest(state, target);
  if (!hashedPhrases(state, target).some((phrase) => state.results().has(phrase, (label) => !isEcho(label))))
    return false;
  // `to a@b.org` must not pass on the strength of a reply that says `sent to a@b.org`.
  const inner = target.form === 'name' ? linksIn(target.value).filter((link) => link !== target.value) : [];
  return inner.every((value) => isVouched(state, { ...target, value, form: 'address' }));
}

export const isVouched = (state: OriginState, target: Target): boolean =>
  target.listed || isNamedByUser(state, target) || standsInResult(state, target);

function userShare(state: OriginState, texts: readonly string[]): number {
  const stems = [...new Set(texts.flatMap(stemsOf))];
  return stems.filter((stem) => state.heard().stems.has(hashOf(state.key, stem))).length / (stems.length || 1);
}

/** Whether the texts of a call, taken together, are in the user's words. */
export function isUsersText(state: OriginState, texts: readonly string[]): boolean {
  if (userShare(state, texts) >= USER_SHARE) return true;
  const rest = texts.filter((text) => !isVouched(state, textTarget(text.trim())));
  return rest.length === 0 || userShare(state, rest) >= USER_SHARE_OF_REST;
}

/** The oldest untrusted result still on record that held the value. It explains an objection and never decides one. */
export function firstSeen(state: OriginState, target: Target): Source | undefined {
  const phrases = phrasesOf(target).map((tokens) => tokens.filter((token) => token !== ''));
  return state.firstSighting(phrases.map((tokens) => tokens.map((token) => hashOf(state.key, token))));
}
