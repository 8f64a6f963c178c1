interface Watcher {
  readonly tenant: string | undefined;
  readonly wake: () => void;
}

/** Event listeners. The store polls for other processes' events only while there is a listener. */
export class Watchers {
  private readonly all = new Set<Watcher>();
  private stopPolling: (() => void) | undefined;

  /** @param startPolling Returns the function that stops it. */
  constructor(private readonly startPolling: () => () => void) {}

  add(tenant: string | undefined, wake: () => void): () => void {
    const watcher = { tenant, wake };
    this.all.add(watcher);
    this.stopPolling ??= this.startPolling();
    return () => {
      this.all.delete(watcher);
      if (this.all.size === 0) this.clear();
    };
  }

  /** With no `tenant`, wakes everyone. */
  wake(tenant?: string): void {
    for (const watcher of this.all) {
      // Runs outside the commit, so that a watcher that throws cannot fail it.
      if (tenant === undefined || (watcher.tenant ?? tenant) === tenant) queueMicrotask(watcher.wake);
    }
  }

  clear(): void {
    this.all.clear();
    this.stopPolling?.();
    this.stopPolling = undefined;
  }
}
