import type { Job } from './batch.js';
import { unavailable } from './errors.js';
import { chain, entries, heads } from './log-queries.js';
import { count, list } from './record-queries.js';
import { type Database, pageSize, type Statement, wholeNumber } from './sql.js';
import { sweep } from './sweep.js';
import { tenantColumn, unquoted } from './text.js';
import type { Store, StoredEvent } from './types.js';
import { upkeepOver } from './upkeep.js';
import type { Watchers } from './watchers.js';

/** What differs between the databases. */
export interface Driver extends Database, Pick<Store, 'location' | 'close'> {
  readonly watchers: Watchers;
  enqueue(job: Job): void;
  /** Absent where a transaction that writes nothing takes no lock. */
  read?: Store['read'];
  /** Records have a `version`, which every change must renew. */
  readonly versionsRecords?: boolean;
  mayRewriteLog(): Promise<boolean>;
  /** Runs the statements in one transaction, past the triggers that keep the log append-only. */
  rewriteLog(statements: readonly Statement[]): Promise<void>;
  size(): Promise<number>;
  compact(always: boolean): Promise<boolean>;
}

async function events(database: Database, tenant: string, afterId: number, limit: number): Promise<StoredEvent[]> {
  const stored = tenantColumn(tenant);
  const rows = await database.select<{ id: number; at: number; type: string; data: string }>(
    stored,
    'SELECT id, at, type, data FROM events WHERE tenant = ? AND id > ? ORDER BY id LIMIT ?',
    [stored, wholeNumber('after', afterId), pageSize(limit)],
  );
  return rows.map(({ id, at, type, data }) => ({ id, tenant, at, type: unquoted(type), data: JSON.parse(data) }));
}

async function lastEventId(database: Database, tenant: string): Promise<number> {
  const stored = tenantColumn(tenant);
  const sql = 'SELECT max(id) AS id FROM events WHERE tenant = ?';
  const [row] = await database.select<{ id: number | null }>(stored, sql, [stored]);
  return row?.id ?? 0;
}

/** Completes a driver with the queries that both databases share. */
export function storeOver(driver: Driver): Store {
  let closing: Promise<void> | undefined;
  const transact: Store['transact'] = (tenant, work) =>
    new Promise((resolve, reject) => {
      if (closing) throw unavailable(driver.location, 'it is closed');
      tenantColumn(tenant);
      driver.enqueue({ tenant, work, resolve, reject, queuedAt: performance.now() });
    });
  return {
    location: driver.location,
    transact,
    read: (tenant, reader) => (driver.read && !closing ? driver.read(tenant, reader) : transact(tenant, reader)),
    list: (kind, query) => list(driver, kind.name, query),
    count: (kind, query) => count(driver, kind.name, query),
    entries: (query) => entries(driver, query),
    chain: (tenant, afterSeq) => chain(driver, tenant, afterSeq),
    heads: () => heads(driver),
    events: (tenant, afterId, limit) => events(driver, tenant, afterId, limit),
    lastEventId: (tenant) => lastEventId(driver, tenant),
    watch: (tenant, wake) => (closing ? () => {} : driver.watchers.add(tenant, wake)),
    sweep: () => sweep(driver),
    upkeep: upkeepOver(driver),
    close: () => (closing ??= driver.close()),
  };
}
