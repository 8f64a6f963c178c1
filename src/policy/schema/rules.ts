import { z } from 'zod';
import { approvals } from './approvals.js';
import { expression, name, names, oneOrMoreNames, quorum, risk } from './common.js';

export const rule = z.strictObject({
  name: name.describe('Shown in each decision that it affects.'),
  tools: names.optional().describe('`*` is a wildcard. Default: every tool.'),
  when: expression
    .optional()
    .describe('CEL over `args`, `facts`, `principal`, `agent` and `context`. Default: always.'),
  risk: risk.optional().describe('The minimum risk of a matching call.'),
  approver: oneOrMoreNames.optional().describe('Roles that the approvers also need. A matching call always asks.'),
  quorum: quorum.optional().describe('How many different people must approve. A matching call always asks.'),
  approvals: approvals.optional().describe('The same keys as `approvals`, for a matching call.'),
  message: z.string().optional().describe('Told to the model and the approver.'),
});

export const total = rule.extend({
  sum: expression
    .optional()
    .describe('CEL for the amount, or `tokens` for reported usage. Default: each call counts 1.'),
  per: expression.optional().describe('CEL for the key, such as `args.order` or `agent`. Default: the whole tenant.'),
  within: z
    .union([
      z.string().regex(/^[1-9]\d{0,5}[smhd]$/, 'expected a time such as `90s`, `30m`, `24h` or `7d`'),
      z.number().positive().max(1e10),
    ])
    .describe('The window, such as `24h` or `30d`, or in seconds.'),
  over: z.number().nonnegative().describe('The largest sum to which the rule does not apply.'),
});
