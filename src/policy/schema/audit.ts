import { z } from 'zod';

export const audit = z.strictObject({});

export type AuditSettings = z.infer<typeof audit>;
