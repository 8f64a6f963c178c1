import { z } from 'zod';
import { seconds } from './common.js';

export const audit = z.strictObject({
  interval: seconds.optional().describe('Seconds between signed checkpoints of the log. Default, also for 0: 60.'),
  checkpoints: z
    .string()
    .min(1)
    .optional()
    .describe('The folder that holds the checkpoints. Default: `checkpoints` in the state folder.'),
  webhook: z
    .strictObject({
      url: z.url({ protocol: /^https?$/ }).describe('Where each new checkpoint is posted, as JSON. Required.'),
      headers: z
        .record(z.string(), z.string())
        .optional()
        .describe('Sent with each post, such as `Authorization`. Default: none.'),
    })
    .optional()
    .describe('Keeps a copy of each checkpoint on another host. Default: none.'),
});

export type AuditSettings = z.infer<typeof audit>;
