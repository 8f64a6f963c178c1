import { z } from 'zod';
import { count, seconds } from './common.js';

/** What tells one tenant's data from another's. */
export const dbBinding = z
  .strictObject({
    database: z
      .string()
      .min(1)
      .describe('An existing SQLite file, or a `postgres://` URL. Default: none, and the `db` tools refuse.'),
    role: z.string().min(1).describe("PostgreSQL: each statement runs as this role. Default: the URL's."),
    settings: z
      .record(z.string().min(1), z.string())
      .describe('PostgreSQL: set for each statement, as for row-level security to read.'),
  })
  .partial();

export const db = dbBinding
  .extend({
    maxRows: count.describe('Rows that one statement returns; the rest are cut. Default 1,000.'),
    maxBytes: count.max(100_000_000).describe('Bytes of rows that one statement returns. Default 1,000,000.'),
    timeout: seconds.describe('Seconds that one statement may run. Default 30.'),
  })
  .partial();

export type DbBinding = z.infer<typeof dbBinding>;
