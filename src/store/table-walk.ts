import { LOG_COLUMNS, RECORD_COLUMNS } from './schema.js';
import type { Database, Parameter } from './sql.js';

const PAGE = 1000;
const PAGE_BYTES = 8 * 1024 * 1024;

/** Each table's primary key, the columns that both databases have, and the one that holds its JSON. */
export const TABLES = {
  audit_log: { key: ['tenant', 'seq'], columns: `${LOG_COLUMNS}, replaced_by`, json: 'body' },
  records: { key: ['kind', 'key', 'tenant'], columns: `tenant, kind, key, ${RECORD_COLUMNS}`, json: 'value' },
  events: { key: ['tenant', 'id'], columns: 'tenant, id, at, type, data', json: 'data' },
} as const;

export type Table = keyof typeof TABLES;
export type TableRow = Readonly<Record<string, Parameter | null>>;

/** Starts small and grows as far as the rows' size allows, so that a page's memory is bounded. */
export const FIRST_PAGE = 16;
export const nextPageSize = (limit: number, largestRow: number): number =>
  Math.min(limit * 4, PAGE, Math.ceil(PAGE_BYTES / largestRow));

/** All tenants' rows as stored, in the order of the primary key, which is the same in both databases. */
export async function* pagesOf(database: Pick<Database, 'select'>, table: Table): AsyncIterable<TableRow[]> {
  const { key, columns, json } = TABLES[table];
  let after: Parameter[] = [];
  for (let limit = FIRST_PAGE; ; ) {
    const where = after.length > 0 ? `WHERE (${key}) > (${key.map(() => '?')})` : '';
    const sql = `SELECT ${columns} FROM ${table} ${where} ORDER BY ${key} LIMIT ?`;
    const rows = await database.select<TableRow>(undefined, sql, [...after, limit]);
    const last = rows.at(-1);
    if (last) yield rows;
    if (!last || rows.length < limit) return;
    after = key.map((column) => last[column] as Parameter);
    limit = nextPageSize(limit, Math.max(...rows.map((row) => String(row[json]).length)));
  }
}
