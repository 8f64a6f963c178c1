import { z } from 'zod';

export const files = z.strictObject({});

export type FileSettings = z.infer<typeof files>;
