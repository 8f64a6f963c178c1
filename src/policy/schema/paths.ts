import { z } from 'zod';

export const paths = z.strictObject({});

export type PathSettings = z.infer<typeof paths>;
