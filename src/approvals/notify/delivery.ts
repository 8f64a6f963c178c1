import { randomUUID } from 'node:crypto';
import { DEFAULT_TENANT } from '../../base/types.js';
import { recordKind, type Store } from '../../store/types.js';
import { type Channel, DeliveryError } from './channel.js';
import { dropStale, type Items, nextItems, recordAttempt } from './outbox.js';

/** When a destination may next be sent to. With a `holder`, that is the end of a lease on all of its items. */
interface RateLimit {
  readonly freeAt: number;
  readonly holder?: string;
}

const SEND_TIMEOUT_MS = 15_000;
const LEASE_MS = 2 * SEND_TIMEOUT_MS;
/** How soon to look again at a lease, which is usually given back long before it ends. */
const LEASED_POLL_MS = 200;

/** A destination serves many tenants, so its rate limit is kept in one fixed place. It holds nothing of any tenant. */
const RATE_LIMIT_TENANT = DEFAULT_TENANT;
const RATE_LIMITS = recordKind<RateLimit>('notify_pace', ({ freeAt }) => ({ keepUntil: freeAt + 60_000 }));

export interface QueueState {
  /** Milliseconds until there may be more to do: infinite for an empty queue. */
  readonly wait: number;
  /** An item that has not been tried yet is waiting for the channel's turn. */
  readonly untried?: boolean;
}

/** Sends at most one message. */
export async function deliverNext(store: Store, channel: Channel, stop: AbortSignal): Promise<QueueState> {
  const [first] = await nextItems(store, channel, 1);
  if (!first) return { wait: Number.POSITIVE_INFINITY };

  const holder = randomUUID();
  const { now, wait } = await store.transact(RATE_LIMIT_TENANT, (tx) => {
    const rateLimit = tx.get(RATE_LIMITS, channel.rateLimitKey);
    const wait = Math.max(rateLimit?.freeAt ?? 0, first.value.dueAt) - tx.now;
    if (wait <= 0) tx.put(RATE_LIMITS, channel.rateLimitKey, { freeAt: tx.now + LEASE_MS, holder });
    return { now: tx.now, wait: rateLimit?.holder ? Math.min(wait, LEASED_POLL_MS) : wait };
  });
  if (wait > 0) return { wait, untried: first.value.attempts === 0 };

  // If the store fails from here on, the lease runs out by itself, which also keeps the rate.
  const pause = await sendDue(store, channel, now, stop);
  await store.transact(RATE_LIMIT_TENANT, (tx) => {
    if (tx.get(RATE_LIMITS, channel.rateLimitKey)?.holder === holder)
      tx.put(RATE_LIMITS, channel.rateLimitKey, { freeAt: tx.now + pause });
  });
  return { wait: 0 };
}

/** Gives the milliseconds for which the destination must then be left alone. */
async function sendDue(store: Store, channel: Channel, now: number, stop: AbortSignal): Promise<number> {
  const wanted = await dropStale(store, channel, await nextItems(store, channel, channel.sender.batch));
  const due = wanted.filter((item) => item.value.dueAt <= now);
  if (due.length === 0) return 0;

  const failure = await attempt(channel, due, now, stop);
  await recordAttempt(store, channel, due, failure);
  return Math.ceil(Math.max(channel.intervalMs, failure?.pause ?? 0));
}

async function attempt(
  channel: Channel,
  items: Items,
  now: number,
  stop: AbortSignal,
): Promise<DeliveryError | undefined> {
  const deadline = new AbortController();
  const abort = (): void => deadline.abort();
  const timer = setTimeout(abort, SEND_TIMEOUT_MS);
  stop.addEventListener('abort', abort);
  try {
    stop.throwIfAborted();
    const notices = items.map((item) => item.value.notice);
    await channel.sender.send(notices, now, deadline.signal);
    return undefined;
  } catch (error) {
    if (error instanceof DeliveryError) return error;
    if (deadline.signal.aborted || stop.aborted) return new DeliveryError('no answer in time');
    // Only the code: a message would name the host.
    return new DeliveryError(`not reached (${(error as NodeJS.ErrnoException).code ?? 'network error'})`);
  } finally {
    clearTimeout(timer);
    stop.removeEventListener('abort', abort);
  }
}
