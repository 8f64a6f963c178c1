// Reads the log forwards. A tenant's `seq` has no gaps and follows the order of commits, so a cursor that holds each
// tenant's last one misses nothing, whichever node wrote the entries and whichever reads them.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { GateError } from '../base/errors.js';
import { entryOf } from '../store/chain.js';
import { pageSize } from '../store/sql.js';
import type { AuditEntry, ChainRow, Store } from '../store/types.js';
import { matcher } from './export.js';
import type { FeedOptions, FeedPage } from './types.js';

const LARGEST_CURSOR = 16 * 1024 * 1024;
const PAGE_BYTES = 2 * 1024 * 1024;

/** The start of the hash shows a log that was restored to an earlier state and has grown again. */
type Position = readonly [seq: number, hash: string];
type Positions = Map<string, Position>;

const positionOf = ({ seq, hash }: Pick<ChainRow, 'seq' | 'hash'>): Position => [seq, hash.slice(0, 8)];
const cursorOf = (positions: Positions): string => deflateRawSync(JSON.stringify([...positions])).toString('base64url');

function readCursor(cursor: string): Positions {
  try {
    const json = inflateRawSync(Buffer.from(cursor, 'base64url'), { maxOutputLength: LARGEST_CURSOR });
    const positions: Positions = new Map(JSON.parse(json.toString()));
    if ([...positions.values()].every(([seq]) => Number.isSafeInteger(seq) && seq > 0)) return positions;
  } catch {
    // Reported below.
  }
  throw new GateError('invalid_query', '`after` must be the `cursor` of an earlier page, or `now`');
}

async function lastRow(store: Store, tenant: string, before?: number): Promise<AuditEntry | undefined> {
  return (await store.entries({ tenant, before, limit: 1 }))[0];
}

/** Where to go on. If the entry that was read last is no longer in the log, that is its start: repeats lose nothing. */
async function resumeAfter(store: Store, tenant: string, [seq, hash]: Position = [0, '']): Promise<number> {
  const row = seq > 0 ? await lastRow(store, tenant, seq + 1) : undefined;
  return row?.seq === seq && row.hash.startsWith(hash) ? seq : 0;
}

export async function feed(store: Store, options: FeedOptions): Promise<FeedPage> {
  const { tenant: only, after } = options;
  const limit = Math.max(1, pageSize(options.limit));
  const matches = matcher(options);
  const positions = after === undefined || after === 'now' ? new Map<string, Position>() : readCursor(after);
  const heads = only === undefined ? await store.heads() : [(await lastRow(store, only)) ?? []].flat();
  if (after === 'now') for (const head of heads) positions.set(head.tenant, positionOf(head));
  const isBehind = (head: (typeof heads)[number]): boolean => `${positions.get(head.tenant)}` !== `${positionOf(head)}`;

  // Quiet tenants come first and each has a share, so that a busy one holds nobody up.
  const behind = heads.filter(isBehind).sort((a, b) => a.at - b.at);
  const entries: AuditEntry[] = [];
  let [room, bytes] = [limit, 0];
  for (const [index, { tenant, seq: end }] of behind.entries()) {
    if (room === 0 || bytes > PAGE_BYTES) break;
    const roomAfter = room - Math.ceil(room / (behind.length - index));
    for await (const row of store.chain(tenant, await resumeAfter(store, tenant, positions.get(tenant)))) {
      positions.set(tenant, positionOf(row));
      if (matches(row)) entries.push(entryOf(row));
      bytes += row.body.length;
      if (--room === roomAfter || row.seq >= end || bytes > PAGE_BYTES) break;
    }
  }
  return { entries, cursor: cursorOf(positions), more: behind.some(isBehind) };
}
