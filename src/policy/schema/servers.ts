import { z } from 'zod';
import { name, seconds } from './common.js';

const variables = z.record(z.string(), z.string());

const oauth = z
  .strictObject({
    clientId: z.string().describe('Default: the gateway registers itself when you sign in.'),
    clientSecret: z.string().describe('Default: none.'),
    issuer: z.url().describe('The only authorisation server that is sent the secret. Default: the first one met.'),
    scope: z.string().describe('Default: what the server asks for.'),
    port: z.number().int().min(1).max(65_535).describe('The loopback port of the sign-in reply. Default: a free one.'),
    grant: z
      .enum(['authorization_code', 'client_credentials'])
      .describe('`client_credentials` needs no sign-in. Default `authorization_code`.'),
  })
  .partial()
  .refine((given) => given.grant !== 'client_credentials' || (given.clientId && given.clientSecret && given.issuer), {
    message: '`client_credentials` needs a `clientId`, a `clientSecret` and an `issuer`',
  });

const upstream = z
  .strictObject({
    command: z.string().min(1).describe('The program to start. Give this or `url`.'),
    args: z.array(z.string()).describe('Default: none.'),
    env: variables.describe(
      'Variables besides `HOME`, `LOGNAME`, `PATH`, `SHELL`, `TERM`, `USER` and the proxy variables, which it always gets.',
    ),
    cwd: z.string().describe("Default: the policy's folder."),
    url: z.url({ protocol: /^https?$/ }).describe('The address of a remote server. Give this or `command`.'),
    headers: variables.describe('Sent with every request to `url`. Default: none.'),
    oauth: oauth.describe('For a `url` that asks for OAuth. Default: discovered by `gatelatch sign-in`.'),
    type: z
      .enum(['stdio', 'http', 'streamable-http', 'sse'])
      .describe('Default `stdio` for a `command`, and `http` for a `url`.'),
    protocol: z
      .enum(['auto', 'legacy', 'modern'])
      .describe(
        "`legacy` is up to 2025-11-25, and `modern` 2026-07-28. Default `auto`: the client's if the server speaks it, else the other.",
      ),
    sampling: z.boolean().describe("Lets this server use the client's model. Default: `mcp.sampling`."),
    shared: z
      .boolean()
      .describe("Over HTTP, one instance serves all of a tenant's clients. For a stateless server. Default false."),
    lazy: z
      .boolean()
      .describe("Over HTTP, a client's own instance starts at its first call, not as it connects. Default true."),
    idle: seconds.describe('Over HTTP, seconds without use until an instance is stopped; 0 is never. Default 900.'),
    disabled: z.boolean().describe('Leaves the server out. Default false.'),
  })
  .partial()
  .refine((given) => (given.command === undefined) !== (given.url === undefined), {
    message: 'a server needs either `command` or `url`',
  })
  .refine((given) => !given.type || (given.type === 'stdio') === (given.url === undefined), {
    message: '`type: stdio` goes with `command`, and the other types with `url`',
  });

export const servers = z.record(name, upstream).describe('MCP servers. Each is a tool group of the same name.');

export type UpstreamSettings = z.infer<typeof upstream>;
