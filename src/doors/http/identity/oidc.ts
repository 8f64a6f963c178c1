import * as oauth from 'oauth4webapi';
import { GateError, messageOf } from '../../../base/errors.js';
import { distinct } from '../../../base/lists.js';
import { outboundFetch } from '../../../base/outbound.js';
import type { ServerSettings } from '../../../policy/schema/server.js';
import { BadCredential } from './caller.js';

type Provider = NonNullable<ServerSettings['oidc']>;

/** What ties the provider's answer to the browser that asked. It lives in a cookie, so any node can finish it. */
export interface Attempt {
  readonly state: string;
  readonly nonce: string;
  readonly verifier: string;
}

const TIMEOUT_MS = 10_000;
const discovered = new WeakMap<Provider, Promise<oauth.AuthorizationServer>>();

/** The policy allows plain http only for a provider on loopback. */
const requestOptions = ({ issuer }: Provider) => ({
  signal: AbortSignal.timeout(TIMEOUT_MS),
  [oauth.customFetch]: outboundFetch as (url: string, options: object) => Promise<Response>,
  [oauth.allowInsecureRequests]: new URL(issuer).protocol === 'http:',
});

function discover(provider: Provider): Promise<oauth.AuthorizationServer> {
  const issuer = new URL(provider.issuer);
  const metadata =
    discovered.get(provider) ??
    oauth
      .discoveryRequest(issuer, requestOptions(provider))
      .then((response) => oauth.processDiscoveryResponse(issuer, response))
      .catch((error: unknown) => {
        discovered.delete(provider);
        throw new GateError('provider_unavailable', `the provider cannot be discovered: ${messageOf(error)}`);
      });
  discovered.set(provider, metadata);
  return metadata;
}

/** Begins the authorization code flow, with PKCE. */
export async function begin(provider: Provider, redirectUri: string): Promise<{ url: string; attempt: Attempt }> {
  const { authorization_endpoint: endpoint } = await discover(provider);
  if (!endpoint) throw new GateError('provider_unavailable', 'the provider names no `authorization_endpoint`');
  const attempt = {
    state: oauth.generateRandomState(),
    nonce: oauth.generateRandomNonce(),
    verifier: oauth.generateRandomCodeVerifier(),
  };
  const url = new URL(endpoint);
  const parameters = {
    response_type: 'code',
    client_id: provider.clientId,
    redirect_uri: redirectUri,
    scope: distinct(['openid', ...(provider.scopes ?? ['profile', 'email'])]).join(' '),
    state: attempt.state,
    nonce: attempt.nonce,
    code_challenge: await oauth.calculatePKCECodeChallenge(attempt.verifier),
    code_challenge_method: 'S256',
  };
  for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, value);
  return { url: url.href, attempt };
}

function clientAuthentication({ clientSecret }: Provider, metadata: oauth.AuthorizationServer): oauth.ClientAuth {
  if (clientSecret === undefined) return oauth.None();
  const takesPost = metadata.token_endpoint_auth_methods_supported?.includes('client_secret_post');
  return takesPost ? oauth.ClientSecretPost(clientSecret) : oauth.ClientSecretBasic(clientSecret);
}

/** Trades the provider's answer for the verified claims of its ID token. */
export async function complete(
  provider: Provider,
  redirectUri: string,
  answer: URLSearchParams,
  { state, nonce, verifier }: Attempt,
): Promise<Readonly<Record<string, unknown>>> {
  const metadata = await discover(provider);
  const client = { client_id: provider.clientId };
  try {
    const response = await oauth.authorizationCodeGrantRequest(
      metadata,
      client,
      clientAuthentication(provider, metadata),
      oauth.validateAuthResponse(metadata, client, answer, state),
      redirectUri,
      verifier,
      requestOptions(provider),
    );
    const expected = { expectedNonce: nonce, requireIdToken: true };
    const tokens = await oauth.processAuthorizationCodeResponse(metadata, client, response, expected);
    // The library keeps the keys by this object, so a copy makes it fetch them: the provider may just have changed them.
    await oauth.validateApplicationLevelSignature({ ...metadata }, response, requestOptions(provider));
    return oauth.getValidatedIdTokenClaims(tokens) ?? {};
  } catch (error) {
    const said = error instanceof oauth.ResponseBodyError ? ` (${error.error.slice(0, 100)})` : '';
    throw new BadCredential(`the provider's answer is refused: ${messageOf(error)}${said}`);
  }
}
