import { z } from 'zod';
import { name, seconds } from './common.js';

export const approvals = z
  .strictObject({
    timeout: seconds.describe('Seconds until a request, or an unused approval, expires. Default 300.'),
    remindAfter: seconds.describe('Seconds until a request that still waits is announced once more. Default: never.'),
    escalate: z
      .strictObject({
        after: seconds.positive().describe('Seconds until a request that still waits is escalated.'),
        role: name.optional().describe('A role that may then answer in place of the `approver` roles.'),
      })
      .describe('Default: never.'),
  })
  .partial();

export type ApprovalSettings = z.infer<typeof approvals>;
