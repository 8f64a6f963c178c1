import { setImmediate as letOthersRun } from 'node:timers/promises';
import type { Database } from './sql.js';

const STEP = 500;
const EVENT_LIFE = 24 * 60 * 60 * 1000;

const EXPIRED = `(keep_until < ? OR (owner_kind IS NOT NULL AND NOT EXISTS (
  SELECT 1 FROM records AS parent
  WHERE parent.kind = records.owner_kind AND parent.key = records.owner_key AND parent.tenant = records.tenant)))`;

interface Place {
  readonly kind: string;
  readonly key: string;
  readonly tenant: string;
}

/** Walks the primary key, so that expiry needs no index for every commit to update. Says whether any had expired. */
async function sweepRecords(database: Database, now: number): Promise<boolean> {
  const page = `SELECT kind, key, tenant, ${EXPIRED} AS expired FROM records
    WHERE (kind, key, tenant) > (?, ?, ?) ORDER BY kind, key, tenant LIMIT ${STEP}`;
  const range = `DELETE FROM records WHERE (kind, key, tenant) >= (?, ?, ?) AND (kind, key, tenant) <= (?, ?, ?)
    AND tenant = ? AND ${EXPIRED}`;
  const columns = ({ kind, key, tenant }: Place): string[] => [kind, key, tenant];
  let found = false;
  for (let after = ['', '', '']; ; ) {
    const rows = await database.select<Place & { expired: unknown }>(undefined, page, [now, ...after]);
    const last = rows.at(-1);
    if (!last) return found;
    for (const tenant of new Set(rows.filter((row) => row.expired).map((row) => row.tenant))) {
      await database.change(tenant, range, [...after, ...columns(last), tenant, now]);
      found = true;
    }
    after = columns(last);
  }
}

/** A tenant's latest event stays, so that ids never start again. */
async function sweepEvents(database: Database, now: number): Promise<void> {
  const old = `SELECT tenant, min(id) AS first, max(id) AS last FROM events
    WHERE at < ? AND id < (SELECT max(id) FROM events AS later WHERE later.tenant = events.tenant) GROUP BY tenant`;
  const spans = await database.select<{ tenant: string; first: number; last: number }>(undefined, old, [
    now - EVENT_LIFE,
  ]);
  for (const { tenant, first, last } of spans) {
    for (let from = first; from <= last; from += STEP) {
      const upTo = Math.min(from + STEP - 1, last);
      await database.change(tenant, 'DELETE FROM events WHERE tenant = ? AND id <= ?', [tenant, upTo]);
      await letOthersRun();
    }
  }
}

export async function sweep(database: Database): Promise<void> {
  const now = await database.now();
  // A second pass takes the records whose owners the first one deleted.
  if (await sweepRecords(database, now)) await sweepRecords(database, now);
  await sweepEvents(database, now);
}
