// What is yet to be sent. A request names its channels when it is filed, so that any process can announce its later
// events, even one that has no policy.
import { DAY_MS } from '../../base/time.js';
import type { NoticeEvent } from '../../policy/schema/notify.js';
import { recordKind, type Transaction } from '../../store/types.js';
import type { Notice } from '../types.js';
import { truncate } from './truncate.js';

/** One event that one channel has yet to announce. It lives in the request's tenant. */
export interface Item {
  readonly queue: string;
  readonly notice: Notice;
  readonly attempts: number;
  readonly dueAt: number;
}

/** A channel that hears of one request. */
export interface Subscriber {
  readonly queue: string;
  readonly events: readonly NoticeEvent[];
  /** It serves only a role that stands in, so it hears nothing before the escalation. */
  readonly onceEscalated?: boolean;
}

interface Subscription {
  readonly notice: Notice;
  readonly subscribers: readonly Subscriber[];
}

/** How long the news of an answer or an expiry is retried. */
const OUTCOME_MS = DAY_MS;

/** Whether it asks for an answer. */
export const isAsking = ({ decidedAt }: Notice): boolean => decidedAt === undefined;
export const staleAt = ({ decidedAt, expiresAt }: Notice): number =>
  decidedAt === undefined ? expiresAt : decidedAt + OUTCOME_MS;

export const ITEMS = recordKind<Item>('notify_item', (item) => ({
  at: item.dueAt,
  status: item.queue,
  keepUntil: staleAt(item.notice),
}));

const subscriptions = recordKind<Subscription>('notify_subscription', ({ notice }) => ({
  keepUntil: notice.expiresAt + 7 * OUTCOME_MS,
}));

export function subscribe(tx: Transaction, notice: Notice, subscribers: readonly Subscriber[]): void {
  if (subscribers.length > 0) tx.put(subscriptions, notice.approvalId, { notice, subscribers });
}

/** Gives a corrected request the channels of the one that it replaces, and announces it there. Call it before that one is closed. */
export function inherit(
  tx: Transaction,
  replacedId: string,
  changes: Pick<Notice, 'approvalId'> & Partial<Notice>,
): void {
  const earlier = tx.get(subscriptions, replacedId);
  if (!earlier) return;
  subscribe(tx, truncate({ ...earlier.notice, ...changes }), earlier.subscribers);
  publish(tx, changes.approvalId, 'requested');
}

export const unsubscribe = (tx: Transaction, approvalId: string): void => {
  if (tx.get(subscriptions, approvalId)) tx.delete(subscriptions, approvalId);
};

/** Queues an event for the request's channels. `news` is what has changed since it was filed. */
export function publish(tx: Transaction, approvalId: string, event: NoticeEvent, news: Partial<Notice> = {}): void {
  const subscription = tx.get(subscriptions, approvalId);
  if (!subscription) return;
  const notice = { ...subscription.notice, ...news, event };
  for (const { queue, events, onceEscalated } of subscription.subscribers) {
    if (!events.includes(event) || (onceEscalated && !notice.standIns)) continue;
    tx.put(ITEMS, `${queue}:${approvalId}:${event}`, { queue, notice, attempts: 0, dueAt: tx.now });
  }
}
