// The audit log and the overview.
import { z } from 'zod';
import { type AuditEntry, CATEGORIES, type Search, type Verification } from '../../../audit/types.js';
import { GateError } from '../../../base/errors.js';
import type { Page } from '../contract.js';
import { tenantsInput, tenantToRead } from '../identity/all-tenants.js';
import { name, numberAfter, pageFrom, paging, wholeNumber } from '../request/paging.js';
import { requestAbort, streamed } from '../request/replies.js';
import { PEOPLE, type RouteRequest, route } from '../request/route.js';
import * as shapes from './shapes.js';

const EXPORT_TYPES = { jsonl: 'application/jsonl', csv: 'text/csv' };

const filters = z
  .strictObject({
    session: name,
    tool: name,
    category: z.enum(CATEGORIES),
    event: name,
    subject: name,
    person: name.describe('The `subject`, or who approved, rejected, corrected, settled or extended.'),
    since: wholeNumber.describe('Milliseconds since the epoch.'),
    until: wholeNumber,
  })
  .partial();

async function search(
  { gate, caller }: RouteRequest<unknown>,
  query: Search & z.infer<typeof paging>,
): Promise<Page<AuditEntry>> {
  const { tenant } = caller.principal;
  const { items, next } = await pageFrom(
    query,
    (step) => gate.audit.query({ ...query, limit: step.limit, before: numberAfter(step), tenant }),
    ({ seq }) => String(seq),
  );
  return { items: await gate.history.markUndoable(tenant, items), next };
}

function verify(request: RouteRequest<unknown>): Promise<Verification> {
  const { signal } = requestAbort(request);
  const onProgress = (): void => signal.throwIfAborted();
  return request.gate.audit.verify({ tenant: request.caller.principal.tenant, onProgress });
}

const feed = {
  who: PEOPLE,
  input: filters.extend({
    after: z.string().optional().describe('The `cursor` of the page before, or `now`. Default: the start of the log.'),
    limit: paging.shape.limit,
    tenants: tenantsInput,
  }),
  reply: z.object({ items: z.array(shapes.entry), cursor: z.string(), more: z.boolean() }),
};

async function readFeed({ gate, caller, input: { tenants, ...query } }: RouteRequest<z.infer<typeof feed.input>>) {
  const { entries, ...page } = await gate.audit.feed({ ...query, tenant: tenantToRead(caller, tenants) });
  return { items: entries, ...page };
}

export const auditRoutes = [
  route('GET /v1/audit/feed', { ...feed, summary: 'Read the log forwards, missing nothing' }, readFeed),
  route(
    'POST /v1/audit/feed',
    { ...feed, summary: 'The same, for a cursor too long for a URL', large: true },
    readFeed,
  ),
  route(
    'GET /v1/audit',
    {
      summary: 'Search the log, newest first',
      who: PEOPLE,
      input: filters.extend(paging.shape),
      reply: shapes.page(shapes.entry),
    },
    (request) => search(request, request.input),
  ),
  route(
    'GET /v1/audit/count',
    {
      summary: 'Count what a search finds, up to 10,000',
      who: PEOPLE,
      input: filters,
      reply: z.object({ entries: z.number(), more: z.boolean() }),
    },
    ({ gate, caller, input }) => gate.audit.count({ ...input, tenant: caller.principal.tenant }),
  ),
  route(
    'GET /v1/sessions/:id/timeline',
    {
      summary: "List a session's log entries, newest first, and mark the calls that can be undone",
      who: PEOPLE,
      input: paging,
      reply: shapes.page(shapes.entry),
    },
    (request) => search(request, { ...request.input, session: request.id }),
  ),
  route(
    'GET /v1/audit/verify',
    {
      summary: "Check the tenant's log against its hashes and checkpoints",
      who: PEOPLE,
      longRunning: true,
      reply: z.looseObject({ ok: z.boolean(), entries: z.number(), brokenAt: z.number().optional() }),
    },
    verify,
  ),
  route(
    'GET /v1/audit/export',
    {
      summary: 'Download the log. If it does not verify, the answer is `audit_broken`',
      who: PEOPLE,
      longRunning: true,
      input: filters.extend({ format: z.enum(['jsonl', 'csv']).default('jsonl') }),
      reply: EXPORT_TYPES.jsonl,
    },
    async (request) => {
      const { gate, http, caller, input } = request;
      const { tenant, subject } = caller.principal;
      // Checked first, because a download that has begun can only break off, and cannot say why.
      const { ok, problem } = await verify(request);
      const event = ok ? 'audit.exported' : 'audit.export_refused';
      await gate.log(tenant, { category: 'data', event, subject, filters: input, problem });
      if (!ok) throw new GateError('audit_broken', `nothing was exported, because ${problem}`);
      const headers = {
        'content-type': `${EXPORT_TYPES[input.format]}; charset=utf-8`,
        'content-disposition': `attachment; filename="gatelatch-audit.${input.format}"`,
      };
      return streamed(http, headers, gate.audit.export({ ...input, tenant }));
    },
  ),
  route(
    'GET /v1/overview',
    {
      summary: 'Get calls over time, refusals by layer, approvals, limits hit in shadow mode and check latency',
      who: PEOPLE,
      input: z.strictObject({ range: z.enum(['hour', 'day', 'week']).default('day') }),
      reply: shapes.anyObject,
    },
    ({ gate, caller, input }) => gate.status.overview(caller.principal.tenant, input.range),
  ),
];
