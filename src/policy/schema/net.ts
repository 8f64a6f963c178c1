import { z } from 'zod';

export const net = z.strictObject({});

export type NetSettings = z.infer<typeof net>;
