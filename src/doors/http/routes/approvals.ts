// What waits for a person: requests, uncertain calls and changed tools.
import { z } from 'zod';
import { answererOf } from '../identity/bridge.js';
import { OPERATOR_TENANT } from '../identity/caller.js';
import { pageOf, paging, sessionPaging, sliceOf } from '../request/paging.js';
import { ANSWERERS, APPROVERS, PEOPLE, route } from '../request/route.js';
import * as shapes from './shapes.js';

export const remark = z.string().max(4000).optional();
const person = z
  .strictObject({ subject: z.string(), roles: z.array(z.string()).max(1000) })
  .optional()
  .describe("With a bridge's token: who answered, under the name that they sign in with.");

export const approvalRoutes = [
  route(
    'GET /v1/summary',
    { summary: 'Count what waits for a person', who: PEOPLE, reply: shapes.anyObject },
    async ({ gate, service, caller }) => {
      const { tenant } = caller.principal;
      const counts = await gate.status.counts(tenant);
      const policy = tenant === OPERATOR_TENANT ? await service.policy.status() : undefined;
      const observing = gate.policy.document.mode === 'observe';
      return { ...counts, policyWaiting: policy?.waiting !== undefined, observing };
    },
  ),
  route(
    'GET /v1/approvals',
    {
      summary: 'List requests: with `status=pending` oldest first, otherwise newest first',
      who: PEOPLE,
      input: sessionPaging.extend({ status: shapes.approvalStatus.optional() }),
      reply: shapes.page(shapes.approval).extend({ total: z.number() }),
    },
    async (request) => {
      const { list, count } = request.gate.approvals;
      const page = await pageOf(request, list);
      return { ...page, total: await count({ ...request.input, tenant: request.caller.principal.tenant }) };
    },
  ),
  route(
    'GET /v1/approvals/:id',
    {
      summary: 'Get one request, and in `call` what became of its call',
      who: [...PEOPLE, 'bridge'],
      reply: shapes.approval,
    },
    async ({ gate, caller, id }) => {
      const approval = await gate.approvals.get(id, caller.principal);
      return { ...approval, call: await gate.status.callProgress(approval) };
    },
  ),
  route(
    'POST /v1/approvals/:id/approve',
    {
      summary: "Approve a request, in the name of the token's subject",
      who: ANSWERERS,
      input: z.strictObject({
        person,
        comment: remark,
        args: shapes.anyObject
          .optional()
          .describe('Corrected arguments, all of them. The reply is then a new request.'),
        remember: z.union([z.boolean(), shapes.reach]).optional().describe('Keeps the answer for this session.'),
        always: shapes.reach.optional().describe("A standing grant over one of the request's `offers`."),
        until: z.number().nonnegative().optional().describe('When the standing grant ends.'),
      }),
      reply: shapes.approval,
    },
    async ({ gate, caller, id, input: { person, ...answer } }) =>
      gate.approvals.approve(id, { ...answer, ...(await answererOf(gate, caller, person)) }),
  ),
  route(
    'POST /v1/approvals/:id/reject',
    {
      summary: 'Reject a request',
      who: ANSWERERS,
      input: z.strictObject({
        person,
        reason: remark.describe('The model reads it.'),
        remember: z.boolean().optional().describe('Refuses this tool for the rest of the session.'),
      }),
      reply: shapes.approval,
    },
    async ({ gate, caller, id, input: { person, ...answer } }) =>
      gate.approvals.reject(id, { ...answer, ...(await answererOf(gate, caller, person)) }),
  ),
  route(
    'GET /v1/grants',
    { summary: 'List remembered answers and standing grants', who: PEOPLE, input: sessionPaging, reply: shapes.page() },
    async ({ gate, caller, input }) =>
      sliceOf(await gate.grants.list({ tenant: caller.principal.tenant, session: input.session }), input),
  ),
  route('DELETE /v1/grants/:id', { summary: 'Revoke a grant', who: APPROVERS }, ({ gate, caller, id }) =>
    gate.grants.revoke(id, { by: caller.principal }),
  ),
  route(
    'GET /v1/uncertain',
    { summary: 'List writes whose result is not known', who: PEOPLE, input: sessionPaging, reply: shapes.page() },
    (request) => pageOf(request, request.gate.uncertain.list),
  ),
  route(
    'POST /v1/uncertain/:id/settle',
    {
      summary: 'Say whether an uncertain call took effect',
      who: APPROVERS,
      input: z.strictObject({ as: z.enum(['done', 'not_done']), comment: remark }),
    },
    ({ gate, caller, id, input }) => gate.uncertain.settle(id, { ...input, by: caller.principal }),
  ),
  route(
    'POST /v1/uncertain/:id/look-up',
    {
      summary: "Ask the tool's status look-up, and settle the call if it knows",
      who: APPROVERS,
      reply: z.object({ result: z.enum(['done', 'not_done', 'unknown']) }),
    },
    async ({ gate, caller, id }) => ({ result: await gate.uncertain.lookUp(id, caller.principal) }),
  ),
  route(
    'GET /v1/pins',
    { summary: 'List MCP tools that are hidden as new or changed', who: PEOPLE, input: paging, reply: shapes.page() },
    (request) => pageOf(request, (query) => request.gate.pins.list(query)),
  ),
  route(
    'POST /v1/pins/:id/accept',
    { summary: "Accept a tool's new definition", who: APPROVERS },
    async ({ gate, caller, id }) => void (await gate.pins.accept(id, { by: caller.principal })),
  ),
  route(
    'POST /v1/pins/:id/decline',
    { summary: "Decline a tool's new definition, which stays hidden", who: APPROVERS },
    async ({ gate, caller, id }) => void (await gate.pins.decline(id, { by: caller.principal })),
  ),
];
