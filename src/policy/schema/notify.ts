import { z } from 'zod';

export const notify = z.strictObject({});

export type NotifySettings = z.infer<typeof notify>;
