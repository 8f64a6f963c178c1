import { z } from 'zod';
import { seconds } from './common.js';

const receiver = (what: string) =>
  z.strictObject({
    url: z.url({ protocol: /^https?$/ }).describe(what),
    headers: z
      .record(z.string(), z.string())
      .optional()
      .describe('Sent with each post, such as `Authorization`. Default: none.'),
  });

export const audit = z.strictObject({
  interval: seconds.optional().describe('Seconds between signed checkpoints of the log. Default, also for 0: 60.'),
  checkpoints: z
    .string()
    .min(1)
    .optional()
    .describe('The folder that holds the checkpoints. Default: `checkpoints` in the state folder.'),
  webhook: receiver('Where each new checkpoint is posted, as JSON.')
    .optional()
    .describe('Keeps a copy of each checkpoint on another host. Default: none.'),
  otlp: receiver("The collector's whole address for logs, such as `http://localhost:4318/v1/logs`.")
    .optional()
    .describe('Pushes every entry to an OpenTelemetry collector, at least once. Default: none.'),
  retainDays: z.number().min(1).optional().describe('Drops entries older than this. Default: none is dropped.'),
  exportTo: z
    .string()
    .min(1)
    .optional()
    .describe('A folder that gets entries as signed JSONL before they are dropped. Default: none.'),
});

export type AuditSettings = z.infer<typeof audit>;
