import { GateError } from '../../../base/errors.js';

/** Bounds how often one credential uses a route on this node. Calls have their own rates, in the store. */
export function requestRate(perSecond: number): (credential: string) => void {
  const counts = new Map<string, number>();
  let second = 0;
  return (credential) => {
    const now = Math.floor(Date.now() / 1000);
    if (now !== second) counts.clear();
    second = now;
    const count = (counts.get(credential) ?? 0) + 1;
    if (count > perSecond)
      throw new GateError('too_many_requests', `one token may make ${perSecond} of these requests a second`);
    counts.set(credential, count);
  };
}
