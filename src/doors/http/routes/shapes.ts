// The shapes of answers, for the API's description. Those that agents read are checked against the gate's own types.
import { z } from 'zod';
import { APPROVAL_STATUSES } from '../../../approvals/types.js';
import type { Decision } from '../../../decide/types.js';
import type { Clearance, ListedTool, Outcome } from '../../../gate/session-api.js';
import type { LimitStatus } from '../../../limits/types.js';
import { effect, risk } from '../../../policy/schema/common.js';
import type { Me, Problem } from '../contract.js';

const text = z.string();
const texts = z.array(text);
const time = z.number().describe('Milliseconds since the epoch.');
const gauge = z.object({ used: z.number(), limit: z.number() });

export const anyObject = z.record(z.string(), z.unknown());
export const approvalStatus = z.enum(APPROVAL_STATUSES);
export const reach = z.enum(['tool', 'value', 'host', 'folder', 'source']);
const findings = z.array(z.looseObject({ code: text }));
export const page = (item: z.ZodType = anyObject) =>
  z.object({ items: z.array(item), next: text.optional().describe('Pass it as `after`. Absent on the last page.') });

export const problem = z.object({
  title: text,
  status: z.number(),
  code: text,
  detail: text,
}) satisfies z.ZodType<Problem>;

export const me = z.object({
  subject: text,
  tenant: text,
  access: z.enum(['agent', 'approver', 'auditor', 'bridge']),
  roles: texts,
  operator: z.boolean(),
  expiresAt: time,
}) satisfies z.ZodType<Me>;

const layer = z.enum(['admit', 'compile', 'kind', 'risk', 'rule', 'origin', 'limit', 'approval', 'run']);
const reasons = z.array(z.looseObject({ layer, code: text, message: text }));

export const decision = z.object({
  verdict: z.enum(['allow', 'ask', 'deny']),
  effect,
  risk,
  reasons,
  approverRoles: texts,
  policyHash: text,
}) satisfies z.ZodType<Decision>;

export const outcome = z.object({
  status: z.enum(['ok', 'pending', 'denied', 'failed', 'uncertain']),
  callId: text,
  text: text.describe('What the model should read, for every status.'),
  value: z.unknown().optional().describe('The screened result.'),
  findings,
  warning: text.optional().describe('For the person: what undo cannot cover, or what a command planted.'),
  approvalId: text.optional(),
  retryAfter: z.number().optional().describe('Seconds until a call that a rate refused would pass.'),
  decision,
}) satisfies z.ZodType<Outcome>;

export const clearance = outcome.extend({
  args: anyObject.optional().describe('Run the tool only if this is present, and with exactly these arguments.'),
  idempotencyKey: text.optional(),
}) satisfies z.ZodType<Clearance>;

export const tool = z.object({ name: text, description: text, input: anyObject }) satisfies z.ZodType<ListedTool>;

export const limits = z.object({
  enforced: z.boolean(),
  turn: z.object({ calls: gauge, seconds: gauge, tokens: gauge }).optional(),
  run: z.object({ seconds: gauge, tokens: gauge }),
  rate: gauge,
}) satisfies z.ZodType<LimitStatus>;

export const session = z.looseObject({
  id: text,
  subject: text,
  agent: text.optional(),
  createdAt: time,
  lastAt: time,
});
export const entry = z.looseObject({ seq: z.number(), at: time, category: text, event: text, hash: text });

export const approval = z.looseObject({
  id: text,
  status: approvalStatus,
  session: text,
  callId: text,
  tool: text,
  args: anyObject,
  effect,
  risk,
  reasons,
  approverRoles: texts,
  offers: z.array(z.object({ reach, values: texts, warning: text.optional(), anyEdit: z.boolean().optional() })),
  createdAt: time,
  expiresAt: time,
});
