import { LRUCache } from 'lru-cache';
import { entryOf, SEARCH_COLUMNS, searchColumn } from './chain.js';
import { LOG_COLUMNS } from './schema.js';
import { Conditions, type Database, pageSize, wholeNumber } from './sql.js';
import { FIRST_PAGE, nextPageSize } from './table-walk.js';
import { quoted, unquoted } from './text.js';
import type { AuditEntry, AuditQuery, ChainRow } from './types.js';

const FIRST_SEQ = '(SELECT min(seq) FROM audit_log WHERE tenant = ?)';
const LAST_SEQ = '(SELECT max(seq) FROM audit_log WHERE tenant = ?)';

/** The value that each column's index leaves out: absent, or so common that the newest rows hold it anyway. */
const UNINDEXED = { category: 'tool', event: 'call.ok', session: '', tool: '', subject: '' };

/** Steps through the index from tenant to tenant, so its cost does not grow with the log. */
const HEADS = `
  WITH RECURSIVE names (name) AS (
    SELECT min(tenant) FROM audit_log
    UNION ALL SELECT (SELECT min(tenant) FROM audit_log WHERE tenant > name) FROM names WHERE name IS NOT NULL
  )
  SELECT ${LOG_COLUMNS} FROM names CROSS JOIN audit_log
  WHERE tenant = name AND seq = (SELECT max(seq) FROM audit_log WHERE tenant = name)`;

export async function heads(database: Database): Promise<ChainRow[]> {
  const rows = await database.select<ChainRow>(undefined, HEADS, []);
  return rows.map((row) => ({ ...row, tenant: unquoted(String(row.tenant)) }));
}

type PageRow = ChainRow & { readonly replaced_by: number | null; readonly is_first: unknown };

export async function* chain(database: Database, tenant: string, afterSeq = 0): AsyncIterable<ChainRow> {
  const stored = quoted(tenant);
  // From the start means every row, also one that was slipped in below the first.
  let after = afterSeq === 0 ? Number.MIN_SAFE_INTEGER : afterSeq;
  const { indexStep } = database;
  const hidden = indexStep ? `, (NOT in_indexes AND seq <= ${LAST_SEQ} - ${indexStep}) AS hidden` : '';
  const sql = `SELECT ${LOG_COLUMNS}, replaced_by, seq = ${FIRST_SEQ} AS is_first${hidden}
    FROM audit_log WHERE tenant = ? AND seq > ? ORDER BY seq LIMIT ?`;
  const one = `SELECT ${LOG_COLUMNS} FROM audit_log WHERE tenant = ? AND seq = ?`;
  const reasons = new LRUCache<number, AuditEntry>({
    max: 256,
    async fetchMethod(seq) {
      const [row] = await database.select<ChainRow>(stored, one, [stored, seq]);
      return row && entryOf({ ...row, tenant });
    },
  });
  for (let limit = FIRST_PAGE; ; ) {
    const parameters = [stored, ...(hidden ? [stored] : []), stored, after, limit];
    const rows = await database.select<PageRow>(stored, sql, parameters);
    let largest = 1;
    for (const row of rows) {
      largest = Math.max(largest, row.body.length);
      after = row.seq;
      if (row.replaced_by === null) yield stored === tenant ? row : { ...row, tenant };
      else yield { ...row, tenant, replaced: { by: await reasons.fetch(row.replaced_by), isFirst: !!row.is_first } };
    }
    if (rows.length < limit) return;
    limit = nextPageSize(limit, largest);
  }
}

async function tenantEntries(database: Database, tenant: string, query: AuditQuery): Promise<AuditEntry[]> {
  const stored = quoted(tenant);
  const where = new Conditions()
    .add('tenant = ?', stored)
    .add('at >= ?', wholeNumber('since', query.since))
    .add('at <= ?', wholeNumber('until', query.until))
    .add('seq < ?', wholeNumber('before', query.before));
  for (const column of SEARCH_COLUMNS) {
    if (query[column] === undefined) continue;
    const value = searchColumn(query[column]);
    where.add(`${column} = ?`, value);
    // A partial index is used only by a query that repeats its condition.
    if (value !== UNINDEXED[column]) where.add(`${column} <> '${UNINDEXED[column]}'`);
  }
  const byTime = (query.since ?? query.until) !== undefined && query.session === undefined;
  const newest = `ORDER BY ${byTime ? 'at DESC, ' : ''}seq DESC LIMIT ?`;
  const limit = pageSize(query.limit);
  const matching = (part: string): string =>
    `SELECT ${LOG_COLUMNS} FROM audit_log WHERE ${part} AND ${where} ${newest}`;
  const parameters = [...where.parameters, limit];
  const { indexStep } = database;
  const rows = await (indexStep
    ? database.select<ChainRow>(
        stored,
        `SELECT * FROM (${matching(`NOT in_indexes AND seq > ${LAST_SEQ} - ${indexStep}`)})
        UNION ALL SELECT * FROM (${matching('in_indexes')}) ${newest}`,
        [stored, ...parameters, ...parameters, limit],
      )
    : database.select<ChainRow>(stored, matching('true'), parameters));
  return rows.map((row) => entryOf({ ...row, tenant }));
}

export async function entries(database: Database, query: AuditQuery): Promise<AuditEntry[]> {
  if (query.tenant !== undefined) return tenantEntries(database, query.tenant, query);
  const limit = pageSize(query.limit);
  type Placed = Pick<AuditEntry, 'at' | 'tenant'>;
  const newestFirst = (a: Placed, b: Placed): number => b.at - a.at || a.tenant.localeCompare(b.tenant);
  let found: AuditEntry[] = [];
  for (const head of (await heads(database)).sort(newestFirst)) {
    if (head.at < (found[limit - 1]?.at ?? 0)) break;
    const more = await tenantEntries(database, head.tenant, query);
    found = found.length === 0 ? more : found.concat(more).sort(newestFirst).slice(0, limit);
  }
  return found;
}
