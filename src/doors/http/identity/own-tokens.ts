import { randomBytes } from 'node:crypto';
import { errors, jwtVerify, SignJWT } from 'jose';
import { GateError } from '../../../base/errors.js';
import { publicKeys, signingKey } from '../../../base/keys.js';
import { DAY_SECONDS } from '../../../base/time.js';
import type { Principal } from '../../../base/types.js';
import type { OpenGate } from '../../../gate/api.js';
import { checkedPrincipal, optionalName } from '../../../gate/inputs.js';
import { type Caller, tokenAccess } from './caller.js';

export const OWN_ISSUER = 'urn:gatelatch:service';
const LONGEST_DAYS = 366;

export interface TokenOptions extends Principal {
  /** One of `agent`, `approver` and `auditor`, and any roles that the policy names. */
  readonly roles: readonly string[];
  /** Which of the policy's agents holds the token. */
  readonly agent?: string;
  /** Seconds until it expires. Default: 30 days. */
  readonly seconds?: number;
}

export interface IssuedToken {
  /** Names it for revocation. */
  readonly id: string;
  readonly token: string;
  readonly expiresAt: number;
}

/** The tokens that the service signs with the keys in its state folder. */
export class OwnTokens {
  constructor(private readonly gate: OpenGate) {
    // A key that cannot be made or read stops the start.
    signingKey(gate.home, 'service');
  }

  async issue(options: TokenOptions, by?: string): Promise<IssuedToken> {
    const { seconds = 30 * DAY_SECONDS } = options;
    const principal = checkedPrincipal('token', options);
    const agent = optionalName('agent', options.agent);
    const access = tokenAccess(principal.roles, agent);
    if (access === 'agent' && principal.roles.some((role) => role === 'approver' || role === 'auditor'))
      throw new GateError('invalid_input', 'a token that makes calls can neither approve nor audit; issue two tokens');
    if (!(seconds >= 1 && seconds <= LONGEST_DAYS * DAY_SECONDS))
      throw new GateError('invalid_input', `a token lasts between 1 second and ${LONGEST_DAYS} days`);
    return this.#sign({ principal, access, agent, needs: [], expiresAt: Infinity }, seconds, by);
  }

  /** A token that only calls in one session. It shares its issuer's rates, and ends no later. */
  narrow(issuer: Caller, session: string, seconds: number): Promise<IssuedToken> {
    return this.#sign({ ...issuer, session }, seconds, issuer.principal.subject);
  }

  async verify(token: string): Promise<Caller> {
    const expected = { issuer: OWN_ISSUER, audience: OWN_ISSUER, algorithms: ['EdDSA'] };
    for (const key of publicKeys(this.gate.home, 'service')) {
      try {
        return (await jwtVerify<{ caller: Caller }>(token, key, expected)).payload.caller;
      } catch (error) {
        if (!(error instanceof errors.JWSSignatureVerificationFailed)) throw error;
      }
    }
    throw new errors.JWSSignatureVerificationFailed();
  }

  async #sign(
    holder: Omit<Caller, 'credential' | 'issuedAt'> & Partial<Caller>,
    seconds: number,
    by?: string,
  ): Promise<IssuedToken> {
    const id = randomBytes(8).toString('hex');
    const { credential = id, needs, ...rest } = holder;
    const { issuedAt, expiresAt } = await this.gate.credentials.issue({ ...rest, id, type: 'token' }, seconds, by);
    const caller: Caller = { ...rest, credential, needs: [id, ...needs], issuedAt, expiresAt };
    const token = await new SignJWT({ caller })
      .setProtectedHeader({ alg: 'EdDSA' })
      .setIssuer(OWN_ISSUER)
      .setAudience(OWN_ISSUER)
      .setJti(id)
      .setExpirationTime(Math.ceil(expiresAt / 1000))
      .sign(signingKey(this.gate.home, 'service'));
    return { id, token, expiresAt };
  }
}
