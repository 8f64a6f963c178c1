// Searching by person, which the store has no column for, and counting what a search finds.
import { GateError } from '../base/errors.js';
import { entryOf, searchColumn } from '../store/chain.js';
import { pageSize } from '../store/sql.js';
import type { AuditEntry, AuditQuery, ChainRow, Store } from '../store/types.js';
import type { Count, ExportFilters, Search } from './types.js';

const PAGE = 500;
const MOST_COUNTED = 10_000;

/** The entries whose `subject` is the requester, each with the field that names who decided. */
const DECIDERS = new Map([
  ['approval.approved', 'approver'],
  ['approval.partial', 'approver'],
  ['approval.corrected', 'approver'],
  ['approval.rejected', 'approver'],
  ['approval.withdrawn', 'approver'],
  ['budget.extended', 'approver'],
  ['call.settled', 'settledBy'],
]);

const deciderOf = (entry: AuditEntry): unknown => entry[DECIDERS.get(entry.event) ?? 'subject'];

export const involves = (row: ChainRow, person: string): boolean =>
  row.subject === searchColumn(person) || (DECIDERS.has(row.event) && deciderOf(entryOf(row)) === person);

/** The newest `limit` that this person decided, looking no further back than `floor`. */
async function decidedBy(store: Store, query: AuditQuery, person: string, floor: number): Promise<AuditEntry[]> {
  const found: AuditEntry[] = [];
  for (let { before } = query; found.length < pageSize(query.limit); ) {
    const page = await store.entries({ ...query, before, limit: PAGE });
    found.push(...page.filter((entry) => deciderOf(entry) === person));
    before = page.at(-1)?.seq ?? 0;
    if (page.length < PAGE || before <= floor) break;
  }
  return found;
}

export async function search(store: Store, { person, ...query }: Search): Promise<AuditEntry[]> {
  if (person === undefined) return store.entries(query);
  if (query.tenant === undefined) throw new GateError('invalid_query', 'a search by `person` needs a `tenant`');
  const limit = pageSize(query.limit);
  const own = (query.subject ?? person) === person ? await store.entries({ ...query, subject: person }) : [];
  const floor = own[limit - 1]?.seq ?? 0;
  const events = [...DECIDERS.keys()].filter((event) => (query.event ?? event) === event);
  const decided = await Promise.all(events.map((event) => decidedBy(store, { ...query, event }, person, floor)));
  const distinct = new Map([...own, ...decided.flat()].map((entry) => [entry.seq, entry]));
  return [...distinct.values()].sort((a, b) => b.seq - a.seq).slice(0, limit);
}

export async function count(store: Store, filters: ExportFilters & { readonly tenant: string }): Promise<Count> {
  let page: AuditEntry[] = [];
  let entries = 0;
  do {
    page = await search(store, { ...filters, before: page.at(-1)?.seq, limit: PAGE });
    entries += page.length;
  } while (page.length === PAGE && entries <= MOST_COUNTED);
  return { entries: Math.min(entries, MOST_COUNTED), more: entries > MOST_COUNTED };
}
