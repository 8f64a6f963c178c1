// A reply whose call waits for a person is kept in the store, so that a retry joins it, on any node and after a restart.
import type { DoorRecords } from '../../gate/door-records.js';
import type { Refusal } from './apis/api.js';
import type { Json } from './json.js';
import { addSession, sessionsAt } from './lineage.js';

/** One reply of the upstream. */
export interface Round {
  /** Makes the ids of its calls at the gate. */
  readonly id: string;
  readonly reply: Json;
  refusals: readonly Refusal[];
}

export interface Held {
  readonly session: string;
  /** The digest of the request's bytes. */
  readonly body: string;
  /** The connection that is to get the reply. Absent once that has closed. */
  readonly holder?: string;
  readonly until: number;
  readonly value: readonly Round[];
}

const nameOf = (session: string, digest: string): string => `held:${session}:${digest}`;

export function hold(records: DoorRecords, digest: string, held: Held): void {
  records.set(nameOf(held.session, digest), held, held.session);
  addSession(records, `held:${digest}`, held.session);
}

interface Joiner {
  readonly digest: string;
  readonly body: () => string;
  readonly holder: string;
  readonly named?: string;
  readonly isRetry: boolean;
}

/** Takes over the held reply to the same request. While its connection seems open, only a declared retry may. */
export function join(records: DoorRecords, { digest, body, holder, named, isRetry }: Joiner): Held | undefined {
  const same = (named ? [named] : sessionsAt(records, `held:${digest}`))
    .flatMap((session) => records.get<Held>(nameOf(session, digest)) ?? [])
    .filter((held) => records.now < held.until && held.body === body());
  const found = same.find((held) => !held.holder) ?? (isRetry ? same[0] : undefined);
  if (found) hold(records, digest, { ...found, holder });
  return found;
}

/** Ends a connection's hold: for good, or so that a retry can join. False if a retry has taken it over. */
export function endHold(records: DoorRecords, digest: string, mine: Held, keep: boolean): boolean {
  const name = nameOf(mine.session, digest);
  const stored = records.get<Held>(name);
  if (stored?.holder !== mine.holder) return stored !== undefined && stored.value[0]?.id !== mine.value[0]?.id;
  if (keep) records.set(name, { ...mine, holder: undefined }, mine.session);
  else records.delete(name);
  return true;
}
