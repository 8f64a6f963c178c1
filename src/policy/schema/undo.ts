import { z } from 'zod';

const positive = z.number().positive();

export const undo = z
  .strictObject({
    enabled: z.boolean().describe('Default true. With false no snapshot is kept, so changes to files need approval.'),
    folder: z.string().min(1).describe('Where snapshots are kept. Default `snapshots` in the state folder.'),
    maxMegabytes: positive.describe('Size of the snapshot store. The oldest snapshots make room. Default 1024.'),
    maxDays: positive.describe('How long a call can be undone. Default 7.'),
    maxCallMegabytes: positive.describe("Size of one call's snapshot, at most 40% of the store. Default 256."),
    maxCallFiles: positive.int().describe("Files, links and folders in one call's snapshot. Default 20000."),
  })
  .partial();

export type UndoSettings = z.infer<typeof undo>;
