import { sha256 } from '../../base/digest.js';
import { DEFAULT_URL } from '../../base/loopback.js';
import { ASKING_EVENTS, type ChannelSettings, NOTICE_EVENTS, type NotifySettings } from '../../policy/schema/notify.js';
import type { Store, Transaction } from '../../store/types.js';
import type { Notice } from '../types.js';
import type { Channel, Sender } from './channel.js';
import { chatSender } from './chat.js';
import { emailSender } from './email.js';
import { publish, type Subscriber, subscribe } from './items.js';
import { truncate } from './truncate.js';
import { webhookSender } from './webhook.js';
import { DeliveryWorker } from './worker.js';

export { type ChannelStatus, channelStatus } from './outbox.js';

/** Announces waiting requests, at least once each. It can approve nothing, and no call depends on it. */
export interface Notifier {
  /** Call it in the transaction that files the request, and `wake` once that is committed. */
  enqueue(tx: Transaction, notice: Notice, standInRoles?: readonly string[]): void;
  /** Delivers in the background, from now on. Waiting keeps no process alive. */
  wake(): void;
  /** Makes one last, bounded attempt at what is due. */
  close(): Promise<void>;
}

/** Throws `policy_invalid` for a channel that cannot work. */
export function createNotifier(store: Store, settings: NotifySettings): Notifier {
  const consoleUrl = (settings.consoleUrl ?? DEFAULT_URL).replace(/\/$/, '');
  const channels = Object.entries(settings.channels ?? {}).map(([name, each]) => channelOf(name, each, consoleUrl));
  const workers = channels.map((channel) => new DeliveryWorker(store, channel));

  return {
    enqueue(tx, notice, standInRoles = []) {
      const subscribers = workers.flatMap((worker) => {
        const subscriber = subscriberOf(worker.channel, notice, standInRoles);
        if (subscriber) worker.expectItems(tx);
        return subscriber ?? [];
      });
      subscribe(tx, truncate(notice), subscribers);
      publish(tx, notice.approvalId, 'requested');
    },
    wake() {
      for (const worker of workers) worker.wake();
    },
    async close() {
      await Promise.all(workers.map((worker) => worker.close()));
    },
  };
}

function subscriberOf(channel: Channel, notice: Notice, standInRoles: readonly string[]): Subscriber | undefined {
  const { queue, events, tenants, roles } = channel;
  if (tenants && !tenants.includes(notice.tenant)) return undefined;
  if (!roles || roles.some((role) => notice.approverRoles.includes(role))) return { queue, events };
  return roles.some((role) => standInRoles.includes(role)) ? { queue, events, onceEscalated: true } : undefined;
}

function channelOf(name: string, settings: ChannelSettings, consoleUrl: string): Channel {
  const sender = senderOf(name, settings, consoleUrl);
  const digest = (...parts: string[]): string => sha256(JSON.stringify(parts)).slice(0, 24);
  return {
    name,
    type: settings.type,
    tenants: settings.tenants,
    roles: settings.roles,
    events: settings.events ?? (settings.type === 'webhook' ? NOTICE_EVENTS : ASKING_EVENTS),
    rateLimitKey: digest(sender.destination),
    queue: digest(name, settings.type, sender.destination),
    intervalMs: 60_000 / (settings.perMinute ?? sender.perMinute),
    sender,
  };
}

function senderOf(name: string, settings: ChannelSettings, consoleUrl: string): Sender {
  if (settings.type === 'webhook') return webhookSender(name, settings, consoleUrl);
  if (settings.type === 'email') return emailSender(settings, consoleUrl);
  return chatSender(settings, consoleUrl);
}
