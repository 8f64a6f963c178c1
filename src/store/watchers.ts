interface Watcher {
  readonly tenant: string | undefined;
  readonly wake: () => void;
}

/** Those who wait for events. The store looks for other processes' events only while there is someone to tell. */
export class Watchers {
  private readonly all = new Set<Watcher>();
  private stopLooking: (() => void) | undefined;

  /** @param startLooking Returns the function that stops it. */
  constructor(private readonly startLooking: () => () => void) {}

  add(tenant: string | undefined, wake: () => void): () => void {
    const watcher = { tenant, wake };
    this.all.add(watcher);
    this.stopLooking ??= this.startLooking();
    return () => {
      this.all.delete(watcher);
      if (this.all.size === 0) this.clear();
    };
  }

  /** With no `tenant`, wakes everyone. */
  wake(tenant?: string): void {
    for (const watcher of this.all) {
      // Apart from the commit, so that a watcher that throws cannot fail it.
      if (tenant === undefined || (watcher.tenant ?? tenant) === tenant) queueMicrotask(watcher.wake);
    }
  }

  clear(): void {
    this.all.clear();
    this.stopLooking?.();
    this.stopLooking = undefined;
  }
}
