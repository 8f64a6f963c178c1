import { z } from 'zod';

export const httpAction = z.strictObject({});

export type HttpAction = z.infer<typeof httpAction>;
