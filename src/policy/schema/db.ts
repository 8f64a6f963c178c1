import { z } from 'zod';
import { count, seconds } from './common.js';

export const db = z
  .strictObject({
    database: z
      .string()
      .min(1)
      .describe('An existing SQLite file, or a `postgres://` URL. Default: none, and the `db` tools refuse.'),
    maxRows: count.describe('Rows that one statement returns; the rest are cut. Default 1,000.'),
    maxBytes: count.max(100_000_000).describe('Bytes of rows that one statement returns. Default 1,000,000.'),
    timeout: seconds.describe('Seconds that one statement may run. Default 30.'),
  })
  .partial();
