import type { RateLimit } from './settings.js';

const WINDOW_MS = 60_000;
const BUCKET_MS = 5000;
/** A bucket counts this many tools by name. Any other is counted in a record of its own. */
const MOST_TOOLS = 8;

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

/** The calls of a session or a token, and those calls of one tool that were not counted there by name. */
export interface Rates {
  readonly all: Recent;
  readonly ofTool: Recent;
}

/** The limit that one more call would exceed, and the seconds until it would not. */
export function rateExcess(rates: Rates, tool: string, limit: RateLimit, now: number): RateExcess | undefined {
  let total = 0;
  let ofTool = 0;
  for (const bucket of inWindow([...rates.all, ...rates.ofTool], now).toSorted((a, b) => b.to - a.to)) {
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

function counted(recent: Recent, now: number, calls: number, tool?: string): Recent {
  const kept = inWindow(recent, now);
  const last = kept.at(-1);
  const open = last && now - last.from < BUCKET_MS ? last : undefined;
  const { from = now, total = 0, tools = {} } = open ?? {};
  const named = tool === undefined ? tools : { ...tools, [tool]: (open ? countOf(open, tool) : 0) + 1 };
  const bucket = { from, to: now, total: total + calls, tools: named };
  return open ? kept.with(-1, bucket) : [...kept, bucket];
}

/** `ofTool` comes back as it is, unless the call had to be counted there. */
export function withCall({ all, ofTool }: Rates, tool: string, now: number): Rates {
  const named = counted(all, now, 1, tool);
  if (Object.keys(named.at(-1)?.tools ?? {}).length <= MOST_TOOLS) return { all: named, ofTool };
  return { all: counted(all, now, 1), ofTool: counted(ofTool, now, 0, tool) };
}
