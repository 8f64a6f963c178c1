import { z } from 'zod';

export const servers = z.strictObject({});

export type UpstreamSettings = z.infer<typeof servers>;
