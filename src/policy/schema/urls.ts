import { z } from 'zod';

const HOST = /^(\*|(\*\.)?[^\s*/:@?#[\]\\]+|\[[\da-f:.]+\])(:\d{1,5})?$/i;

const hosts = z.array(
  z
    .string()
    .refine(
      (entry) => HOST.test(entry) && URL.canParse(`http://${entry.replace('*', 'any')}`),
      'expected a host such as `example.com`, `*.example.com` or `[::1]:8080`, with no scheme or path',
    ),
);

export const urls = z
  .strictObject({
    allowHosts: hosts.describe(
      'Once set, only these hosts are allowed: `example.com`, `*.example.com`, each with an optional port. Default: any public host.',
    ),
    denyHosts: hosts.describe('Hosts that are always denied, whatever else allows them. Default: none.'),
    privateHosts: hosts.describe('Hosts that may lie on a private network, such as `wiki.internal`. Default: none.'),
    allowRanges: z
      .array(z.union([z.cidrv4(), z.cidrv6(), z.ipv4(), z.ipv6()]))
      .describe('Non-public addresses that are allowed, such as `10.1.0.0/16`. Default: none.'),
    privateNetwork: z
      .enum(['ask', 'deny'])
      .describe('Any other host on a private network. `http_get` connects to none of them. Default `deny`.'),
    allowLoopback: z.boolean().describe('Whether this machine may be reached, in any spelling. Default false.'),
  })
  .partial();

export type UrlSettings = z.infer<typeof urls>;
