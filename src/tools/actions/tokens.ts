import { createPublicKey, type KeyObject, randomUUID } from 'node:crypto';
import { calculateJwkThumbprint, exportJWK, type JSONWebKeySet, type JWK, SignJWT } from 'jose';
import { publicKeys, signingKey } from '../../base/keys.js';
import type { Principal } from '../../base/types.js';
import type { ToolEnvironment } from '../environment.js';

/** What a token is wanted for. All of it comes from the policy and the session. */
export interface TokenRequest {
  readonly tool: string;
  readonly audience: string;
  /** Separated by spaces. */
  readonly scope: string;
  readonly principal: Principal & { readonly tenant: string };
  readonly agent?: string;
  readonly actionId: string;
  readonly signal: AbortSignal;
}

/** Gives the bearer token for one call. If it throws, the call fails and nothing is sent. */
export type TokenProvider = (request: TokenRequest) => string | Promise<string>;

/** Not the key of the service's own tokens: a back end cannot turn what it receives against the gate. */
const actionKey = (home: string): KeyObject => signingKey(home, 'actions');

async function publicJwk(key: KeyObject): Promise<JWK> {
  const jwk = await exportJWK(key);
  return { ...jwk, kid: await calculateJwkThumbprint(jwk), alg: 'EdDSA', use: 'sig' };
}

/** The public keys with which a back end verifies the tokens of HTTP actions. */
export async function actionKeys(home: string): Promise<JSONWebKeySet> {
  actionKey(home);
  return { keys: await Promise.all(publicKeys(home, 'actions').map(publicJwk)) };
}

/** Mints tokens with the state folder's current key. */
export function ownTokens({ home, policy }: ToolEnvironment): TokenProvider {
  const { issuer = 'gatelatch', tokenSeconds = 60 } = policy.document.actions ?? {};
  return async ({ audience, scope, principal, agent, actionId }) => {
    const key = actionKey(home);
    const { kid } = await publicJwk(createPublicKey(key));
    const now = Math.floor(Date.now() / 1000);
    return new SignJWT({
      iss: issuer,
      aud: audience,
      sub: principal.subject,
      tenant: principal.tenant,
      roles: principal.roles ?? [],
      act: { sub: agent ?? 'agent' },
      scope,
      action_id: actionId,
      jti: randomUUID(),
      iat: now,
      exp: now + tokenSeconds,
    })
      .setProtectedHeader({ alg: 'EdDSA', typ: 'at+jwt', kid })
      .sign(key);
  };
}
