import { z } from 'zod';
import { names } from './common.js';

export const sql = z
  .strictObject({
    tables: names.describe(
      'Once set, a statement may name only these tables: `orders`, `shop.orders`, `report_*`. Default: any table.',
    ),
    readFunctions: names.describe(
      'Your own functions that only read, besides the built-in ones. `*` is a wildcard. Default: none.',
    ),
    drop: z.enum(['ask', 'deny']).describe('Dropping or truncating a table, schema or database. Default `deny`.'),
  })
  .partial();

export type SqlSettings = z.infer<typeof sql>;
