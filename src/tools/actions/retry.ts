import { setTimeout as sleep } from 'node:timers/promises';
import { retryAfterMs } from '../../base/retry-after.js';
import type { Connections, Exchange, Request } from './exchange.js';

const TRANSIENT_STATUSES = [408, 429, 500, 502, 503, 504];
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5000;

/** For requests that change nothing. Gives the last attempt's result. */
export async function exchangeWithRetries(
  connections: Connections,
  request: Request,
  retries: number,
  signal: AbortSignal,
): Promise<Exchange> {
  for (let attempt = 0; ; attempt++) {
    const result = await connections.exchange(request, signal);
    const pause = pauseAfter(result, attempt);
    if (attempt >= retries || pause > LONGEST_PAUSE_MS) return result;
    const aborted = await sleep(pause, false, { signal }).catch(() => true);
    if (aborted) return result;
  }
}

function pauseAfter(result: Exchange, attempt: number): number {
  const backOff = FIRST_PAUSE_MS * 2 ** attempt * (0.5 + Math.random() / 2);
  if (result.kind !== 'reply') return backOff;
  if (!TRANSIENT_STATUSES.includes(result.status)) return Number.POSITIVE_INFINITY;
  return Math.max(backOff, retryAfterMs(result.retryAfter) ?? 0);
}
