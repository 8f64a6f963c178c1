// The record, and the figures drawn from it.
import { z } from 'zod';
import { type AuditEntry, type AuditQuery, CATEGORIES } from '../../../audit/types.js';
import type { Page } from '../contract.js';
import { name, numberAfter, pageFrom, paging, wholeNumber } from '../request/paging.js';
import { streamed, whileWanted } from '../request/replies.js';
import { type Asked, PEOPLE, route } from '../request/route.js';
import * as shapes from './shapes.js';

const EXPORT_TYPES = { jsonl: 'application/jsonl', csv: 'text/csv' };

const filters = z
  .strictObject({
    session: name,
    tool: name,
    category: z.enum(CATEGORIES),
    event: name,
    subject: name,
    since: wholeNumber.describe('Milliseconds since the epoch.'),
    until: wholeNumber,
  })
  .partial();

function search(
  { gate, caller }: Asked<unknown>,
  query: AuditQuery & z.infer<typeof paging>,
): Promise<Page<AuditEntry>> {
  const { tenant } = caller.principal;
  return pageFrom(
    query,
    (step) => gate.audit.query({ ...query, limit: step.limit, before: numberAfter(step), tenant }),
    ({ seq }) => String(seq),
  );
}

export const auditRoutes = [
  route(
    'GET /v1/audit',
    {
      summary: 'Search the log, newest first',
      who: PEOPLE,
      input: filters.extend(paging.shape),
      reply: shapes.page(shapes.entry),
    },
    (asked) => search(asked, asked.input),
  ),
  route(
    'GET /v1/sessions/:id/timeline',
    {
      summary: "List a session's log entries, newest first, and mark the calls that can be undone",
      who: PEOPLE,
      input: paging,
      reply: shapes.page(shapes.entry),
    },
    async (asked) => {
      const { items, next } = await search(asked, { ...asked.input, session: asked.id });
      return { items: await asked.gate.history.markUndoable(asked.caller.principal.tenant, items), next };
    },
  ),
  route(
    'GET /v1/audit/verify',
    {
      summary: "Check the tenant's log against its hashes and checkpoints",
      who: PEOPLE,
      lasting: true,
      reply: z.looseObject({ ok: z.boolean(), entries: z.number(), brokenAt: z.number().optional() }),
    },
    (asked) => {
      const { signal } = whileWanted(asked);
      const onProgress = (): void => signal.throwIfAborted();
      return asked.gate.audit.verify({ tenant: asked.caller.principal.tenant, onProgress });
    },
  ),
  route(
    'GET /v1/audit/export',
    {
      summary: 'Download the log. If it does not verify, the download breaks off',
      who: PEOPLE,
      lasting: true,
      input: filters.extend({ format: z.enum(['jsonl', 'csv']).default('jsonl') }),
      reply: EXPORT_TYPES.jsonl,
    },
    async ({ gate, http, caller: { principal }, input }) => {
      const { tenant, subject } = principal;
      await gate.log(tenant, { category: 'data', event: 'audit.exported', subject, filters: input });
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
      summary: 'Get calls over time, refusals by layer, approvals, shadow stops and check latency',
      who: PEOPLE,
      input: z.strictObject({ range: z.enum(['hour', 'day', 'week']).default('day') }),
      reply: shapes.anyObject,
    },
    ({ gate, caller, input }) => gate.status.overview(caller.principal.tenant, input.range),
  ),
];
