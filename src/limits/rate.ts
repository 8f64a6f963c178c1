import type { RateLimit } from './settings.js';

const WINDOW_MS = 60_000;
const BUCKET_MS = 5000;

/** The calls of a few seconds. They all leave the window with the last of them, so a limit is never exceeded. */
interface Bucket {
  readonly from: number;
  readonly to: number;
  readonly total: number;
  readonly tools: Readonly<Record<string, number>>;
}

/** The last minute's calls, oldest first. */
export type Recent = readonly Bucket[];

export interface RateExcess {
  readonly limit: keyof RateLimit;
  readonly retryAfter: number;
}

const countOf = (bucket: Bucket, tool: string): number =>
  Object.hasOwn(bucket.tools, tool) ? (bucket.tools[tool] ?? 0) : 0;

const inWindow = (recent: Recent, now: number): Recent => recent.filter((bucket) => now - bucket.to < WINDOW_MS);

export const callsInWindow = (recent: Recent, now: number): number =>
  inWindow(recent, now).reduce((sum, bucket) => sum + bucket.total, 0);

/** The limit that one more call would exceed, and the seconds until it would not. */
export function rateExcess(recent: Recent, tool: string, limit: RateLimit, now: number): RateExcess | undefined {
  let total = 0;
  let ofTool = 0;
  for (const bucket of inWindow(recent, now).toReversed()) {
    total += bucket.total;
    ofTool += countOf(bucket, tool);
    if (ofTool < limit.perTool && total < limit.total) continue;
    return {
      limit: ofTool < limit.perTool ? 'total' : 'perTool',
      retryAfter: Math.ceil((bucket.to + WINDOW_MS - now) / 1000),
    };
  }
  return undefined;
}

export function withCall(recent: Recent, tool: string, now: number): Recent {
  const kept = inWindow(recent, now);
  const last = kept.at(-1);
  if (!last || now - last.from >= BUCKET_MS) return [...kept, { from: now, to: now, total: 1, tools: { [tool]: 1 } }];
  const tools = { ...last.tools, [tool]: countOf(last, tool) + 1 };
  return kept.with(-1, { from: last.from, to: now, total: last.total + 1, tools });
}
