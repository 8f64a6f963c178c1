// What an agent's host does: sessions, turns and calls.

import { z } from 'zod';
import { stringifyExact } from '../../../base/long-integers.js';
import type { Session, WaitOptions } from '../../../gate/session-api.js';
import { serverTools } from '../request/mcp.js';
import { name } from '../request/paging.js';
import { json, requestAbort } from '../request/replies.js';
import { CALLERS, HOST, type RouteRequest, route } from '../request/route.js';
import { declarations, declareSession, openSession } from '../request/sessions.js';
import { traced } from '../spans.js';
import * as shapes from './shapes.js';

const LONGEST_WAIT_MS = 300_000;
const OPENINGS_A_SECOND = 500;
const REPORTS_A_SECOND = 2000;

const onceId = name.optional().describe('A repeat of this id is ignored.');
const proposal = z.strictObject({
  id: name.optional().describe('Unique within the session. Repeat it to go on with a call, or to get its outcome.'),
  tool: z.string(),
  args: z.unknown().optional().describe('An object, or its JSON text.'),
  rationale: z.string().optional().describe("The model's own account, shown to the approver as unverified."),
});
const waitingProposal = proposal.extend({
  wait: z.number().nonnegative().optional().describe(`Milliseconds to wait for a person, cut to ${LONGEST_WAIT_MS}.`),
});
const cwd = z.string().max(4096).optional().describe('Where the host resolves relative paths.');

/** The caller's own session of this id. */
export const sessionOf = async ({ gate, caller, id }: Pick<RouteRequest, 'gate' | 'caller' | 'id'>): Promise<Session> =>
  (await openSession(gate, caller, { id, mustExist: true, door: 'api' })).session;

/** The same, with the tools that its host declared and those of the policy's MCP servers. */
async function withTools({ service, gate, caller, id }: RouteRequest<unknown>): Promise<Session> {
  const { session, tools } = await openSession(gate, caller, { id, mustExist: true, door: 'api' });
  const served = await serverTools(service, session);
  if (tools || served) await session.useTools({ ...tools, ...served });
  return session;
}

/** A client that leaves, like a shutdown, ends only the wait: the request stays, and the call can be made again. */
const waiting = (request: RouteRequest<{ wait?: number }>): WaitOptions =>
  request.input.wait
    ? { wait: Math.min(request.input.wait, LONGEST_WAIT_MS), leave: requestAbort(request).signal }
    : {};

export const callRoutes = [
  route(
    'POST /v1/sessions',
    {
      summary: "Open a session for the token's subject and agent, or resume one",
      who: HOST,
      perSecond: OPENINGS_A_SECOND,
      large: true,
      input: z.strictObject({
        id: name.optional(),
        context: shapes.anyObject.optional().describe('Untrusted facts about the task, for rules to read.'),
        parent: name.optional().describe("Makes this a sub-agent's session."),
        ...declarations,
      }),
      reply: z.object({ id: z.string() }),
    },
    async ({ gate, caller, input }) => ({ id: (await declareSession(gate, caller, input)).id }),
  ),
  route(
    'POST /v1/sessions/:id/tokens',
    {
      summary: 'Issue a token that only makes calls in this session',
      who: HOST,
      perSecond: OPENINGS_A_SECOND,
      input: z.strictObject({ seconds: z.number().int().min(1).max(86_400).default(3600) }),
      reply: z.object({ id: z.string(), token: z.string(), expiresAt: z.number() }),
    },
    async (request) =>
      request.service.tokens.narrow(request.caller, (await sessionOf(request)).id, request.input.seconds),
  ),
  route(
    'POST /v1/sessions/:id/turns',
    {
      summary: "Start a turn with the user's own words",
      who: HOST,
      perSecond: REPORTS_A_SECOND,
      large: true,
      input: z.strictObject({
        text: z.string(),
        id: onceId,
        fromUser: z.boolean().optional().describe('With `false`, the text is not trusted as coming from the user.'),
      }),
    },
    async (request) => (await sessionOf(request)).turn(request.input.text, request.input),
  ),
  route(
    'POST /v1/sessions/:id/usage',
    {
      summary: "Add the model's tokens to the budgets",
      who: HOST,
      perSecond: REPORTS_A_SECOND,
      input: z.strictObject({ tokens: z.number().nonnegative(), id: onceId }),
    },
    async (request) => (await sessionOf(request)).usage(request.input),
  ),
  route(
    'GET /v1/sessions/:id/tools',
    {
      summary: 'List the tools that the model may see',
      who: CALLERS,
      input: z.strictObject({ all: z.stringbool().optional().describe('`true` skips top-K.') }),
      reply: z.object({ items: z.array(shapes.tool) }),
    },
    async (request) => ({ items: await (await withTools(request)).tools(request.input) }),
  ),
  route(
    'POST /v1/sessions/:id/check',
    {
      summary: 'Decide a call without making it',
      who: CALLERS,
      large: true,
      input: proposal.extend({ cwd }),
      reply: shapes.decision,
    },
    async (request) => (await withTools(request)).check(request.input, { cwd: request.input.cwd }),
  ),
  route(
    'POST /v1/sessions/:id/calls',
    {
      summary: 'Make a call. A refusal is an outcome, with status 200',
      who: CALLERS,
      large: true,
      input: waitingProposal,
      reply: shapes.outcome,
    },
    async (request) => traced(await withTools(request)).call(request.input, waiting(request)),
  ),
  route(
    'POST /v1/sessions/:id/before',
    {
      summary: 'Ask whether the host may run a call itself',
      who: HOST,
      large: true,
      input: waitingProposal.extend({ cwd }),
      reply: shapes.clearance,
    },
    async (request) => {
      const options = { ...waiting(request), cwd: request.input.cwd };
      return json(await traced(await withTools(request)).before(request.input, options), {}, stringifyExact);
    },
  ),
  route(
    'POST /v1/sessions/:id/after',
    {
      summary: 'Report what became of a call that the host ran, and get its screened outcome',
      who: HOST,
      large: true,
      input: z.strictObject({
        id: name.optional().describe("The call's own id. Give this or `callId`."),
        callId: name.optional(),
        result: z.unknown().optional(),
        error: z.string().optional(),
        uncertain: z.boolean().optional().describe('The host cannot tell whether the write took effect.'),
      }),
      reply: shapes.outcome,
    },
    async (request) => (await withTools(request)).after(request.input),
  ),
  route(
    'POST /v1/sessions/:id/observe',
    {
      summary: 'Screen outside content that reaches the model without a call',
      who: HOST,
      perSecond: REPORTS_A_SECOND,
      large: true,
      input: z.strictObject({ source: name, value: z.unknown(), id: onceId }),
      reply: shapes.outcome.pick({ text: true, value: true, findings: true }).extend({ withheld: z.boolean() }),
    },
    async (request) => (await sessionOf(request)).observe(request.input),
  ),
];
