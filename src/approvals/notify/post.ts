import { parsedJson } from '../../base/json.js';
import { outboundDispatcher } from '../../base/outbound.js';
import { retryAfterMs } from '../../base/retry-after.js';
import { HOUR_MS } from '../../base/time.js';
import { DeliveryError } from './channel.js';

const MAX_REPLY_BYTES = 65_536;
const THROTTLED_MS = 30_000;
const LONGEST_PAUSE_MS = HOUR_MS;

/** Posts JSON, unless the headers name another type, and gives the text of a 2xx reply. No redirect is followed. */
export async function post(
  url: string | URL,
  body: string,
  signal: AbortSignal,
  headers: Readonly<Record<string, string>> = {},
): Promise<string> {
  const { request } = await import('undici');
  const dispatcher = await outboundDispatcher({ maxResponseSize: MAX_REPLY_BYTES, signal });
  try {
    const reply = await request(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json; charset=utf-8', 'user-agent': 'gatelatch', ...headers },
      body,
      signal,
      dispatcher,
    });
    const text = await reply.body.text().catch(() => '');
    if (reply.statusCode < 300) return text;
    // Slack and OAuth2 name the cause in one word. Anything longer could quote the address back.
    const word = String((parsedJson(text) as { error?: unknown } | undefined)?.error ?? text);
    const cause = /^[a-z]+(_[a-z]+){1,6}$/.test(word) ? ` (${word})` : '';
    throw new DeliveryError(
      `status ${reply.statusCode}${cause}`,
      pauseFor(reply.statusCode, reply.headers['retry-after']),
    );
  } finally {
    await dispatcher.destroy();
  }
}

function pauseFor(status: number, retryAfter: unknown): number {
  if (status === 410) return LONGEST_PAUSE_MS;
  const asked = retryAfterMs(retryAfter);
  if (asked !== undefined) return Math.min(asked, LONGEST_PAUSE_MS);
  return status === 429 ? THROTTLED_MS : 0;
}
