import type { NoticeEvent } from '../../policy/schema/notify.js';
import type { Notice } from '../types.js';

/** Sends to one kind of destination. */
export interface Sender {
  /** Tells this destination from others. It may hold a secret, so only its hash is stored. */
  readonly destination: string;
  readonly perMinute: number;
  /** How many requests one message can announce. */
  readonly batch: number;
  /** `now` is the store's time. Rejects unless the destination took the message. */
  send(notices: readonly Notice[], now: number, signal: AbortSignal): Promise<void>;
}

export interface Channel {
  readonly name: string;
  readonly type: string;
  readonly tenants?: readonly string[];
  readonly roles?: readonly string[];
  readonly events: readonly NoticeEvent[];
  /** Names the destination's rate limit, which all channels that point at it share. */
  readonly rateLimitKey: string;
  /** Names the channel's items. Another policy's channel of the same name, but another address, has another queue. */
  readonly queue: string;
  /** Milliseconds between two messages. */
  readonly intervalMs: number;
  readonly sender: Sender;
}

/** A destination's refusal, in words that hold no address or secret. */
export class DeliveryError extends Error {
  /**
   * @param pause Milliseconds for which the destination wants no message at all.
   * @param partly Some recipients have the message, so it is not sent again.
   */
  constructor(
    message: string,
    readonly pause = 0,
    readonly partly = false,
  ) {
    super(message);
  }
}
