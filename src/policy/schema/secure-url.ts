import { z } from 'zod';
import { isLoopback } from '../../base/loopback.js';

/** An address that secrets are sent to, or keys are fetched from. */
export const secureUrl = z
  .url({ protocol: /^https?$/, abort: true })
  .refine((url) => /^https:/i.test(url) || isLoopback(new URL(url).hostname), 'must use https, except on loopback');
