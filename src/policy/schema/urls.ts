import { z } from 'zod';

export const urls = z.strictObject({});

export type UrlSettings = z.infer<typeof urls>;
