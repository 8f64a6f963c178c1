import { GateError } from '../../../base/errors.js';
import type { Principal } from '../../../base/types.js';
import { everyRecord, find } from '../../../gate/operator/find.js';
import { recordKind, type Store, type Transaction, type View } from '../../../store/types.js';
import { BadCredential, type Caller } from './caller.js';

/** A token, sign-in link or console session that the service issued. It is good while this record exists. */
export interface Credential extends Omit<Caller, 'credential' | 'needs'> {
  readonly id: string;
  readonly type: 'token' | 'link' | 'console';
}

export const credentials = recordKind<Credential>('credential', ({ issuedAt, expiresAt }) => ({
  at: issuedAt,
  keepUntil: expiresAt,
}));

/** By subject: nothing that was issued up to this time is good, whoever issued it. */
const revokedUntil = recordKind<number>('revoked-subject');

export function keep(tx: Transaction, credential: Credential, event: string, by?: string): void {
  const { id, type, principal, access, agent, session, expiresAt } = credential;
  const { subject, roles } = principal;
  tx.put(credentials, id, credential);
  tx.append({ category: 'auth', event, subject, session, credential: id, type, access, roles, agent, expiresAt, by });
}

export function isRevoked(view: View, { principal, issuedAt }: Pick<Caller, 'principal' | 'issuedAt'>): boolean {
  return issuedAt <= (view.get(revokedUntil, principal.subject) ?? -1);
}

/** Asks the store each time, so that a revocation holds at once on every node. */
export async function checkStanding(store: Store, caller: Caller): Promise<void> {
  const fault = await store.read(caller.principal.tenant, (view) => {
    if (view.now >= caller.expiresAt) return 'has expired';
    if (isRevoked(view, caller)) return 'was revoked';
    return caller.needs.every((id) => view.get(credentials, id)) ? undefined : 'was revoked, or is of another store';
  });
  if (fault) throw new BadCredential(`the credential ${fault}`, caller.principal);
}

/** Those that are still good, oldest first. */
export async function listCredentials(store: Store, tenant?: string): Promise<Credential[]> {
  const good: Credential[] = [];
  for await (const { tenant: owner, value } of everyRecord(store, credentials, { tenant })) {
    if (await store.read(owner, (view) => view.now < value.expiresAt && !isRevoked(view, value))) good.push(value);
  }
  return good;
}

/** With a `tenant`, `by` reaches only that tenant. Throws `not_found`. */
export async function revokeCredential(
  store: Store,
  id: string,
  by: Principal,
  event = 'token.revoked',
): Promise<void> {
  const { tenant, value } = await find(store, credentials, 'token', id, by.tenant);
  await store.transact(tenant, (tx) => {
    if (!tx.get(credentials, id)) throw new GateError('not_found', `there is no token \`${id}\``);
    tx.delete(credentials, id);
    tx.append({ category: 'auth', event, subject: value.principal.subject, credential: id, by: by.subject });
    tx.flush();
  });
}

/** Ends all that the subject holds now: the service's tokens, the provider's tokens, links and console sessions. */
export function revokeSubject(store: Store, { tenant, subject }: Required<Principal>, by: Principal): Promise<void> {
  return store.transact(tenant, (tx) => {
    tx.put(revokedUntil, subject, tx.now);
    tx.append({ category: 'auth', event: 'subject.revoked', subject, by: by.subject });
    tx.flush();
  });
}
