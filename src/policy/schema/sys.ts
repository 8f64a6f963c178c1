import { z } from 'zod';

export const sys = z.strictObject({});

export type SysSettings = z.infer<typeof sys>;
