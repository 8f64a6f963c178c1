const COOL_DOWN_MS = 60_000;
const MOST_TRACKED = 32;

/** The calls that have lately failed, oldest first. */
export type Failures = readonly { readonly fingerprint: string; readonly count: number; readonly at: number }[];

/** How often this call has failed in a row. Where no turns are marked, a minute's pause lets it try once more. */
export function failuresOf(failures: Failures, fingerprint: string, now: number, inTurn: boolean): number {
  const found = failures.find((failure) => failure.fingerprint === fingerprint);
  return found && (inTurn || now - found.at < COOL_DOWN_MS) ? found.count : 0;
}

export function withFailure(failures: Failures, fingerprint: string, now: number): Failures {
  const count = (failures.find((failure) => failure.fingerprint === fingerprint)?.count ?? 0) + 1;
  return [...withSuccess(failures, fingerprint, false), { fingerprint, count, at: now }].slice(-MOST_TRACKED);
}

/** A successful write may have mended whatever failed, as an edit does between two runs of the tests. */
export function withSuccess(failures: Failures, fingerprint: string, wrote: boolean): Failures {
  return wrote ? [] : failures.filter((failure) => failure.fingerprint !== fingerprint);
}

/** How many more of a session's calls were refused than ran, and when that last rose below the limit. */
export interface Refusals {
  readonly count: number;
  readonly at: number;
}

/** Where no turns are marked, the count starts afresh a minute after the last refusal that was under the limit. */
export const refusalsOf = (refusals: Refusals | undefined, now: number, inTurn: boolean): number =>
  refusals && (inTurn || now - refusals.at < COOL_DOWN_MS) ? refusals.count : 0;
