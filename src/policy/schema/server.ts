import { z } from 'zod';

export const server = z.strictObject({});

export type ServerSettings = z.infer<typeof server>;
