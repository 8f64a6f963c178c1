import { messageOf } from '../../../base/errors.js';
import { isRecord } from '../../../base/json.js';
import { listOf } from '../../../base/lists.js';
import type { Principal } from '../../../base/types.js';
import { checkedPrincipal } from '../../../gate/inputs.js';
import type { ServerSettings } from '../../../policy/schema/server.js';
import { BadCredential, NoRole } from './caller.js';

type Claims = Readonly<Record<string, unknown>>;
type ClaimNames = NonNullable<ServerSettings['claims']>;

/** OAuth defines these as words separated by spaces. */
const SCOPE_CLAIMS = ['scope', 'scp'];

const member = (value: unknown, key: string): unknown =>
  isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined;

/** The whole name comes first, since providers name custom claims by URLs, which hold dots. */
const claimAt = (claims: Claims, name: string): unknown =>
  member(claims, name) ?? name.split('.').reduce<unknown>(member, claims);

/** Entra gives each application its own `sub`. Okta's access token has the login there, and its ID token the `uid`. */
function sharedSubjectClaim({ oid, tid, uti, uid, cid, sub }: Claims): string | undefined {
  if (tid !== undefined && (oid ?? uti) !== undefined) return 'oid';
  return cid !== undefined && uid !== undefined && uid !== sub ? '[uid, sub]' : undefined;
}

/** One person must have one name in a bearer token and in the console, or they could approve their own call. */
function subjectIn(claims: Claims, { jwt, oidc, claims: names }: ServerSettings): unknown {
  const wanted = listOf(names?.subject ?? 'sub');
  const name = wanted.find((each) => claimAt(claims, each) !== undefined);
  if (name === undefined)
    throw new BadCredential(`the token has no \`${wanted.join('` or `')}\` claim to name its subject`);
  const shared = jwt && oidc && name === 'sub' && sharedSubjectClaim(claims);
  if (shared) {
    throw new BadCredential(
      `this provider's \`sub\` differs between access tokens and ID tokens; set \`server.claims.subject\` to \`${shared}\``,
    );
  }
  if (name === 'email' && String(claims.email_verified) === 'false')
    throw new BadCredential("the provider has not verified the token's `email`");
  return claimAt(claims, name);
}

function rolesIn(claims: Claims, { roles: name = 'roles', splitRoles }: ClaimNames): unknown {
  const roles = claimAt(claims, name);
  if (typeof roles !== 'string') return roles;
  return ((splitRoles ?? SCOPE_CLAIMS.includes(name)) ? roles.split(' ') : [roles]).filter(Boolean);
}

/** The person that a provider's verified claims speak of. */
export function principalIn(claims: Claims, settings: ServerSettings = {}): Required<Principal> {
  const names = settings.claims ?? {};
  const tenant = claimAt(claims, names.tenant ?? 'tenant');
  if (names.tenant !== undefined && (tenant === undefined || tenant === null))
    throw new BadCredential(`the token has no \`${names.tenant}\` claim to name its tenant`);
  try {
    return checkedPrincipal('token', {
      subject: subjectIn(claims, settings),
      tenant: Number.isSafeInteger(tenant) ? String(tenant) : tenant,
      roles: rolesIn(claims, names),
    } as Principal);
  } catch (error) {
    throw new BadCredential(messageOf(error));
  }
}

/** Why the claims hold no roles at all, where the provider's set-up is the likely cause. */
export function missingRoles(claims: Claims, { roles: name = 'roles' }: ClaimNames = {}): NoRole | undefined {
  if (claimAt(claims, name) !== undefined) return undefined;
  // Entra leaves out a list of groups that is too long, and says so in one of two ways.
  if (member(claims._claim_names, name) !== undefined || (name === 'groups' && claims.hasgroups)) {
    const advice = 'use app roles, or have it send only the groups assigned to the application';
    return new NoRole(`the provider left out \`${name}\` because the person has too many: ${advice}`, 'roles_overage');
  }
  const advice = 'have the provider send it, name another in `server.claims.roles`, or use `server.oidc.members`';
  return new NoRole(`the token has no \`${name}\` claim: ${advice}`, 'roles_missing');
}

/** RFC 8693: the outermost `act` is the current actor, and earlier ones decide nothing. */
export function actorIn({ act }: Claims): string | undefined {
  if (act === undefined) return undefined;
  const actor = member(act, 'sub');
  if (typeof actor === 'string' && actor !== '') return actor;
  throw new BadCredential('the `act` claim must be an object with a `sub`');
}
