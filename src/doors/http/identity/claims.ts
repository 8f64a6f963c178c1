import { messageOf } from '../../../base/errors.js';
import { isRecord } from '../../../base/json.js';
import type { Principal } from '../../../base/types.js';
import { checkedPrincipal } from '../../../gate/inputs.js';
import type { ServerSettings } from '../../../policy/schema/server.js';
import { BadCredential } from './caller.js';

type Claims = Readonly<Record<string, unknown>>;

const member = (value: unknown, key: string): unknown =>
  isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined;

/** The whole name comes first, since providers name custom claims by URLs, which hold dots. */
const claimAt = (claims: Claims, name: string): unknown =>
  member(claims, name) ?? name.split('.').reduce<unknown>(member, claims);

/** The person that a provider's verified claims speak of. */
export function principalIn(claims: Claims, names: ServerSettings['claims'] = {}): Required<Principal> {
  const tenant = claimAt(claims, names.tenant ?? 'tenant');
  if (names.tenant !== undefined && (tenant === undefined || tenant === null))
    throw new BadCredential(`the token has no \`${names.tenant}\` claim to name its tenant`);
  const roles = claimAt(claims, names.roles ?? 'roles');
  try {
    return checkedPrincipal('token', {
      subject: claimAt(claims, names.subject ?? 'sub'),
      tenant: Number.isSafeInteger(tenant) ? String(tenant) : tenant,
      roles: typeof roles === 'string' ? roles.split(' ').filter(Boolean) : roles,
    } as Principal);
  } catch (error) {
    throw new BadCredential(messageOf(error));
  }
}

/** RFC 8693: the outermost `act` is the current actor, and earlier ones decide nothing. */
export function actorIn({ act }: Claims): string | undefined {
  if (act === undefined) return undefined;
  const actor = member(act, 'sub');
  if (typeof actor === 'string' && actor !== '') return actor;
  throw new BadCredential('the `act` claim must be an object with a `sub`');
}
