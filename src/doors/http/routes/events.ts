import { z } from 'zod';
import { GateError } from '../../../base/errors.js';
import type { GateEvent } from '../../../gate/api.js';
import { checkStillValid } from '../identity/caller.js';
import { numberAfter, wholeNumber } from '../request/paging.js';
import { requestAbort, streamed } from '../request/replies.js';
import { HOST, PEOPLE, type RouteRequest, route } from '../request/route.js';
import { sessionOf } from './calls.js';

const HEARTBEAT_MS = 15_000;
const LONGEST_STREAM_MS = 30 * 60_000;

/** People receive the whole tenant's events, an agent only those of its own sessions. */
async function mayReceive(request: RouteRequest<unknown>, { data: { session } }: GateEvent): Promise<boolean> {
  if (request.caller.access !== 'agent') return true;
  if (typeof session !== 'string') return false;
  try {
    await sessionOf({ ...request, id: session });
    return true;
  } catch (error) {
    if (error instanceof GateError && error.code !== 'store_unavailable') return false;
    throw error;
  }
}

async function* eventLines(request: RouteRequest<unknown>, after: number): AsyncIterable<string> {
  const { gate, caller, http } = request;
  const { outgoing } = http.env;
  const stream = requestAbort(request);
  const isStillValid = (): Promise<boolean> =>
    checkStillValid(gate, caller).then(
      () => true,
      () => false,
    );
  const endsAt = Date.now() + LONGEST_STREAM_MS;
  const heartbeat = setInterval(async () => {
    const goesOn = Date.now() < endsAt && (await isStillValid());
    if (!goesOn) stream.abort();
    else if (outgoing.writable && !outgoing.writableEnded) outgoing.write(':\n\n');
  }, HEARTBEAT_MS);
  try {
    // The id lets a client resume even if no event comes before the stream ends.
    yield `retry: 1000\nid: ${after}\n\n`;
    for await (const event of gate.events({ tenant: caller.principal.tenant, after, signal: stream.signal })) {
      if (!(await isStillValid())) return;
      if (await mayReceive(request, event))
        yield `id: ${event.id}\nevent: ${event.type}\ndata: ${JSON.stringify(event.data)}\n\n`;
    }
  } finally {
    clearInterval(heartbeat);
  }
}

export const eventRoute = route(
  'GET /v1/events',
  {
    summary: 'Follow requests, their answers and other events, from `Last-Event-ID`, `after` or now',
    who: [...HOST, ...PEOPLE],
    longRunning: true,
    input: z.strictObject({ after: wholeNumber.optional() }),
    reply: 'text/event-stream',
  },
  async (request) => {
    const { gate, http, caller, input } = request;
    const latest = await gate.status.lastEventId(caller.principal.tenant);
    const after = numberAfter({ after: http.req.header('last-event-id') || undefined }) ?? input.after ?? latest;
    const headers = { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' };
    return streamed(http, headers, eventLines(request, Math.min(after, latest)));
  },
);
