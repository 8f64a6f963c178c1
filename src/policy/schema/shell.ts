import { z } from 'zod';

export const shell = z.strictObject({});

export type ShellSettings = z.infer<typeof shell>;
