import { randomBytes } from 'node:crypto';
import { sha256 } from '../../../base/digest.js';
import type { GateError } from '../../../base/errors.js';
import { distinct } from '../../../base/lists.js';
import type { Principal } from '../../../base/types.js';
import type { OpenGate } from '../../../gate/api.js';
import { checkedPrincipal } from '../../../gate/inputs.js';
import type { Credential } from '../../../gate/operator/credentials.js';
import { type Access, BadCredential, type Caller, consoleAccess } from './caller.js';
import { missingRoles, principalIn } from './claims.js';

export const LINK_MINUTES = 15;
export const CONSOLE_SECONDS = 12 * 3600;

const newSecret = (): string => randomBytes(32).toString('base64url');
/** The store holds no secret, only its digest. */
const idOf = (secret: string): string => sha256(secret).slice(0, 32);
const callerOf = ({ id, type: _, ...held }: Credential): Caller => ({ ...held, credential: id, needs: [id] });

/** A link that signs one browser in. Its code is in the fragment, so no proxy logs it and no preview spends it. */
export async function signInLink(
  { credentials }: OpenGate,
  url: string,
  person: Principal,
  { by, access }: { readonly by?: string; readonly access?: Access } = {},
): Promise<string> {
  const principal = checkedPrincipal('person', person);
  const code = newSecret();
  const link = { id: idOf(code), type: 'link', principal, access: access ?? consoleAccess(principal.roles) } as const;
  await credentials.issue({ ...link, expiresAt: Infinity }, LINK_MINUTES * 60, by);
  return `${url}/#/sign-in/${code}`;
}

/** The link for a person whom the OpenID Connect provider has signed in. */
export async function providerLink(gate: OpenGate, claims: Readonly<Record<string, unknown>>): Promise<string> {
  const settings = gate.policy.document.server;
  const claimed = principalIn(claims, settings);
  const { members = {}, issuer } = settings?.oidc ?? {};
  const listed = Object.hasOwn(members, claimed.subject) ? members[claimed.subject] : undefined;
  const missing = !listed && missingRoles(claims, settings?.claims);
  if (missing) throw missing;
  const roles = distinct([...claimed.roles, ...(listed ?? [])]);
  const access = consoleAccess(roles, settings?.roles);
  await gate.credentials.noteHolder(claimed);
  return signInLink(gate, '', { ...claimed, roles }, { access, by: issuer });
}

/** Ends the session that a browser holds as it signs in anew, which its next sign-out could no longer reach. */
export async function endReplaced(gate: OpenGate, cookie: string | undefined): Promise<void> {
  const earlier = cookie && (await consoleCaller(gate, cookie));
  if (!earlier) return;
  await gate.credentials.revoke(earlier.credential, earlier.principal, 'signin.ended').catch((error: GateError) => {
    // Another tab has just ended it.
    if (error.code !== 'not_found') throw error;
  });
}

/** Exchanges a link's code for a console session. */
export async function signIn(
  { credentials }: OpenGate,
  code: string,
): Promise<{ caller: Caller; cookie: string; csrf: string }> {
  const [cookie, csrf] = [newSecret(), newSecret()];
  const link = await credentials.get('link', idOf(code));
  const session =
    link && (await credentials.redeem(link, { id: idOf(cookie), csrfDigest: sha256(csrf) }, CONSOLE_SECONDS));
  if (session) return { caller: callerOf(session), cookie, csrf };
  throw new BadCredential('this link was used or has expired; `gatelatch token --role approver --link` prints another');
}

export async function consoleCaller({ credentials }: OpenGate, cookie: string): Promise<Caller | undefined> {
  const session = await credentials.get('console', idOf(cookie));
  return session && callerOf(session);
}
