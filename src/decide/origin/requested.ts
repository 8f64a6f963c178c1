import type { Request } from '../../kinds/types.js';
import { type HashKey, hashOf } from './hash.js';
import { requestsIn } from './requests.js';
import type { OriginCall, OriginState } from './types.js';

/** The two spaces keep a request apart from every token and stem. */
const requestHash = (key: HashKey, request: Request): number => hashOf(key, `  ${request}`);

/** What is noted of the user's words, so that their requests can be found again. */
export const requestHashes = (key: HashKey, text: string): number[] =>
  requestsIn(text).map((request) => requestHash(key, request));

/** Whether the user made one of these requests. */
export const isRequested = (state: OriginState, requests: readonly Request[]): boolean =>
  requests.some((request) => state.notes('heard')?.first([requestHash(state.key, request)]) !== undefined);

/** Whether the user asked for all that a call destroys, all of which can be restored. */
export function isRequestedDeletion(state: OriginState, { readings }: OriginCall): boolean {
  const destructive = readings.filter(({ effect }) => effect === 'destructive');
  return (
    destructive.length > 0 &&
    destructive.every(({ passesIfAsked }) => passesIfAsked?.every((requests) => isRequested(state, requests)))
  );
}
