import { GateError } from '../../base/errors.js';
import { distinct } from '../../base/lists.js';
import { closestWord } from '../../base/suggest.js';
import { DEFAULT_TENANT } from '../../base/types.js';
import type { Runtime } from '../runtime.js';

export const inTenant = (tenant: string | undefined): string =>
  tenant === undefined ? '' : ` in tenant \`${tenant}\``;

/** The tenants that exist before anything has happened in them. */
export const declaredTenants = ({ policy }: Runtime): string[] =>
  distinct([DEFAULT_TENANT, ...Object.keys(policy.document.tenants ?? {})]);

/** Throws `not_found` unless the tenant is declared or has a log. */
export async function checkTenant(runtime: Runtime, tenant: string): Promise<void> {
  const { store } = runtime;
  const declared = declaredTenants(runtime);
  if (declared.includes(tenant) || (await store.entries({ tenant, limit: 1 })).length > 0) return;
  const meant = closestWord(tenant, [...declared, ...(await store.heads()).map((head) => head.tenant)]);
  throw new GateError('not_found', `there is no tenant \`${tenant}\`${meant ? `; did you mean \`${meant}\`?` : ''}`);
}
