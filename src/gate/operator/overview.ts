import { LRUCache } from 'lru-cache';
import { HOUR_MS } from '../../base/time.js';
import type { Layer } from '../../decide/types.js';
import type { ChainRow, Store } from '../../store/types.js';

type CallCounts = Readonly<Record<'ok' | 'pending' | 'denied' | 'failed' | 'uncertain', number>>;
/** Estimates in milliseconds, good to a tenth. */
export interface Spread {
  readonly count: number;
  readonly p50: number;
  readonly p95: number;
  readonly p99: number;
}
export type Range = 'hour' | 'day' | 'week';

export interface Overview {
  readonly since: number;
  /** The width of a bucket: a minute, an hour or six hours. */
  readonly stepMs: number;
  /** Every bucket of the range, oldest first. `pending` counts calls that asked; each is counted again when it ends. */
  readonly calls: readonly (CallCounts & { readonly at: number })[];
  readonly refusals: readonly { readonly layer: Layer; readonly count: number }[];
  readonly approvals: Readonly<Record<'approved' | 'rejected' | 'expired' | 'withdrawn', number>> & {
    /** From the request to a person's answer. */
    readonly wait?: Spread;
  };
  /** Calls that ran although a limit in shadow mode would have stopped them. */
  readonly shadow: readonly { readonly code: string; readonly count: number }[];
  readonly latency?: Spread;
  /** A long log is still being read, and the figures are too low. Ask again. */
  readonly partial: boolean;
}

const RANGES: Record<Range, { stepMs: number; steps: number }> = {
  hour: { stepMs: 60_000, steps: 60 },
  day: { stepMs: HOUR_MS, steps: 24 },
  week: { stepMs: 6 * HOUR_MS, steps: 28 },
};
/** How long one request reads the log before it answers with what it has. */
const READING_MS = 1000;
/** Times are counted in classes, each this much wider than the last. */
const GROWTH = 1.1;

const CLOSED_REQUEST = /^approval_(rejected|expired|withdrawn)$/;

/** Counts by keys such as `call.ok`, `layer.rule` and `wait.73`. */
type Counts = Map<string, number>;

const add = (counts: Counts, key: string, count = 1): void => void counts.set(key, (counts.get(key) ?? 0) + count);
const classOf = (ms: number): number => Math.round(Math.log(Math.max(ms, 0.001)) / Math.log(GROWTH));
const sinceOf = ({ stepMs, steps }: (typeof RANGES)[Range], now: number): number =>
  (Math.floor(now / stepMs) - steps + 1) * stepMs;

/** What one entry counts towards. */
function keysOf({ event, body }: ChainRow): string[] {
  if (!/^(call\.|approval\.|limit\.shadow$)/.test(event) || event === 'call.started') return [];
  let entry: {
    reasons?: { layer?: string; code?: string }[];
    code?: string;
    replacedBy?: string;
    waitedMs?: unknown;
    checkMs?: unknown;
  };
  try {
    entry = JSON.parse(body) ?? {};
  } catch {
    // A damaged entry is for `verify` to report.
    return [];
  }
  if (event === 'limit.shadow') return [`shadow.${entry.code}`];
  // A request that a correction replaced goes on as the new one.
  if (entry.replacedBy) return [];
  const isAnswerTold =
    Array.isArray(entry.reasons) && entry.reasons.some((reason) => CLOSED_REQUEST.test(String(reason?.code)));
  if (event === 'call.denied' && isAnswerTold) return [];
  const keys = [event];
  // The call ends with its request, however often the agent comes back to hear so.
  if (event === 'approval.rejected' || event === 'approval.expired') keys.push('call.denied', 'layer.approval');
  if (event === 'call.denied') keys.push(`layer.${entry.reasons?.[0]?.layer ?? 'run'}`);
  if (typeof entry.checkMs === 'number') keys.push(`check.${classOf(entry.checkMs)}`);
  if (typeof entry.waitedMs === 'number' && /approved|rejected/.test(event))
    keys.push(`wait.${classOf(entry.waitedMs)}`);
  return keys;
}

const under = (counts: Counts, prefix: string): [string, number][] =>
  [...counts]
    .filter(([key]) => key.startsWith(prefix))
    .map(([key, count]): [string, number] => [key.slice(prefix.length), count])
    .sort(([, a], [, b]) => b - a);

const named = <K extends string>(counts: Counts | undefined, prefix: string, names: readonly K[]) =>
  Object.fromEntries(names.map((name) => [name, counts?.get(prefix + name) ?? 0])) as Record<K, number>;

function spreadOf(counts: Counts, prefix: string): Spread | undefined {
  const classes = under(counts, prefix).sort(([a], [b]) => Number(a) - Number(b));
  const count = classes.reduce((sum, [, each]) => sum + each, 0);
  const quantile = (share: number): number => {
    let left = count * share;
    const reached = classes.find(([, each]) => {
      left -= each;
      return left <= 0;
    });
    return Number((GROWTH ** Number(reached?.[0])).toPrecision(3));
  };
  return count === 0 ? undefined : { count, p50: quantile(0.5), p95: quantile(0.95), p99: quantile(0.99) };
}

/** One tenant's figures. The log only grows, so each entry is read once, whichever process wrote it. */
class OverviewCounter {
  readonly #buckets: Record<Range, Map<number, Counts>> = { hour: new Map(), day: new Map(), week: new Map() };
  #seq?: number;
  #reading?: Promise<boolean>;

  constructor(
    private readonly store: Store,
    private readonly tenant: string,
  ) {}

  async overview(range: Range): Promise<Overview> {
    const now = await this.store.read(this.tenant, (view) => view.now);
    this.#reading ??= this.#read(now).finally(() => {
      this.#reading = undefined;
    });
    const partial = await this.#reading;
    const { stepMs, steps } = RANGES[range];
    const since = sinceOf(RANGES[range], now);
    const total: Counts = new Map();
    const calls = Array.from({ length: steps }, (_, step) => {
      const at = since + step * stepMs;
      const counts = this.#buckets[range].get(at);
      for (const [key, count] of counts ?? []) add(total, key, count);
      return { at, ...named(counts, 'call.', ['ok', 'pending', 'denied', 'failed', 'uncertain']) };
    });
    const answers = named(total, 'approval.', ['approved', 'rejected', 'expired', 'withdrawn']);
    return {
      since,
      stepMs,
      calls,
      partial,
      refusals: under(total, 'layer.').map(([layer, count]) => ({ layer: layer as Layer, count })),
      approvals: { ...answers, wait: spreadOf(total, 'wait.') },
      shadow: under(total, 'shadow.').map(([code, count]) => ({ code, count })),
      latency: spreadOf(total, 'check.'),
    };
  }

  /** Says whether entries are left. */
  async #read(now: number): Promise<boolean> {
    const { store, tenant } = this;
    const series = (Object.keys(RANGES) as Range[]).map((range) => ({
      stepMs: RANGES[range].stepMs,
      since: sinceOf(RANGES[range], now),
      buckets: this.#buckets[range],
    }));
    for (const { since, buckets } of series) for (const at of buckets.keys()) if (at < since) buckets.delete(at);
    this.#seq ??= (await store.entries({ tenant, until: sinceOf(RANGES.week, now) - 1, limit: 1 }))[0]?.seq ?? 0;

    const deadline = performance.now() + READING_MS;
    for await (const row of store.chain(tenant, this.#seq)) {
      const keys = keysOf(row);
      for (const { stepMs, since, buckets } of series) {
        if (row.at < since) continue;
        const at = row.at - (row.at % stepMs);
        const counts = buckets.get(at) ?? new Map();
        buckets.set(at, counts);
        for (const key of keys) add(counts, key);
      }
      this.#seq = row.seq;
      if (performance.now() > deadline) return true;
    }
    return false;
  }
}

export function overviewsOf(store: Store): (tenant: string, range: Range) => Promise<Overview> {
  const counters = new LRUCache<string, OverviewCounter>({
    max: 100,
    memoMethod: (tenant) => new OverviewCounter(store, tenant),
  });
  return (tenant, range) => counters.memo(tenant).overview(range);
}
