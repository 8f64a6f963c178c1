// Sessions: their limits, halts and undo.
import { z } from 'zod';
import { GateError } from '../../../base/errors.js';
import type { SessionSummary } from '../../../gate/api.js';
import { name, pageOf, paging, sessionPaging, sliceOf } from '../request/paging.js';
import { APPROVERS, EVERYONE, PEOPLE, type RouteRequest, route } from '../request/route.js';
import { remark } from './approvals.js';
import { sessionOf } from './calls.js';
import * as shapes from './shapes.js';

const amount = z.number().nonnegative().optional();
const haltTarget = z.strictObject({ session: name.optional(), agent: name.optional() });

async function summaryOf({ gate, caller, id }: RouteRequest): Promise<SessionSummary> {
  const [found] = await gate.sessions.list({ tenant: caller.principal.tenant, session: id, limit: 1 });
  if (found?.id === id) return found;
  throw new GateError('not_found', `there is no session \`${id}\``);
}

export const sessionRoutes = [
  route(
    'GET /v1/sessions',
    {
      summary: 'List sessions, newest first',
      who: PEOPLE,
      input: paging.extend({ search: name.optional().describe('A part of an id, an agent or a subject.') }),
      reply: shapes.page(shapes.session),
    },
    (request) => pageOf(request, request.gate.sessions.list),
  ),
  route('GET /v1/sessions/:id', { summary: 'Get one session', who: PEOPLE, reply: shapes.session }, summaryOf),
  route(
    'GET /v1/sessions/:id/limits',
    { summary: "See how much of a session's budgets and rate is used", who: EVERYONE, reply: shapes.limits },
    async (request) => {
      if (request.caller.access === 'agent') return (await sessionOf(request)).limits();
      return request.gate.sessions.limits(request.id, request.caller.principal);
    },
  ),
  route(
    'POST /v1/sessions/:id/extend',
    {
      summary: "Add to a session's budgets",
      who: APPROVERS,
      input: z.strictObject({
        turn: z.strictObject({ calls: amount, seconds: amount, tokens: amount }).optional(),
        run: z.strictObject({ seconds: amount, tokens: amount }).optional(),
      }),
    },
    ({ gate, caller, id, input }) => gate.sessions.extend(id, { ...input, by: caller.principal }),
  ),
  route(
    'GET /v1/halts',
    { summary: 'List what is halted', who: PEOPLE, input: paging, reply: shapes.page() },
    async ({ gate, caller, input }) => sliceOf(await gate.halts(caller.principal), input),
  ),
  route(
    'POST /v1/halts',
    {
      summary: 'Halt a session or an agent; with neither, the whole tenant',
      who: APPROVERS,
      input: haltTarget.extend({ reason: remark }),
    },
    ({ gate, caller, input }) => gate.halt(input, { by: caller.principal, reason: input.reason }),
  ),
  route(
    'POST /v1/halts/resume',
    { summary: 'Lift a halt', who: APPROVERS, input: haltTarget },
    ({ gate, caller, input }) => gate.resume(input, { by: caller.principal }),
  ),
  route(
    'GET /v1/undo',
    { summary: 'List calls that can be undone, newest first', who: PEOPLE, input: sessionPaging, reply: shapes.page() },
    (request) => pageOf(request, request.gate.undoable),
  ),
  route(
    'POST /v1/undo',
    {
      summary: 'Restore the files that one call, or a whole session, changed',
      large: true,
      who: APPROVERS,
      input: z.strictObject({
        callId: name.optional(),
        session: name.optional(),
        force: z.boolean().optional().describe('Overwrites files that were edited since.'),
        keepEdited: z.boolean().optional().describe('Leaves files that were edited since, and restores the rest.'),
        only: z.array(z.string()).optional().describe('Restores only these absolute paths.'),
        except: z.array(z.string()).optional().describe('Leaves these absolute paths as they are.'),
        calls: z.array(name).optional().describe("Takes back only these of the session's calls."),
      }),
      reply: z.object({ callId: z.string(), restored: z.array(z.string()), removed: z.array(z.string()) }),
    },
    ({ gate, caller, input: { callId, session, ...choices } }) => {
      const target = session === undefined ? callId : callId === undefined && { session };
      if (!target) throw new GateError('invalid_input', 'give either `callId` or `session`');
      return gate.undo(target, { by: caller.principal, ...choices });
    },
  ),
];
