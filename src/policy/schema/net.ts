import { z } from 'zod';
import { count } from './common.js';

export const net = z
  .strictObject({
    maxBytes: count
      .max(100_000_000)
      .describe('Bytes of a page that `http_get` reads, after decompression; the rest is cut. Default 2,000,000.'),
    proxyResolves: z
      .boolean()
      .describe(
        'Behind a proxy, `http_get` gives it the name, not a vetted address. The proxy must refuse internal addresses. Default false.',
      ),
  })
  .partial();
