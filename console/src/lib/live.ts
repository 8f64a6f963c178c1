import type { ConsoleEvents, Summary } from '../../../src/doors/http/contract.js';
import { address, api } from './api.js';
import { setClock } from './clock.js';
import { Shared } from './shared.js';
import { throttled } from './throttle.js';

/** Besides the server's events: `missed`, after a gap in the stream, and `acted`, after this person changed something. */
export type News =
  | { [T in keyof ConsoleEvents]: { readonly type: T; readonly data: ConsoleEvents[T] } }[keyof ConsoleEvents]
  | { readonly type: 'missed' | 'acted' };

const EVENTS = [
  'interrupt',
  'interrupt.updated',
  'interrupt.resolved',
  'call.uncertain',
  'call.settled',
  'halt',
  'resume',
  'pin.waiting',
  'pin.accepted',
  'pin.dropped',
  'policy.changed',
] as const satisfies (keyof ConsoleEvents)[];
/** Expiry and failing channels raise no event until someone looks. */
const POLL_MS = 5000;
/** A server that is frozen takes the request, and never answers. */
const ANSWER_MS = 4000;
const PAUSE_MS = 300;

export const news = new Shared<News>({ type: 'missed' });
export const summary = new Shared<Summary | undefined>(undefined);
export const reachable = new Shared(true);

/** Keeps `news` and `summary` current. Returns the function that stops it. */
export function followServer(): () => void {
  let stream: EventSource | undefined;
  let lastId: number | undefined;
  let isStopped = false;

  function listen(after: number): void {
    const hasGap = lastId !== undefined && (lastId !== after || !reachable.value);
    lastId = after;
    stream = new EventSource(address('/v1/events', { after }));
    stream.onerror = refresh;
    for (const type of EVENTS) {
      stream.addEventListener(type, (event) => {
        lastId = Number(event.lastEventId);
        news.set({ type, data: JSON.parse(event.data) });
      });
    }
    if (hasGap) news.set({ type: 'missed' });
  }

  const refresh = throttled(async () => {
    if (isStopped) return;
    const fresh = await api('GET /v1/summary', {}, AbortSignal.timeout(ANSWER_MS)).catch(() => undefined);
    if (isStopped) return;
    // A browser opens only six connections to a server, so a hidden tab gives up its stream.
    if (!fresh || document.hidden) {
      stream?.close();
      stream = undefined;
    } else if (!stream) listen(fresh.lastEventId);
    else if (stream.readyState === EventSource.CLOSED) stream = undefined;
    reachable.set(fresh !== undefined);
    if (!fresh) return;
    setClock(fresh.now);
    summary.set(fresh);
  }, PAUSE_MS);

  const timer = setInterval(refresh, POLL_MS);
  const unsubscribe = news.subscribe(refresh);
  document.addEventListener('visibilitychange', refresh);
  refresh();
  return () => {
    isStopped = true;
    stream?.close();
    clearInterval(timer);
    unsubscribe();
    document.removeEventListener('visibilitychange', refresh);
    summary.set(undefined);
  };
}
