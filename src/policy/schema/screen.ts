import { z } from 'zod';

export const screen = z.strictObject({});

export type ScreenSettings = z.infer<typeof screen>;
