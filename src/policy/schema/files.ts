import { z } from 'zod';

export const files = z
  .strictObject({
    maxBytes: z.int().positive().describe('The largest file that is read or written. Default 8388608 (8 MiB).'),
    maxEntries: z.int().positive().describe('The most entries that `file_list` gives. Default 5000.'),
  })
  .partial();
