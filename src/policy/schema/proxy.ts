import { z } from 'zod';
import { count, name, names } from './common.js';

const upstream = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, abort: true })
    .refine((url) => !/[?#@]/.test(url), 'must have no query or user name')
    .describe("The base URL that the provider's SDK takes, such as `https://api.openai.com/v1`."),
  apiKey: z.string().min(1).optional().describe("Sent in place of the agent's token. Default: none."),
  headers: z.record(name, z.string()).optional().describe('More headers for each request. Default: none.'),
});

export const proxy = z
  .strictObject({
    upstreams: z
      .record(z.string().regex(/^[a-z][\w-]*$/i, 'expected letters, digits, `_` and `-`'), upstream)
      .describe('Model APIs by name. Each is served at `/proxy/NAME`.'),
    unguarded: names.describe("Tools whose calls are not checked, such as a provider's own. They taint the session."),
    retries: count.max(10).describe('How often the model is asked again when all its calls were denied. Default 3.'),
    vouch: z.boolean().describe('With `false`, user messages are treated as untrusted. Default true.'),
  })
  .partial()
  .describe('The proxy for model APIs.');

export type UpstreamSettings = z.infer<typeof upstream>;
