import type { Logger } from 'pino';
import { GateError } from '../../../base/errors.js';
import type { OpenGate } from '../../../gate/api.js';
import { BadCredential, OPERATOR_TENANT } from './caller.js';

export const FAILURE_WINDOW_SECONDS = 60;
const PER_ADDRESS = 10;
const IN_ALL = 200;

/**
 * Records failed sign-ins, and throttles them so that they cannot flood the log. A valid credential is never throttled:
 * on loopback and behind a proxy, everyone shares one address.
 */
export class SignInFailures {
  readonly #byAddress = new Map<string, number>();
  #total = 0;
  #since = 0;

  constructor(
    private readonly gate: OpenGate,
    private readonly log: Logger,
  ) {}

  /** Gives the error to answer with. One that is not about the credential is given back as it is. */
  async note(error: unknown, way: 'bearer' | 'link' | 'oidc', address = 'unknown'): Promise<unknown> {
    const isBad = error instanceof BadCredential;
    if (!isBad && !(error instanceof GateError && error.code === 'no_role')) return error;
    if (Date.now() - this.#since > FAILURE_WINDOW_SECONDS * 1000) {
      this.#byAddress.clear();
      this.#total = 0;
      this.#since = Date.now();
    }
    const count = (this.#byAddress.get(address) ?? 0) + 1;
    if (count > PER_ADDRESS || this.#total >= IN_ALL)
      return new GateError('too_many_failures', `too many failed sign-ins; the last: ${error.message}`);
    this.#byAddress.set(address, count);
    const throttles = ++this.#total === IN_ALL || count === PER_ADDRESS;

    const principal = isBad ? error.principal : undefined;
    const facts = { way, address, reason: error.message };
    this.log.warn(facts, 'sign-in failed');
    await this.gate.log(
      principal?.tenant ?? OPERATOR_TENANT,
      { category: 'auth', event: 'signin.failed', subject: principal?.subject, ...facts },
      ...(throttles ? [{ category: 'security', event: 'signin.throttled', address } as const] : []),
    );
    return error;
  }
}
