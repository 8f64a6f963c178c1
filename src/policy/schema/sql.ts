import { z } from 'zod';

export const sql = z.strictObject({});

export type SqlSettings = z.infer<typeof sql>;
