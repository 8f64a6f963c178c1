import { api, hasCode, isOutage, RETRY_MS } from '../../lib/api.js';
import { type News, news } from '../../lib/live.js';
import { Shared } from '../../lib/shared.js';
import { throttled } from '../../lib/throttle.js';
import { type Row, rowOf } from './row.js';

const FIRST_PAGE = 50;
const PAGE = 1000;
/** Pages that are read unasked. Further ones are read as the person nears the end of the list. */
const PAGES_AHEAD = 20;
/** Up to this many new requests are fetched singly. For more, the end of the list is read again. */
const FEW = 8;
const PAUSE_MS = 30;

export interface Listing {
  readonly rows?: readonly Row[];
  readonly hasMore?: boolean;
  readonly error?: unknown;
}

const oldestFirst = (a: Row, b: Row): number => a.createdAt - b.createdAt || (a.id < b.id ? -1 : 1);

/** The waiting requests. It is read once, and events keep it current, so an answer costs the same however long it is. */
export class Queue {
  readonly listing = new Shared<Listing>({});
  readonly #arrived = new Set<string>();
  readonly #updated = new Set<string>();
  /** Closed since the fetch under way began, which may still list them. */
  readonly #closed = new Set<string>();
  #rows = new Map<string, Row>();
  /** Where the last page that was read begins and, if there is one, where the next does. */
  #cursors: { last?: string; next?: string } = {};
  #wanted: 'all' | 'more' | undefined = 'all';
  #isStopped = false;

  /** Returns the function that stops it. */
  start(): () => void {
    const unsubscribe = news.subscribe((item) => this.#hear(item));
    this.#work();
    return () => {
      this.#isStopped = true;
      unsubscribe();
    };
  }

  readonly reload = (): void => {
    this.#wanted = 'all';
    this.#work();
  };

  readonly more = (): void => {
    this.#wanted ??= 'more';
    this.#work();
  };

  #remove(id: string): void {
    this.#arrived.delete(id);
    this.#closed.add(id);
    this.#rows.delete(id);
    this.#work();
  }

  #hear(item: News): void {
    if (item.type === 'interrupt.resolved') this.#remove(item.data.approvalId);
    if (item.type === 'missed') this.reload();
    if (item.type !== 'interrupt' && item.type !== 'interrupt.updated') return;
    (item.type === 'interrupt' ? this.#arrived : this.#updated).add(item.data.approvalId);
    this.#work();
  }

  readonly #work = throttled(async () => {
    const wanted = this.#wanted;
    this.#wanted = undefined;
    this.#closed.clear();
    try {
      if (wanted === 'all') {
        this.#rows = new Map();
        await this.#read(undefined, PAGES_AHEAD);
      } else if (wanted && this.#cursors.next) await this.#read(this.#cursors.next, 1);
      await this.#fetchArrived();
      this.#publish();
    } catch (error) {
      this.#wanted = 'all';
      this.listing.set({ ...this.listing.value, error });
      if (isOutage(error) && !this.#isStopped) setTimeout(this.#work, RETRY_MS);
    }
  }, PAUSE_MS);

  async #read(from: string | undefined, pages: number): Promise<void> {
    let after = from;
    for (let left = pages; left > 0 && !this.#isStopped; left--) {
      const limit = after ? PAGE : FIRST_PAGE;
      const { items, next } = await api('GET /v1/approvals', { query: { status: 'pending', after, limit } });
      for (const request of items) this.#add(rowOf(request));
      this.#cursors = { last: after, next };
      this.#publish();
      if (!next) return;
      after = next;
    }
  }

  async #fetchArrived(): Promise<void> {
    const ids = [...this.#arrived];
    const updated = [...this.#updated].filter((id) => this.#rows.has(id));
    this.#arrived.clear();
    this.#updated.clear();
    const unread = (): string[] =>
      this.#cursors.next ? [] : ids.filter((id) => !this.#rows.has(id) && !this.#closed.has(id));
    if (unread().length > FEW) await this.#read(this.#cursors.last, PAGES_AHEAD);
    const fetchOne = (id: string) =>
      api('GET /v1/approvals/:id', { id }).then(
        (request) => this.#add(rowOf(request)),
        (error: unknown) => hasCode(error, 'not_found') || Promise.reject(error),
      );
    await Promise.all([...unread(), ...updated].map(fetchOne));
  }

  #add(row: Row): void {
    if (row.status === 'pending' && !this.#closed.has(row.id)) this.#rows.set(row.id, row);
  }

  #publish(): void {
    this.listing.set({ rows: [...this.#rows.values()].sort(oldestFirst), hasMore: this.#cursors.next !== undefined });
  }
}
