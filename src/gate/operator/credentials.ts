import { sha256 } from '../../base/digest.js';
import { GateError } from '../../base/errors.js';
import { DAY_MS } from '../../base/time.js';
import { DEFAULT_TENANT, type Principal } from '../../base/types.js';
import { recordKind, type Store, type Transaction, type View } from '../../store/types.js';
import { checkedName } from '../inputs.js';
import { sessions } from '../session-record.js';
import { everyRecord, find } from './find.js';
import { inTenant } from './tenants.js';

/** What a credential lets its holder do, and for how long. */
export interface CredentialClaims {
  readonly principal: Required<Principal>;
  readonly access: 'agent' | 'approver' | 'auditor' | 'bridge';
  readonly agent?: string;
  /** The only session that it may call in. */
  readonly session?: string;
  readonly issuedAt: number;
  readonly expiresAt: number;
  /** With a cookie: the digest of its CSRF token. */
  readonly csrfDigest?: string;
}

/** A token, sign-in link or console session that the service issued. It is valid while this record exists. */
export interface Credential extends CredentialClaims {
  readonly id: string;
  readonly type: 'token' | 'link' | 'console';
}

const credentials = recordKind<Credential>('credential', ({ issuedAt, expiresAt }) => ({
  at: issuedAt,
  keepUntil: expiresAt,
}));

/** By subject: all that was issued up to this time is revoked, whoever issued it. */
const revokedUntil = recordKind<number>('revoked-subject');

/** By the subject's digest: when a provider's token first named them. It is noted anew once it has been cleared. */
const holders = recordKind<number>('token-holder', (at) => ({ at, keepUntil: at + 366 * DAY_MS }));

function save(tx: Transaction, credential: Credential, event: string, by?: string): Credential {
  const { id, type, principal, access, agent, session, expiresAt } = credential;
  const { subject, roles } = principal;
  tx.put(credentials, id, credential);
  tx.append({ category: 'auth', event, subject, session, credential: id, type, access, roles, agent, expiresAt, by });
  return credential;
}

function faultOf(view: View, { principal, issuedAt, expiresAt }: CredentialClaims, needs: readonly string[]) {
  if (view.now >= expiresAt) return 'has expired';
  if (issuedAt <= (view.get(revokedUntil, principal.subject) ?? -1)) return 'was revoked';
  return needs.every((id) => view.get(credentials, id)) ? undefined : 'was revoked, or is of another store';
}

export class Credentials {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** The credential expires after `seconds`, or at its own `expiresAt` if that is sooner. */
  issue(credential: Omit<Credential, 'issuedAt'>, seconds: number, by?: string): Promise<Credential> {
    return this.#store.transact(credential.principal.tenant, (tx) => {
      const expiresAt = Math.min(Math.ceil(tx.now + seconds * 1000), credential.expiresAt);
      return save(tx, { ...credential, issuedAt: tx.now, expiresAt }, `${credential.type}.issued`, by);
    });
  }

  async get(type: Credential['type'], id: string): Promise<Credential | undefined> {
    const [found] = await this.#store.list(credentials, { key: id, limit: 1 });
    return found?.value.type === type ? found.value : undefined;
  }

  /** Replaces a link with a console session. Gives nothing if the link is no longer valid. */
  redeem(
    link: Credential,
    session: Pick<Credential, 'id' | 'csrfDigest'>,
    seconds: number,
  ): Promise<Credential | undefined> {
    return this.#store.transact(link.principal.tenant, (tx) => {
      if (faultOf(tx, link, [link.id])) return undefined;
      const times = { issuedAt: tx.now, expiresAt: tx.now + seconds * 1000 };
      tx.delete(credentials, link.id);
      tx.flush();
      return save(tx, { ...link, ...times, ...session, type: 'console' }, 'signin.ok');
    });
  }

  /** Why the claims no longer hold, if so. `needs` are the credentials that must still exist. */
  fault(claims: CredentialClaims, needs: readonly string[]): Promise<string | undefined> {
    return this.#store.read(claims.principal.tenant, (view) => faultOf(view, claims, needs));
  }

  /** The valid ones, oldest first. */
  async list(tenant?: string): Promise<Credential[]> {
    const valid: Credential[] = [];
    for await (const { value } of everyRecord(this.#store, credentials, { tenant })) {
      if (!(await this.fault(value, []))) valid.push(value);
    }
    return valid;
  }

  /** With a `tenant`, `by` reaches only that tenant. Throws `not_found`. */
  async revoke(id: string, by: Principal, event = 'token.revoked'): Promise<void> {
    const { tenant, value } = await find(this.#store, credentials, 'token', id, by.tenant);
    await this.#store.transact(tenant, (tx) => {
      if (!tx.get(credentials, id)) throw new GateError('not_found', `there is no token \`${id}\``);
      tx.delete(credentials, id);
      tx.append({ category: 'auth', event, subject: value.principal.subject, credential: id, by: by.subject });
      tx.flush();
    });
  }

  /** Notes that a provider's token names this subject, so that revoking the subject finds their tenant. */
  async noteHolder({ tenant, subject }: Required<Principal>): Promise<void> {
    if (await this.#store.read(tenant, (view) => view.get(holders, sha256(subject)))) return;
    await this.#store.transact(tenant, (tx) => tx.put(holders, sha256(subject), tx.now));
  }

  /**
   * Ends all that the subject holds now: the service's tokens, the provider's tokens, links and console sessions. With
   * no `tenant`, in every tenant that has seen them. Gives the tenants, and throws `not_found` for none, unless `force`.
   */
  async revokeSubject({ tenant, subject }: Principal, by: Principal, { force = false } = {}): Promise<string[]> {
    const seenIn = await this.#tenantsOf(checkedName('subject', subject), tenant);
    if (seenIn.length === 0 && !force)
      throw new GateError('unknown_subject', `no token, sign-in or session names \`${subject}\`${inTenant(tenant)}`);
    const tenants = seenIn.length > 0 ? seenIn : [tenant ?? DEFAULT_TENANT];
    for (const each of tenants) {
      await this.#store.transact(each, (tx) => {
        tx.put(revokedUntil, subject, tx.now);
        tx.append({ category: 'auth', event: 'subject.revoked', subject, by: by.subject });
        tx.flush();
      });
    }
    return tenants;
  }

  async #tenantsOf(subject: string, tenant: string | undefined): Promise<string[]> {
    const store = this.#store;
    const tenants = new Set<string>();
    for await (const found of everyRecord(store, holders, { tenant, key: sha256(subject) })) tenants.add(found.tenant);
    for await (const found of everyRecord(store, credentials, { tenant }))
      if (found.value.principal.subject === subject) tenants.add(found.tenant);
    for await (const found of everyRecord(store, sessions, { tenant }))
      if (found.value.subject === subject) tenants.add(found.tenant);
    return [...tenants].sort();
  }
}
