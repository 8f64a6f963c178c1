// Finds the session of a request that names none, from the replies that the gate gave before.
// A session follows one line of a conversation. A second line from the same point gets a session of its own.
import type { DoorRecords } from '../../gate/door-records.js';
import type { Refusal } from './apis/api.js';
import type { ReplyMarks, RequestHistory } from './history.js';
import type { Json } from './json.js';

const MOST_TWINS = 16;
/** How many of a trimmed history's last replies are looked up. */
const MOST_TRACED = 8;

/** Where a session's conversation stands. */
interface Head {
  /** The first session of its line. */
  readonly root: string;
  /** The session knows of outside content that its histories may not show. */
  readonly knowsMore: boolean;
  /** Of the last reply that it was given. */
  readonly anchor?: string;
  readonly tag?: string;
  /** The digest of the history that has gone on from that reply. */
  readonly next?: string;
  /** That request got no reply. */
  readonly failed?: boolean;
}

/** A reply that the upstream keeps, for a request that names it in place of a history. */
export interface KeptReply {
  readonly session: string;
  readonly anchor: string;
  /** The upstream's id of it. */
  readonly id?: string;
  /** The calls that the program got, and the items that answer those it did not. */
  readonly value: { readonly calls: readonly Refusal['call'][]; readonly owed: readonly Json[] };
}

export interface Lineage {
  /** Absent where a new session is needed. */
  readonly session?: string;
  readonly root?: string;
  readonly knowsMore: boolean;
  /** Part of the conversation came before, and what the model read there is not known. */
  readonly hasGap: boolean;
}

export const sessionsAt = (records: DoorRecords, name: string): readonly string[] => records.get<string[]>(name) ?? [];

/** Newest first. */
export function addSession(records: DoorRecords, name: string, session: string): void {
  const others = sessionsAt(records, name).filter((other) => other !== session);
  records.set(name, [session, ...others].slice(0, MOST_TWINS), session);
}

const namesOf = ({ tag, place, hasCalls }: ReplyMarks): string[] =>
  hasCalls ? [`seen:${place}`, `seen:${tag}`] : [`seen:${place}`];

export const headOf = (records: DoorRecords, session: string): Head | undefined => records.get(`head:${session}`);

/** `null` for a name that the gate never saw. */
export const keptReply = (records: DoorRecords, name: string): KeptReply | null => records.get(`kept:${name}`) ?? null;

export const keepReply = (records: DoorRecords, name: string, kept: KeptReply): void =>
  records.set(`kept:${name}`, kept, kept.session);

/** The one session that was given this history's last reply, if there is just one. */
export function lastSession(records: DoorRecords, { anchor, steps }: RequestHistory): string | undefined {
  const last = steps.findLast(({ reply }) => reply)?.reply;
  const names = last ? [`anchor:${anchor}`, ...namesOf(last)] : [];
  return names.map((name) => sessionsAt(records, name)).find(({ length }) => length === 1)?.[0];
}

interface Sought {
  readonly history: RequestHistory;
  /** The session that the request names. */
  readonly named?: string;
  readonly isRetry: boolean;
  /** The request goes on from a history that the upstream keeps. `null` if the gate never saw it. */
  readonly kept?: KeptReply | null;
}

/** Gives the session to the request, so that no other request goes on from the same reply in it. */
export function claimSession(records: DoorRecords, { history, named, isRetry, kept }: Sought): Lineage {
  const anchor = kept ? kept.anchor : history.anchor;
  if (kept === null || anchor === undefined)
    return { session: named, knowsMore: kept === null || named !== undefined, hasGap: kept === null };

  const exact = kept ? [kept.session] : sessionsAt(records, `anchor:${anchor}`);
  const replies = exact.length > 0 ? [] : history.steps.flatMap(({ reply }) => reply ?? []).slice(-MOST_TRACED);
  const traces = replies
    .reverse()
    .flatMap(namesOf)
    .map((name) => sessionsAt(records, name));
  if (named) return { session: named, knowsMore: true, hasGap: ![exact, ...traces].flat().includes(named) };

  // A reply that two sessions were given says nothing of which one a trimmed history is from.
  const candidates = exact.length > 0 ? exact : (traces.find(({ length }) => length === 1) ?? []);
  const heads = candidates.flatMap((session) => {
    const head = headOf(records, session);
    return head ? { session, ...head } : [];
  });
  const here = heads.filter((head) => (exact.length > 0 ? head.anchor === anchor : head.tag === replies[0]?.tag));
  const found =
    here.find(({ next }) => isRetry && next === history.digest) ??
    here.find(({ next, failed }) => !next || (failed && candidates.length === 1));
  const isWhole = exact.length > 0 && !kept;
  // Twins can stand in for each other only while their histories show all that they know.
  if (!found || (candidates.length > 1 && here.some(({ knowsMore }) => knowsMore))) {
    const hasGap = !isWhole || heads.length < candidates.length || heads.some(({ knowsMore }) => knowsMore);
    return { root: heads[0]?.root, knowsMore: hasGap, hasGap };
  }
  const { session, ...head } = found;
  records.set(`head:${session}`, { ...head, next: history.digest, failed: false }, session);
  return { session, root: head.root, knowsMore: head.knowsMore || !isWhole, hasGap: false };
}

/** Notes the reply that a session is given, so that the next request is known by it. */
export function noteReply(
  records: DoorRecords,
  session: string,
  head: Pick<Head, 'root' | 'knowsMore'>,
  marks: ReplyMarks & { readonly anchor: string },
): void {
  records.set(`head:${session}`, { ...head, anchor: marks.anchor, tag: marks.tag }, session);
  for (const name of [`anchor:${marks.anchor}`, ...namesOf(marks)]) addSession(records, name, session);
}

/** The request got no reply, so the program may try again from the same point. */
export function releaseSession(records: DoorRecords, session: string, digest: string): void {
  const head = headOf(records, session);
  if (head?.next === digest) records.set(`head:${session}`, { ...head, failed: true }, session);
}
