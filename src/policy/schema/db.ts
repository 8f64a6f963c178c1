import { z } from 'zod';

export const db = z.strictObject({});

export type DbSettings = z.infer<typeof db>;
