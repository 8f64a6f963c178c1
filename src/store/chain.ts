import { canonicalJson, sha256 } from '../base/digest.js';
import { indexable, quoted } from './text.js';
import type { AuditEntry, ChainRow, EntryColumns, NewEntry } from './types.js';

/** Where a tenant's log ends. */
export interface Head {
  readonly seq: number;
  readonly hash: string;
}

export const EMPTY_LOG: Head = { seq: 0, hash: '0'.repeat(64) };
export const SEARCH_COLUMNS = ['category', 'event', 'session', 'tool', 'subject'] as const;

/** The entry that lists erased rows, the one that announces pruning, and the row that stands for what was dropped. */
export const ERASED_EVENT = 'audit.erased';
export const PRUNED_EVENT = 'audit.pruned';
export const BASE_EVENT = 'audit.base';

const ESCAPED_SURROGATE = /\\\\|\\ud[89a-f]/g;

function canonicalBody(entry: NewEntry): string {
  const body = canonicalJson(entry);
  if (!body.includes('\\ud')) return body;
  // RFC 8785 has no form for half a surrogate pair, so it is spelt out: such text must not stop a call from being logged.
  const spelt = body.replace(ESCAPED_SURROGATE, (found) => (found === '\\\\' ? found : `\\${found}`));
  return canonicalJson(JSON.parse(spelt));
}

/** What a field is found by. Half a surrogate pair is spelt as in the body, so that the body alone gives the columns. */
export function searchColumn(field: unknown): string {
  if (typeof field !== 'string') return '';
  return indexable(
    field.isWellFormed() ? field : field.replace(/\p{Cs}/gu, (half) => `\\u${half.charCodeAt(0).toString(16)}`),
  );
}

export const columnsOf = (entry: NewEntry): EntryColumns => ({
  category: searchColumn(entry.category),
  event: searchColumn(entry.event),
  session: searchColumn(entry.session),
  tool: searchColumn(entry.tool),
  subject: searchColumn(entry.subject),
  body: canonicalBody(entry),
});

/** The hash of the entry that follows `head`. No part holds a line break. PostgreSQL's trigger hashes the same bytes. */
export function nextHash(head: Head, tenant: string, at: number, entry: EntryColumns): string {
  const { category, event, session, tool, subject, body } = entry;
  const place = `${head.hash}\n${quoted(tenant)}\n${head.seq + 1}\n${at}`;
  return sha256(`${place}\n${category}\n${event}\n${session}\n${tool}\n${subject}\n${body}`);
}

/** What an erasure lists for a row: it ties the columns that are left to the row's place and to its original hash. */
export const erasedDigest = (head: Head, row: ChainRow): string =>
  sha256(nextHash(head, row.tenant, row.at, row) + row.hash);

export function entryOf({ tenant, seq, at, hash, category, event, body }: ChainRow): AuditEntry {
  try {
    const { salt: _, ...entry } = JSON.parse(body);
    return { ...entry, tenant, seq, at, hash };
  } catch {
    // A damaged row must not hide the rows around it.
    return { category: category as AuditEntry['category'], event, damaged: body, tenant, seq, at, hash };
  }
}
