import { groupBy } from '../../base/group-by.js';
import { DAY_MS } from '../../base/time.js';
import { type Listed, recordKind, type Store, type Transaction } from '../../store/types.js';
import { approvals } from '../lifecycle.js';
import type { Notice } from '../types.js';
import type { Channel, DeliveryError } from './channel.js';
import { ITEMS, type Item, isAsking, staleAt } from './items.js';

export type Items = readonly Listed<Item>[];

/** How a channel is doing for one tenant. Times are milliseconds since the epoch. */
export interface ChannelStatus {
  readonly name: string;
  readonly type: string;
  readonly tenant: string;
  /** The last attempt failed. */
  readonly failing: boolean;
  /** Why. It holds no address or secret. */
  readonly error?: string;
  /** Attempts that failed since the last one that worked. */
  readonly failures: number;
  /** Requests yet to be announced. */
  readonly waiting: number;
  /** Requests that expired unannounced. */
  readonly missed: number;
  readonly lastSentAt?: number;
  readonly lastFailedAt?: number;
}

interface Health extends Omit<ChannelStatus, 'tenant' | 'failing' | 'waiting'> {
  readonly queue: string;
  readonly usedAt: number;
}

const LONGEST_BACK_OFF_MS = 60_000;
const MAX_STATUSES = 1000;

const HEALTH = recordKind<Health>('notify_health', ({ usedAt }) => ({ at: usedAt, keepUntil: usedAt + 7 * DAY_MS }));

/** Makes the channel's status appear before its first attempt. */
export function noteUse(tx: Transaction, channel: Channel): void {
  if (tx.get(HEALTH, channel.name)?.queue !== channel.queue) tx.put(HEALTH, channel.name, healthOf(tx, channel));
}

/** Of every tenant, soonest due first. */
export const nextItems = (store: Store, channel: Channel, limit: number): Promise<Items> =>
  store.list(ITEMS, { status: channel.queue, limit });

/** Takes out the items that are too old, or that ask for an answer already given, and gives the others. */
export async function dropStale(store: Store, channel: Channel, items: Items): Promise<Items> {
  const kept = await byTenant(store, items, (tx, own) => {
    const unanswered = own.filter(({ value }) => !(isAsking(value.notice) && isAnswered(tx, value.notice)));
    const wanted = new Set(unanswered.filter(({ value }) => staleAt(value.notice) > tx.now));
    for (const item of own) if (!wanted.has(item)) tx.delete(ITEMS, item.key);
    if (unanswered.length > wanted.size) {
      const health = healthOf(tx, channel);
      tx.put(HEALTH, channel.name, { ...health, missed: health.missed + unanswered.length - wanted.size });
    }
    return [...wanted];
  });
  return kept.flat();
}

function isAnswered(tx: Transaction, { approvalId }: Notice): boolean {
  const status = tx.get(approvals, approvalId)?.approval.status;
  return status !== undefined && status !== 'pending' && status !== 'expired';
}

export async function recordAttempt(
  store: Store,
  channel: Channel,
  items: Items,
  failure?: DeliveryError,
): Promise<void> {
  await byTenant(store, items, (tx, own) => {
    for (const { key, value } of own) {
      if (!failure || failure.partly) tx.delete(ITEMS, key);
      else if (tx.get(ITEMS, key)) {
        const dueAt = tx.now + Math.min(1000 * 2 ** value.attempts, LONGEST_BACK_OFF_MS);
        tx.put(ITEMS, key, { ...value, attempts: value.attempts + 1, dueAt });
      }
    }
    recordHealth(tx, channel, failure?.message);
  });
}

function byTenant<T>(store: Store, items: Items, work: (tx: Transaction, own: Items) => T): Promise<T[]> {
  const groups = [...groupBy(items, (item) => item.tenant)];
  return Promise.all(groups.map(([tenant, own]) => store.transact(tenant, (tx) => work(tx, own))));
}

/** Only a change between working and failing goes into the log. */
function recordHealth(tx: Transaction, channel: Channel, error: string | undefined): void {
  const { name } = channel;
  const { error: _, ...health } = healthOf(tx, channel);
  if (error === undefined) {
    if (health.failures > 0) tx.append({ category: 'ops', event: 'notify.recovered', channel: name });
    tx.put(HEALTH, name, { ...health, failures: 0, lastSentAt: tx.now });
  } else {
    if (health.failures === 0) tx.append({ category: 'ops', event: 'notify.failing', channel: name, error });
    tx.put(HEALTH, name, { ...health, error, failures: health.failures + 1, lastFailedAt: tx.now });
  }
}

/** A channel whose address has changed starts afresh. */
function healthOf(tx: Transaction, { name, type, queue }: Channel): Health {
  const stored = tx.get(HEALTH, name);
  return { ...(stored?.queue === queue ? stored : { name, type, queue, failures: 0, missed: 0 }), usedAt: tx.now };
}

/** The channels that had something to announce in the last week, by name. With no `tenant`, every tenant's. */
export async function channelStatus(store: Store, tenant?: string): Promise<ChannelStatus[]> {
  const records = await store.list(HEALTH, { tenant, order: 'newest', limit: MAX_STATUSES });
  const statuses = records.map(async ({ tenant: owner, value: { queue, usedAt: _, ...health } }) => ({
    ...health,
    tenant: owner,
    failing: health.failures > 0,
    waiting: await store.count(ITEMS, { tenant: owner, status: queue }),
  }));
  return (await Promise.all(statuses)).sort((a, b) => a.name.localeCompare(b.name));
}
