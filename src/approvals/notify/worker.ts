import { setTimeout as sleep } from 'node:timers/promises';
import type { Store, Transaction } from '../../store/types.js';
import type { Channel } from './channel.js';
import { deliverNext, type QueueState } from './delivery.js';
import { noteUse } from './outbox.js';

/** Polling finds the items that another process left unsent. */
const IDLE_POLL_MS = 15_000;
const STORE_RETRY_MS = 2000;
const CLOSING_MS = 5000;

/** Sends one channel's queue. Each channel has its own worker, so a slow one delays no other. */
export class DeliveryWorker {
  private readonly stop = new AbortController();
  private running: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private wokenAgain = false;
  private hasOwnItems = false;
  private closing = false;

  constructor(
    private readonly store: Store,
    readonly channel: Channel,
  ) {}

  wake(): void {
    this.wokenAgain = true;
    if (!this.closing) this.running ??= this.work();
  }

  /** Notes that this process has filed a request which the channel is to hear of. */
  expectItems(tx: Transaction): void {
    noteUse(tx, this.channel);
    this.hasOwnItems = true;
  }

  /**
   * Sends what is due; the rest stays stored. Only a process that added items waits for the channel's next turn, and
   * none waits to retry, so a failing channel does not slow down every hook that follows.
   */
  async close(): Promise<void> {
    this.closing = true;
    const endsAt = performance.now() + CLOSING_MS;
    const limit = setTimeout(() => this.stop.abort(), CLOSING_MS);
    await this.running;
    clearTimeout(this.timer);
    while (!this.stop.signal.aborted) {
      const { wait, untried } = await this.step();
      if (wait === 0) continue;
      if (!this.hasOwnItems || !untried || performance.now() + wait >= endsAt) break;
      await sleep(wait);
    }
    clearTimeout(limit);
  }

  private async work(): Promise<void> {
    clearTimeout(this.timer);
    let wait: number;
    do {
      this.wokenAgain = false;
      ({ wait } = await this.step());
    } while ((wait === 0 || this.wokenAgain) && !this.closing);
    this.timer = setTimeout(() => this.wake(), Math.min(wait, IDLE_POLL_MS)).unref();
    this.running = undefined;
  }

  private step(): Promise<QueueState> {
    return deliverNext(this.store, this.channel, this.stop.signal).catch(() => ({ wait: STORE_RETRY_MS }));
  }
}
