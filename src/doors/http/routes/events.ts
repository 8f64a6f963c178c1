import { z } from 'zod';
import { GateError } from '../../../base/errors.js';
import type { GateEvent } from '../../../gate/api.js';
import { checkStillValid } from '../identity/caller.js';
import { numberAfter, wholeNumber } from '../request/paging.js';
import { streamed, whileWanted } from '../request/replies.js';
import { type Asked, HOST, PEOPLE, route } from '../request/route.js';
import { sessionOf } from './calls.js';

const HEARTBEAT_MS = 15_000;
const LONGEST_STREAM_MS = 30 * 60_000;

/** People hear of the whole tenant, an agent only of its own sessions. */
async function mayHear(asked: Asked<unknown>, { data: { session } }: GateEvent): Promise<boolean> {
  if (asked.caller.access !== 'agent') return true;
  if (typeof session !== 'string') return false;
  try {
    await sessionOf({ ...asked, id: session });
    return true;
  } catch (error) {
    if (error instanceof GateError && error.code !== 'store_unavailable') return false;
    throw error;
  }
}

async function* eventLines(asked: Asked<unknown>, after: number): AsyncIterable<string> {
  const { gate, caller, http } = asked;
  const { outgoing } = http.env;
  const wanted = whileWanted(asked);
  const isStillGood = (): Promise<boolean> =>
    checkStillValid(gate, caller).then(
      () => true,
      () => false,
    );
  const endsAt = Date.now() + LONGEST_STREAM_MS;
  const heartbeat = setInterval(async () => {
    const goesOn = Date.now() < endsAt && (await isStillGood());
    if (!goesOn) wanted.abort();
    else if (outgoing.writable && !outgoing.writableEnded) outgoing.write(':\n\n');
  }, HEARTBEAT_MS);
  try {
    // The id lets a client resume even if no event comes before the stream ends.
    yield `retry: 1000\nid: ${after}\n\n`;
    for await (const event of gate.events({ tenant: caller.principal.tenant, after, signal: wanted.signal })) {
      if (!(await isStillGood())) return;
      if (await mayHear(asked, event))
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
    lasting: true,
    input: z.strictObject({ after: wholeNumber.optional() }),
    reply: 'text/event-stream',
  },
  async (asked) => {
    const { gate, http, caller, input } = asked;
    const latest = await gate.status.lastEventId(caller.principal.tenant);
    const after = numberAfter({ after: http.req.header('last-event-id') || undefined }) ?? input.after ?? latest;
    const headers = { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' };
    return streamed(http, headers, eventLines(asked, Math.min(after, latest)));
  },
);
