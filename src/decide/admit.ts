import { DEFAULT_TENANT, type Principal } from '../base/types.js';
import { wildcardMatcher } from '../base/wildcard.js';
import type { PolicyDocument } from '../policy/schema/index.js';
import { tenantSettings } from '../policy/tenants.js';

/** The one test behind both listing and calling. Gives what hides the tool, in words for the operator alone. */
export type Admission = (
  tool: { readonly name: string; readonly group: string; readonly roles: readonly string[] },
  principal: Principal,
) => string | undefined;

/** Every group that the gate or some agent enables. */
export function namedGroups(document: PolicyDocument): string[] {
  return [document, ...Object.values(document.agents ?? {})].flatMap(({ groups }) => groups ?? []);
}

export function isKnownAgent(document: PolicyDocument, agent: string | undefined): boolean {
  return !document.agents || (agent !== undefined && Object.hasOwn(document.agents, agent));
}

function enabledGroups(document: PolicyDocument, agent: string | undefined): ReadonlySet<string> {
  if (!isKnownAgent(document, agent)) return new Set();
  const namesGroups = document.groups !== undefined || namedGroups(document).length > 0;
  const shared = namesGroups ? (document.groups ?? []) : Object.keys(document.servers ?? {});
  return new Set(['core', ...shared, ...(document.agents?.[agent ?? '']?.groups ?? [])]);
}

export function compileAdmission(
  document: PolicyDocument,
  agent: string | undefined,
  tenant = DEFAULT_TENANT,
): Admission {
  const own = document.agents?.[agent ?? ''];
  const groups = enabledGroups(document, agent);
  const isListed = own?.tools?.length ? wildcardMatcher(own.tools) : () => true;
  const ofTenant = tenantSettings(document, tenant).tools;
  const isTenants = ofTenant ? wildcardMatcher(ofTenant) : () => true;
  return (tool, principal) => {
    if (!groups.has(tool.group)) return `its group \`${tool.group}\` is not in \`groups\``;
    if (!isListed(tool.name)) return `it is not in \`agents.${agent}.tools\``;
    if (!isTenants(tool.name)) return `it is not in \`tenants.${tenant}.tools\``;
    const missing = tool.roles.find((role) => !principal.roles?.includes(role));
    return missing && `the caller lacks the role \`${missing}\``;
  };
}
