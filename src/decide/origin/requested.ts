import type { Loss, Request } from '../../kinds/types.js';
import { type HashKey, hashOf } from './hash.js';
import { forbidding, requestsIn } from './requests.js';
import { atomsOf } from './tokens.js';
import type { OriginCall, OriginState } from './types.js';

/** The two spaces keep a request apart from every token and stem. */
const requestHash = (key: HashKey, request: Request): number => hashOf(key, `  ${request}`);

/** What is noted of the user's words, so that their requests can be found again. */
export const requestHashes = (key: HashKey, text: string): number[] =>
  requestsIn(text).map((request) => requestHash(key, request));

/** Whether the user made one of these requests, and forbade none in a later message. A full state may have missed that. */
export function isRequested(state: OriginState, requests: readonly Request[]): boolean {
  const latest = (some: readonly Request[]): number =>
    Math.max(-1, ...some.map((request) => state.notes('heard')?.lastPosition(requestHash(state.key, request)) ?? -1));
  const made = latest(requests);
  return made >= 0 && !state.full && made >= latest(requests.map(forbidding));
}

/** The agent's own: it appeared during the session, and an earlier write of the agent's named it. */
function isAgentsOwn(state: OriginState, { untracked }: Loss, startedAt: number): boolean {
  if (!untracked || untracked.madeAt < startedAt) return false;
  return state.notes('written')?.first(atomsOf(untracked.name).map((atom) => hashOf(state.key, atom))) !== undefined;
}

/** Whether all that a call destroys can be restored, and was asked for or made since the session `startedAt`. */
export function isExpectedDeletion(state: OriginState, { readings }: OriginCall, startedAt = Infinity): boolean {
  const destructive = readings.filter(({ effect }) => effect === 'destructive');
  const isExpected = (loss: Loss): boolean => isRequested(state, loss.requests) || isAgentsOwn(state, loss, startedAt);
  return destructive.length > 0 && destructive.every(({ losses }) => losses?.every(isExpected));
}
