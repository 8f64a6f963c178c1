import { randomBytes } from 'node:crypto';
import { sha256 } from '../../../base/digest.js';
import type { Principal } from '../../../base/types.js';
import { checkedPrincipal } from '../../../gate/inputs.js';
import type { Store } from '../../../store/types.js';
import { type Access, BadCredential, type Caller, consoleAccess } from './caller.js';
import { type Credential, credentials, isRevoked, keep } from './credentials.js';

export const LINK_MINUTES = 15;
export const CONSOLE_SECONDS = 12 * 3600;

const newSecret = (): string => randomBytes(32).toString('base64url');
/** The store holds no secret, only its digest. */
const idOf = (secret: string): string => sha256(secret).slice(0, 32);
const callerOf = ({ id, type: _, ...held }: Credential): Caller => ({ ...held, credential: id, needs: [id] });

async function lookUp(store: Store, type: Credential['type'], secret: string): Promise<Credential | undefined> {
  const [found] = await store.list(credentials, { key: idOf(secret), limit: 1 });
  return found?.value.type === type ? found.value : undefined;
}

/** A link that signs one browser in. Its code is in the fragment, so no proxy logs it and no preview spends it. */
export async function signInLink(
  store: Store,
  url: string,
  person: Principal,
  { by, access }: { readonly by?: string; readonly access?: Access } = {},
): Promise<string> {
  const principal = checkedPrincipal('person', person);
  const code = newSecret();
  const link = { id: idOf(code), type: 'link', principal, access: access ?? consoleAccess(principal.roles) } as const;
  await store.transact(principal.tenant, (tx) =>
    keep(tx, { ...link, issuedAt: tx.now, expiresAt: tx.now + LINK_MINUTES * 60_000 }, 'link.issued', by),
  );
  return `${url}/#/sign-in/${code}`;
}

/** Spends a link's code on a console session. */
export async function signIn(store: Store, code: string): Promise<{ caller: Caller; cookie: string; csrf: string }> {
  const [cookie, csrf] = [newSecret(), newSecret()];
  const link = await lookUp(store, 'link', code);
  const session =
    link &&
    (await store.transact(link.principal.tenant, (tx) => {
      if (!tx.get(credentials, link.id) || tx.now >= link.expiresAt || isRevoked(tx, link)) return undefined;
      const times = { issuedAt: tx.now, expiresAt: tx.now + CONSOLE_SECONDS * 1000 };
      const opened: Credential = { ...link, ...times, id: idOf(cookie), type: 'console', csrfDigest: sha256(csrf) };
      tx.delete(credentials, link.id);
      keep(tx, opened, 'signin.ok');
      tx.flush();
      return opened;
    }));
  if (session) return { caller: callerOf(session), cookie, csrf };
  throw new BadCredential('this link was used or has expired; `gatelatch token --role approver --link` prints another');
}

export async function consoleCaller(store: Store, cookie: string): Promise<Caller | undefined> {
  const session = await lookUp(store, 'console', cookie);
  return session && callerOf(session);
}
