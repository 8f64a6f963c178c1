import { GateError } from '../../base/errors.js';
import type { Principal } from '../../base/types.js';
import type { Listed, RecordKind, RecordQuery, Store } from '../../store/types.js';
import type { ActorOptions, PageQuery } from '../api.js';
import { checkedAmount, checkedName, checkedPrincipal } from '../inputs.js';

const PAGE = 100;
const LARGEST_PAGE = 1000;

/** The person who acts. Their tenant stays absent if they named none, which lets them reach every tenant. */
export function actorOf(options: ActorOptions | undefined): Principal {
  const { subject, roles } = checkedPrincipal('by', options?.by);
  return { subject, roles, tenant: options?.by.tenant };
}

/** Another tenant's record is not found, in the same words as one that does not exist. */
export async function find<T>(
  store: Store,
  kind: RecordKind<T>,
  what: string,
  key: string,
  tenant?: string,
): Promise<Listed<T>> {
  const [found, other] = await store.list(kind, { tenant, key: checkedName('id', key), limit: 2 });
  if (!found) throw new GateError('not_found', `there is no ${what} \`${key}\``);
  if (other) throw new GateError('invalid_input', `several tenants have a ${what} \`${key}\`; name the tenant`);
  return found;
}

export function pageOf({ tenant, session, after, limit }: PageQuery = {}): RecordQuery {
  return {
    tenant,
    session,
    after,
    limit: Math.min(Math.ceil(checkedAmount('limit', limit ?? 0)) || PAGE, LARGEST_PAGE),
  };
}

/** Every record that matches, a page at a time. */
export async function* everyRecord<T>(
  store: Store,
  kind: RecordKind<T>,
  query: RecordQuery,
): AsyncGenerator<Listed<T>> {
  for (let { after } = query, more = true; more; ) {
    const page = await store.list(kind, { ...query, after, limit: PAGE });
    yield* page;
    after = page.at(-1)?.cursor;
    more = page.length === PAGE;
  }
}
