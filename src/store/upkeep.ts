// The changes that only an operator makes: to what the log already holds, and to records of any kind.
import { randomInt } from 'node:crypto';
import { BASE_EVENT, SEARCH_COLUMNS } from './chain.js';
import type { Parameter, Statement } from './sql.js';
import type { Driver } from './sql-store.js';
import { pagesOf, TABLES, type TableRow } from './table-walk.js';
import { quoted, unquoted } from './text.js';
import type { Replacement, StoredItem, Upkeep } from './types.js';

const REPLACED = [...SEARCH_COLUMNS, 'body'] as const;
const REPLACE = `UPDATE audit_log SET ${REPLACED.map((column) => `${column} = ?`)}, replaced_by = ? WHERE tenant = ? AND seq = ?`;

const replacing = (tenant: string, by: number, row: Replacement, condition = ''): Statement => [
  `${REPLACE} ${condition}`,
  [...REPLACED.map((column) => row[column]), by, tenant, row.seq],
];

function itemOf(driver: Driver, table: 'records' | 'events', row: TableRow): StoredItem {
  const { key, json } = TABLES[table];
  const tenant = String(row.tenant);
  const where = key.map((column) => `${column} = ?`).join(' AND ');
  const place = key.map((column) => row[column] as Parameter);
  const text = (column: string): string | undefined => (row[column] ? String(row[column]) : undefined);
  return {
    tenant: unquoted(tenant),
    kind: text('kind') ?? 'event',
    key: String(row.key ?? row.id),
    status: text('status'),
    session: row.owner_kind === 'session' ? text('owner_key') : text('session'),
    json: String(row[json]),
    async rewrite(change) {
      for (;;) {
        const read = `SELECT ${json} AS json FROM ${table} WHERE ${where}`;
        const [current] = await driver.select<{ json: string }>(tenant, read, place);
        const changed = current && change(current.json);
        if (!current || changed === undefined) return;
        const version = table === 'records' && driver.versionsRecords ? `, version = ${randomInt(1, 2 ** 48)}` : '';
        const write = `UPDATE ${table} SET ${json} = ?${version} WHERE ${where} AND ${json} = ? RETURNING 1`;
        if ((await driver.change(tenant, write, [changed, ...place, current.json])).length > 0) return;
      }
    },
  };
}

export const upkeepOver = (driver: Driver): Upkeep => ({
  isPermitted: () => driver.mayRewriteLog(),
  replaceEntries(tenant, by, rows) {
    const stored = quoted(tenant);
    // Pruning may have made a base of a row since it was read.
    const statements = rows.map((row) => replacing(stored, by, row, `AND event <> '${BASE_EVENT}'`));
    return driver.rewriteLog(statements);
  },
  dropEntries(tenant, by, base, from) {
    const stored = quoted(tenant);
    const drop: Statement = [
      'DELETE FROM audit_log WHERE tenant = ? AND seq >= ? AND seq < ?',
      [stored, from, base.seq],
    ];
    return driver.rewriteLog([drop, replacing(stored, by, base)]);
  },
  async *items() {
    for (const table of ['records', 'events'] as const) {
      for await (const rows of pagesOf(driver, table)) yield* rows.map((row) => itemOf(driver, table, row));
    }
  },
  size: () => driver.size(),
  compact: (always = false) => driver.compact(always),
});
