import { z } from 'zod';
import { isLoopback } from '../../base/loopback.js';
import { name, names } from './common.js';

const providerUrl = z
  .url({ protocol: /^https?$/, abort: true })
  .refine((url) => /^https:/i.test(url) || isLoopback(new URL(url).hostname), 'must use https, except on loopback');

export const server = z
  .strictObject({
    url: z
      .url({ protocol: /^https?$/, abort: true })
      .refine((url) => new URL(url).href === `${new URL(url).origin}/`, 'must have no path, query or user name')
      .describe('Where people and agents reach the service, such as `https://gate.example.com`.'),
    hosts: names.describe('More names that the `Host` header may hold, besides `url`, `localhost` and addresses.'),
    jwt: z
      .strictObject({
        issuer: z.string().min(1).describe('The `iss` of its tokens.'),
        audience: z.union([name, names.min(1)]).describe('Their `aud` must hold one of these.'),
        jwks: providerUrl.describe('Where its public keys are.'),
      })
      .describe('The provider whose bearer tokens are accepted.'),
    oidc: z
      .strictObject({
        issuer: providerUrl,
        clientId: name,
        clientSecret: z.string().min(1).optional().describe('Leave it out for a public client.'),
        scopes: names.optional().describe('Asked for besides `openid`. Default: `profile` and `email`.'),
      })
      .describe("The OpenID Connect provider for the console's sign-in."),
    claims: z
      .strictObject({
        subject: name.describe('Default `sub`.'),
        tenant: name.describe('Once set, every token must have it. Default: `tenant` if present.'),
        roles: name.describe('A list, or words separated by spaces. Default `roles`.'),
      })
      .partial()
      .describe("The names or dot paths of a provider's claims."),
    roles: z
      .strictObject({ agent: name, approver: name, auditor: name })
      .partial()
      .describe("The provider's names for the three kinds of access. Default: these same words."),
    acceptPolicy: z.boolean().describe('A changed policy waits until an approver accepts it. Default false.'),
  })
  .partial()
  .describe('The service that `gatelatch serve` runs.');

export type ServerSettings = z.infer<typeof server>;
