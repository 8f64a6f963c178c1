import { z } from 'zod';
import { count } from './common.js';

export const screen = z
  .strictObject({
    maxBytes: count.describe('The most of one result that is kept, in UTF-8 bytes. Default 33554432 (32 MiB).'),
    maxItems: count.describe('The most items kept of one list, or fields of one object. Default 1000000.'),
    maxDepth: count.max(500).describe('The deepest nesting that is kept, at most 500. Default 100.'),
    personalData: z
      .enum(['keep', 'redact'])
      .describe('Card, IBAN, Chinese ID and phone numbers in results. The log never keeps them. Default `keep`.'),
  })
  .partial()
  .describe('Caps and redaction for results. A cap of 0 means the default.');

export type ScreenSettings = z.infer<typeof screen>;
