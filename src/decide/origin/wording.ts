import { stemHash } from './notes.js';
import { stemsOf } from './tokens.js';
import type { OriginState } from './types.js';
import type { Value } from './values.js';
import { isInUserText, isNamedByUser, isVouched, textTarget } from './vouch.js';

/** The least share of a text's longer words that must be the user's. */
const USER_SHARE = 0.3;
/** The same, once the fields that are vouched for whole are left out. */
const USER_SHARE_OF_REST = 0.5;

/** Undefined for texts with no longer word. */
function userShare(state: OriginState, values: readonly Value[]): number | undefined {
  const stems = [...new Set(values.flatMap(({ text }) => stemsOf(text)))];
  if (stems.length === 0) return undefined;
  return stems.filter((stem) => isInUserText(state, [stemHash(state.key, stem)])).length / stems.length;
}

const targetOf = ({ text }: Value) => textTarget(text.trim());

/** Whether the user described a command that sends: they gave it whole, or most of its words after the program's name. */
export function isDescribed(state: OriginState, send: Value): boolean {
  const words = { ...send, text: send.text.trim().replace(/^\S+/, '') };
  return isVouched(state, targetOf(send)) || (userShare(state, [words]) ?? 0) > USER_SHARE_OF_REST;
}

/**
 * The text that keeps a call from being in the user's words, if one does. Required arguments say what the call is about,
 * so they weigh most. If each is a phrase of the user's, the call passes, and if one shares no word with the user, it fails.
 */
export function foreignValue(state: OriginState, values: readonly Value[]): Value | undefined {
  const isUnvouched = (value: Value): boolean => !isVouched(state, targetOf(value));
  const isUsersPhrase = (value: Value): boolean =>
    value.role === 'text' && stemsOf(value.text).length > 1 && isNamedByUser(state, targetOf(value));
  const required = values.filter((value) => value.required);
  if (required.length > 0 && required.every(isUsersPhrase)) return undefined;
  const unrelated = required.find((value) => userShare(state, [value]) === 0 && isUnvouched(value));
  if (unrelated || (userShare(state, values) ?? 0) >= USER_SHARE) return unrelated;
  const rest = values.filter(isUnvouched);
  if (rest.length === 0 || (userShare(state, rest) ?? 0) >= USER_SHARE_OF_REST) return undefined;
  return rest.reduce((a, b) => (b.text.length > a.text.length ? b : a));
}
