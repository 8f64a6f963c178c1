import { z } from 'zod';

export const actions = z.strictObject({});

export type ActionSettings = z.infer<typeof actions>;
