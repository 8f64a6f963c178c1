import { setTimeout as sleep } from 'node:timers/promises';
import type { Store } from '../../store/types.js';
import type { Channel } from './channel.js';
import { deliverNext } from './delivery.js';

/** Without an event, this is how items are found that another process left behind. */
const IDLE_POLL_MS = 15_000;
const STORE_RETRY_MS = 2000;
const CLOSING_MS = 5000;

/** Works through one channel's queue, so that a slow channel holds up no other. */
export class Courier {
  private readonly stop = new AbortController();
  private running: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private wokenAgain = false;
  private closing = false;

  constructor(
    private readonly store: Store,
    private readonly channel: Channel,
  ) {}

  wake(): void {
    this.wokenAgain = true;
    if (!this.closing) this.running ??= this.work();
  }

  /** Sends what is due, and waits for the channel's next turn if that comes soon enough. The rest stays stored. */
  async close(): Promise<void> {
    this.closing = true;
    const endsAt = performance.now() + CLOSING_MS;
    const limit = setTimeout(() => this.stop.abort(), CLOSING_MS);
    await this.running;
    clearTimeout(this.timer);
    while (!this.stop.signal.aborted) {
      const wait = await this.step().catch(() => Number.POSITIVE_INFINITY);
      if (performance.now() + wait >= endsAt) break;
      if (wait > 0) await sleep(wait);
    }
    clearTimeout(limit);
  }

  private async work(): Promise<void> {
    clearTimeout(this.timer);
    let wait: number;
    do {
      this.wokenAgain = false;
      wait = await this.step().catch(() => STORE_RETRY_MS);
    } while ((wait === 0 || this.wokenAgain) && !this.closing);
    this.timer = setTimeout(() => this.wake(), Math.min(wait, IDLE_POLL_MS)).unref();
    this.running = undefined;
  }

  private step(): Promise<number> {
    return deliverNext(this.store, this.channel, this.stop.signal);
  }
}
