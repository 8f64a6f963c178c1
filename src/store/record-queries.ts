import { GateError } from '../base/errors.js';
import { Conditions, type Database, pageSize } from './sql.js';
import { indexable, tenantColumn, unquoted } from './text.js';
import type { Listed, RecordQuery } from './types.js';

interface ListedRow {
  readonly tenant: string;
  readonly key: string;
  readonly at: number | null;
  readonly listed_key: string;
  readonly value: string;
}

const CURSOR = /^(\d{1,16})\n([^\n\0]+)\n([^\n\0]+)$/;

const cursorOf = ({ at, tenant, key }: ListedRow): string =>
  Buffer.from(`${at ?? 0}\n${tenant}\n${key}`).toString('base64url');

function readCursor(cursor: string): [at: number, tenant: string, key: string] {
  const [, at, tenant, key] = CURSOR.exec(Buffer.from(cursor, 'base64url').toString()) ?? [];
  if (!tenant || !key)
    throw new GateError('invalid_query', '`after` must be the `cursor` of an item on the page before');
  return [Number(at), tenant, key];
}

function matching(kind: string, query: RecordQuery): { tenant: string | undefined; where: Conditions } {
  const tenant = query.tenant === undefined ? undefined : tenantColumn(query.tenant);
  const where = new Conditions().add('kind = ?', kind).add('tenant = ?', tenant);
  for (const column of ['key', 'status', 'session'] as const) {
    const value = query[column];
    if (value !== undefined) where.add(`${column} = ?`, indexable(value));
  }
  if (query.key === undefined) where.add('at IS NOT NULL');
  return { tenant, where };
}

export async function list<T>(database: Database, kind: string, query: RecordQuery): Promise<Listed<T>[]> {
  const { tenant, where } = matching(kind, query);
  const [beyond, direction] = query.order === 'newest' ? ['<', 'DESC'] : ['>', 'ASC'];
  if (query.after) where.add(`(at, tenant, key) ${beyond} (?, ?, ?)`, ...readCursor(query.after));
  // With a bare parameter for its limit, SQLite prepares the statement again each time.
  const sql = `SELECT tenant, key, at, listed_key, value FROM records WHERE ${where}
    ORDER BY at ${direction}, tenant ${direction}, key ${direction} LIMIT CAST(? AS BIGINT)`;
  const rows = await database.select<ListedRow>(tenant, sql, [...where.parameters, pageSize(query.limit)]);
  return rows.map((row) => ({
    tenant: unquoted(row.tenant),
    key: query.key ?? unquoted(row.listed_key),
    value: JSON.parse(row.value),
    cursor: cursorOf(row),
  }));
}

export async function count(database: Database, kind: string, query: RecordQuery): Promise<number> {
  const { tenant, where } = matching(kind, query);
  const sql = `SELECT count(*) AS total FROM records WHERE ${where}`;
  const [row] = await database.select<{ total: number }>(tenant, sql, where.parameters);
  return row?.total ?? 0;
}
