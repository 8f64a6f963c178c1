// The service itself: health, keys, metrics, channels and the policy.
import { Registry } from 'prom-client';
import { z } from 'zod';
import { GateError } from '../../../base/errors.js';
import { tenantsInput, tenantToRead } from '../identity/all-tenants.js';
import { OPERATOR_TENANT } from '../identity/caller.js';
import { name } from '../request/paging.js';
import { PRIVATE } from '../request/replies.js';
import { APPROVERS, PEOPLE, route } from '../request/route.js';
import * as shapes from './shapes.js';

const policyStatus = z.looseObject({
  hash: z.string(),
  waiting: z.object({ hash: z.string(), diff: z.string() }).optional(),
  problem: z.string().optional(),
});

export const operationRoutes = [
  route(
    'GET /healthz',
    { summary: 'See whether this node can serve', who: 'anyone', reply: z.object({ ok: z.literal(true) }) },
    async ({ gate, service }) => {
      if (service.stopping.aborted) throw new GateError('closed', 'the service is stopping');
      await gate.status.lastEventId(OPERATOR_TENANT).catch(() => {
        // Anyone may ask, so the cause stays out of the answer.
        throw new GateError('store_unavailable', 'the store does not answer');
      });
      return { ok: true };
    },
  ),
  route(
    'GET /.well-known/jwks.json',
    { summary: 'Get the keys that verify the tokens of HTTP actions', who: 'anyone', reply: shapes.anyObject },
    async ({ gate }) => (await import('../../../tools/actions/tokens.js')).actionKeys(gate.home),
  ),
  route(
    'GET /metrics',
    {
      summary: "Get the tenant's Prometheus metrics on this node",
      who: PEOPLE,
      input: z.object({ tenants: tenantsInput }),
      reply: 'text/plain',
    },
    async ({ service, caller, input }) =>
      new Response(await service.metrics.text(tenantToRead(caller, input.tenants)), {
        headers: { ...PRIVATE, 'content-type': Registry.PROMETHEUS_CONTENT_TYPE },
      }),
  ),
  route(
    'GET /v1/channels',
    { summary: 'See how each notification channel is doing', who: PEOPLE, reply: shapes.page() },
    async ({ gate, caller }) => ({ items: await gate.channels(caller.principal) }),
  ),
  route(
    'GET /v1/policy',
    { summary: 'See which policy is in force, and any that waits', who: PEOPLE, operator: true, reply: policyStatus },
    ({ service }) => service.policy.status(),
  ),
  route(
    'POST /v1/policy/accept',
    {
      summary: 'Put the waiting policy in force on every node',
      who: APPROVERS,
      operator: true,
      input: z.strictObject({ hash: name }),
      reply: policyStatus,
    },
    async ({ service: { policy }, caller, input }) => {
      await policy.accept(input.hash, caller.principal);
      return policy.status();
    },
  ),
];
