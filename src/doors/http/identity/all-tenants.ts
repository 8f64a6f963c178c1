import { z } from 'zod';
import { GateError } from '../../../base/errors.js';
import { type Caller, OPERATOR_TENANT } from './caller.js';

const ROLE = 'all-tenants';

export const tenantsInput = z
  .literal('all')
  .optional()
  .describe(`Every tenant's. For the tenant \`${OPERATOR_TENANT}\` with the role \`${ROLE}\`.`);

/** The tenant whose log or metrics a request reads, or none for all. */
export function tenantToRead({ principal }: Caller, tenants: 'all' | undefined): string | undefined {
  if (tenants === undefined) return principal.tenant;
  if (principal.tenant === OPERATOR_TENANT && principal.roles.includes(ROLE)) return undefined;
  throw new GateError('forbidden', `\`tenants=all\` needs the role \`${ROLE}\` in the tenant \`${OPERATOR_TENANT}\``);
}
