import type { Store, StoredEvent } from '../store/types.js';

const PAGE = 500;
const RETRY_MS = 1000;

/** A tenant's events after an id, as they come, until one of the signals aborts. It retries while the store is down. */
export async function* eventsAfter(
  store: Store,
  tenant: string,
  after: number,
  signals: readonly AbortSignal[],
): AsyncGenerator<StoredEvent> {
  let last = after;
  let wake = (): void => {};
  let retry: NodeJS.Timeout | undefined;
  const notify = (): void => wake();
  const isOver = (): boolean => signals.some((signal) => signal.aborted);
  const stopWatching = store.watch(tenant, notify);
  for (const signal of signals) signal.addEventListener('abort', notify);
  try {
    while (!isOver()) {
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const page = await store.events(tenant, last, PAGE).catch(() => {
        retry = setTimeout(notify, RETRY_MS);
        return [];
      });
      for (const event of page) {
        last = event.id;
        yield event;
      }
      if (page.length < PAGE && !isOver()) await woken;
    }
  } finally {
    clearTimeout(retry);
    stopWatching();
    for (const signal of signals) signal.removeEventListener('abort', notify);
  }
}

interface Subscription {
  readonly waiters: Map<() => void, string>;
  readonly started: Promise<unknown>;
  readonly stop: AbortController;
}

/** Wakes waiting calls. All of a tenant's waiters share one reader of its events. */
export class CallWaiters {
  readonly #subscriptions = new Map<string, Subscription>();

  constructor(
    readonly store: Store,
    readonly closing: AbortSignal,
  ) {}

  /**
   * Resolves at the call's next event or its tenant's next halt, after `ms`, or when a signal aborts or the gate closes.
   * `stillWaiting` is asked once listening has begun, so that an answer given just before is not missed.
   */
  async until(
    tenant: string,
    callId: string,
    { ms, signals, stillWaiting }: { ms: number; signals: readonly AbortSignal[]; stillWaiting(): Promise<boolean> },
  ): Promise<void> {
    const subscription = this.#subscriptions.get(tenant) ?? this.#follow(tenant);
    let wake = (): void => {};
    const woken = new Promise<void>((resolve) => {
      wake = () => resolve();
    });
    const timer = setTimeout(wake, ms);
    subscription.waiters.set(wake, callId);
    for (const signal of signals) signal.addEventListener('abort', wake);
    try {
      await subscription.started;
      if ((await stillWaiting()) && ![...signals, this.closing].some((signal) => signal.aborted)) await woken;
    } finally {
      clearTimeout(timer);
      for (const signal of signals) signal.removeEventListener('abort', wake);
      subscription.waiters.delete(wake);
      if (subscription.waiters.size === 0) {
        this.#subscriptions.delete(tenant);
        subscription.stop.abort();
      }
    }
  }

  #follow(tenant: string): Subscription {
    const waiters = new Map<() => void, string>();
    const stop = new AbortController();
    const started = this.store.lastEventId(tenant);
    const dispatch = async (after: number): Promise<void> => {
      for await (const { type, data } of eventsAfter(this.store, tenant, after, [stop.signal, this.closing])) {
        for (const [wake, callId] of waiters) if (type === 'halt' || data.callId === callId) wake();
      }
      for (const wake of waiters.keys()) wake();
    };
    // A failed start reaches each waiter through `started`.
    started.then(dispatch, () => {});
    const subscription = { waiters, started, stop };
    this.#subscriptions.set(tenant, subscription);
    return subscription;
  }
}
