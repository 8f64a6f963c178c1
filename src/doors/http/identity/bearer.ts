import { setTimeout as sleep } from 'node:timers/promises';
import { createRemoteJWKSet, customFetch, decodeJwt, errors, type JWTVerifyGetKey, jwtVerify } from 'jose';
import { LRUCache } from 'lru-cache';
import { fingerprintOf } from '../../../base/digest.js';
import { GateError, messageOf } from '../../../base/errors.js';
import { listOf } from '../../../base/lists.js';
import { outboundFetch } from '../../../base/outbound.js';
import type { OpenGate } from '../../../gate/api.js';
import type { ServerSettings } from '../../../policy/schema/server.js';
import { BadCredential, type Caller, tokenAccess } from './caller.js';
import { actorIn, missingRoles, principalIn } from './claims.js';
import { OWN_ISSUER, type OwnTokens } from './own-tokens.js';

const CLOCK_SKEW_SECONDS = 30;
/** Tokens with made-up key ids cause at most one fetch in this time. */
const REFETCH_MS = 1000;
const PUBLIC_KEY_ALGORITHMS = ['RS', 'PS', 'ES']
  .flatMap((family) => [256, 384, 512].map((bits) => `${family}${bits}`))
  .concat('EdDSA', 'Ed25519');

/** An unknown key may be a new one, so the set is fetched again. An unreachable provider gives another error. */
function providerKeys(url: string): JWTVerifyGetKey {
  const keys = createRemoteJWKSet(new URL(url), { cooldownDuration: REFETCH_MS, [customFetch]: outboundFetch });
  const find: JWTVerifyGetKey = async (header, token) => {
    const mayBeStale = keys.coolingDown;
    try {
      return await keys(header, token);
    } catch (error) {
      if (!mayBeStale || !(error instanceof errors.JWKSNoMatchingKey)) throw error;
      await sleep(REFETCH_MS + 10);
      return keys(header, token);
    }
  };
  return async (header, token) => {
    try {
      return await find(header, token);
    } catch (error) {
      if (error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys) throw error;
      throw new GateError('provider_unavailable', `the provider's keys cannot be fetched: ${messageOf(error)}`);
    }
  };
}

/** Checks bearer tokens' signatures and claims. Expiry and revocation are checked by `checkStillValid` on every request. */
export class BearerTokens {
  #verified = new LRUCache<string, Caller>({ max: 2000, ttl: 60_000 });
  #settings?: ServerSettings;
  #keys?: JWTVerifyGetKey;

  constructor(
    private readonly gate: OpenGate,
    private readonly own: OwnTokens,
  ) {}

  verify(token: string): Caller | Promise<Caller> {
    const settings = this.gate.policy.document.server;
    if (settings !== this.#settings) {
      if (settings?.jwt?.jwks !== this.#settings?.jwt?.jwks) this.#keys = undefined;
      this.#settings = settings;
      this.#verified.clear();
    }
    return this.#verified.get(token) ?? this.#verifyAnew(token, settings);
  }

  async #verifyAnew(token: string, settings: ServerSettings | undefined): Promise<Caller> {
    try {
      const isOwn = decodeJwt(token).iss === OWN_ISSUER;
      const caller = await (isOwn ? this.own.verify(token) : this.#fromProvider(token, settings));
      if (settings === this.#settings) this.#verified.set(token, caller);
      return caller;
    } catch (error) {
      if (error instanceof GateError) throw error;
      // Other messages may quote the token's own header.
      const isTold = error instanceof errors.JWTClaimValidationFailed;
      const fault = isTold ? `is refused: ${error.message}` : 'is not a JWT signed by a known key';
      throw new BadCredential(`the token ${error instanceof errors.JWTExpired ? 'has expired' : fault}`);
    }
  }

  async #fromProvider(token: string, settings: ServerSettings = {}): Promise<Caller> {
    const { jwt, claims, roles = {} } = settings;
    if (!jwt) throw new BadCredential('the token is not from this service, and `server.jwt` names no provider');
    this.#keys ??= providerKeys(jwt.jwks);
    const { payload } = await jwtVerify(token, this.#keys, {
      issuer: jwt.issuer,
      audience: [...listOf(jwt.audience)],
      algorithms: PUBLIC_KEY_ALGORITHMS,
      requiredClaims: ['exp'],
      clockTolerance: CLOCK_SKEW_SECONDS,
    });
    const principal = principalIn(payload, settings);
    const agent = actorIn(payload);
    const missing = agent === undefined && missingRoles(payload, claims);
    if (missing) throw missing;
    const access = tokenAccess(principal.roles, agent, roles);
    await this.gate.credentials.noteHolder(principal);
    return {
      principal,
      agent,
      access,
      // Not the token's own id, or fetching a fresh token would reset the rates.
      credential: fingerprintOf([jwt.issuer, principal.tenant, principal.subject, agent ?? null]).slice(0, 32),
      needs: [],
      issuedAt: (payload.iat ?? 0) * 1000,
      expiresAt: ((payload.exp ?? 0) + CLOCK_SKEW_SECONDS) * 1000,
    };
  }
}
