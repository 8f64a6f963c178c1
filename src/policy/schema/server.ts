import { z } from 'zod';
import { name, names, oneOrMoreNames } from './common.js';
import { secureUrl } from './secure-url.js';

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
        jwks: secureUrl.describe('Where its public keys are.'),
      })
      .describe('The provider whose bearer tokens are accepted.'),
    oidc: z
      .strictObject({
        issuer: secureUrl,
        clientId: name,
        clientSecret: z.string().min(1).optional().describe('Leave it out for a public client.'),
        scopes: names.optional().describe('Asked for besides `openid`. Default: `profile` and `email`.'),
        members: z.record(name, names).optional().describe('Roles by subject, besides those in the ID token.'),
      })
      .describe("The OpenID Connect provider for the console's sign-in."),
    claims: z
      .strictObject({
        subject: oneOrMoreNames.describe(
          'Of a list, the first that a token has. Default `sub`; required where both `jwt` and `oidc` are set.',
        ),
        tenant: name.describe('Once set, every token must have it. Default: `tenant` if present.'),
        roles: name.describe('A list of roles, or one role. Default `roles`.'),
        splitRoles: z.boolean().describe('A string of roles is split at spaces. Default: only for `scope` and `scp`.'),
      })
      .partial()
      .describe("The names or dot paths of a provider's claims."),
    roles: z
      .strictObject({ agent: name, approver: name, auditor: name, bridge: name })
      .partial()
      .describe("The provider's names for the kinds of access. Default: these same words, but none for `bridge`."),
    acceptPolicy: z.boolean().describe('A changed policy waits until an approver accepts it. Default false.'),
  })
  .partial()
  .refine(({ jwt, oidc, claims }) => !jwt || !oidc || claims?.subject !== undefined, {
    path: ['oidc'],
    error:
      'with both `jwt` and `oidc`, set `claims.subject` to a claim that is the same in access tokens and ID tokens: ' +
      '`oid` for Entra, `[uid, sub]` for Okta, `sub` for Keycloak, Auth0 and Google',
  })
  .describe('The service that `gatelatch serve` runs.');

export type ServerSettings = z.infer<typeof server>;
