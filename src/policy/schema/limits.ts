import { z } from 'zod';
import { count, names } from './common.js';

const amount = z.number().nonnegative();

const rate = z
  .strictObject({
    perTool: count.describe('Calls of one tool in a minute. Default 20.'),
    total: count.describe('Calls of all tools in a minute. Default 100.'),
  })
  .partial();

export const limits = z
  .strictObject({
    turn: z
      .strictObject({
        calls: count.describe('Default 20.'),
        seconds: amount.describe('Default 120. Waiting for a person does not count.'),
        tokens: count.describe('Default 200,000.'),
      })
      .partial()
      .describe('The budget of one turn.'),
    run: z
      .strictObject({ seconds: amount.describe('Default 3,600.'), tokens: count.describe('Default 2,000,000.') })
      .partial()
      .describe("The budget of a session's turns added up."),
    rate: rate.describe('For each session.'),
    tokenRate: rate.describe('For each bearer token, over all its sessions. Default: the same as `rate`.'),
    refusals: count.describe('Stops the session once denied calls outnumber those that ran by this many. Default 100.'),
    loop: count.describe(
      'Failures of one call, with no successful write between them, before it is denied. Default 3.',
    ),
    rollout: z
      .strictObject({
        mode: z
          .enum(['shadow', 'canary', 'ramp', 'full'])
          .describe('Where budgets and rates are enforced. Default `full`.'),
        tenants: names.describe('The tenants that `canary` enforces, and that `ramp` always includes.'),
        percent: z.number().min(0).max(100).describe('The share of tenants that `ramp` enforces.'),
      })
      .partial()
      .refine(({ mode, tenants }) => mode !== 'canary' || tenants, '`canary` with no `tenants` would enforce nothing')
      .refine(({ mode, percent }) => mode !== 'ramp' || percent !== undefined, '`ramp` needs a `percent`'),
  })
  .partial();

export type LimitSettings = z.infer<typeof limits>;
