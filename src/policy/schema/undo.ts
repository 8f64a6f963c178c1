import { z } from 'zod';

export const undo = z.strictObject({});

export type UndoSettings = z.infer<typeof undo>;
