import { type Listed, recordKind, type Store, type Transaction } from '../../store/types.js';
import type { Notice } from '../types.js';
import type { Channel, DeliveryError } from './channel.js';

/** One request that one channel has yet to announce. It lives in the request's tenant. */
export interface Item {
  readonly queue: string;
  readonly notice: Notice;
  readonly attempts: number;
  readonly dueAt: number;
}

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

/** What became of an item's turn. */
export type Fate = 'sent' | 'expired' | DeliveryError;

const DAY_MS = 86_400_000;
const LONGEST_BACK_OFF_MS = 60_000;
const MAX_STATUSES = 1000;

const ITEMS = recordKind<Item>('notify_item', (item) => ({
  at: item.dueAt,
  status: item.queue,
  keepUntil: item.notice.expiresAt,
}));
const HEALTH = recordKind<Health>('notify_health', ({ usedAt }) => ({ at: usedAt, keepUntil: usedAt + 7 * DAY_MS }));

export function addItem(tx: Transaction, channel: Channel, notice: Notice): void {
  const { queue } = channel;
  tx.put(ITEMS, `${queue}:${notice.approvalId}`, { queue, notice, attempts: 0, dueAt: tx.now });
  if (tx.get(HEALTH, channel.name)?.queue !== queue) tx.put(HEALTH, channel.name, healthOf(tx, channel));
}

/** Of every tenant, soonest due first. */
export const nextItems = (store: Store, channel: Channel, limit: number): Promise<Listed<Item>[]> =>
  store.list(ITEMS, { status: channel.queue, limit });

export async function recordFate(
  store: Store,
  channel: Channel,
  items: readonly Listed<Item>[],
  fate: Fate,
): Promise<void> {
  const tenants = new Set(items.map((item) => item.tenant));
  await Promise.all(
    [...tenants].map((tenant) => {
      const own = items.filter((item) => item.tenant === tenant);
      return store.transact(tenant, (tx) => applyFate(tx, channel, own, fate));
    }),
  );
}

function applyFate(tx: Transaction, channel: Channel, items: readonly Listed<Item>[], fate: Fate): void {
  for (const { key, value } of items) {
    if (typeof fate === 'string' || fate.partly) tx.delete(ITEMS, key);
    else if (tx.get(ITEMS, key)) {
      const dueAt = tx.now + Math.min(1000 * 2 ** value.attempts, LONGEST_BACK_OFF_MS);
      tx.put(ITEMS, key, { ...value, attempts: value.attempts + 1, dueAt });
    }
  }
  const health = healthOf(tx, channel);
  if (fate === 'expired') {
    tx.put(HEALTH, channel.name, { ...health, missed: health.missed + items.length });
  } else if (fate === 'sent') {
    const { error: _, ...recovered } = health;
    if (health.failures > 0) tx.append({ category: 'ops', event: 'notify.recovered', channel: channel.name });
    tx.put(HEALTH, channel.name, { ...recovered, failures: 0, lastSentAt: tx.now });
  } else {
    const error = fate.message;
    if (health.failures === 0) tx.append({ category: 'ops', event: 'notify.failing', channel: channel.name, error });
    tx.put(HEALTH, channel.name, { ...health, error, failures: health.failures + 1, lastFailedAt: tx.now });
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
