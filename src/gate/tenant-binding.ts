// A workspace or database that the policy gives to no tenant belongs to the first tenant that uses it.

import { sha256 } from '../base/digest.js';
import { isPostgres } from '../base/postgres-url.js';
import { DEFAULT_TENANT, type Objection } from '../base/types.js';
import type { Tool } from '../decide/tool.js';
import { traitsOf } from '../kinds/registry.js';
import { isUnassigned } from '../policy/tenants.js';
import { recordKind, type View } from '../store/types.js';
import type { SessionContext } from './session-context.js';
import { builtInGroupOf } from './tool-registry.js';
import { absoluteIn } from './workspaces.js';

/** The tenant of each location. They are all kept under the default tenant, since a transaction covers one tenant. */
const bindings = recordKind<string>('tenant-binding');

/** Without the password, so that changing it keeps the binding. */
function databaseAddress(database: string): string {
  const url = URL.parse(database);
  return url ? `${url.username}@${url.host}${url.pathname}` : database;
}

function unassignedUse({ policy }: SessionContext, tool: Tool) {
  const { document } = policy;
  const group = builtInGroupOf(tool.name);
  const database = document.db?.database;
  if (group === 'db' && database && isUnassigned(document, 'db')) {
    const location = isPostgres(database) ? databaseAddress(database) : absoluteIn(policy, database);
    return { setting: 'db', noun: 'database', locations: [location] };
  }
  const isOnFiles =
    group === 'files' || tool.labels.onFiles || tool.typed.some(([, { kind }]) => traitsOf(kind)?.actsOnFiles);
  if (!isOnFiles || !isUnassigned(document, 'workspace')) return undefined;
  return { setting: 'workspace', noun: 'workspace', locations: policy.gatePaths.workspace };
}

/** Objects if the tool would use what is another tenant's. With `binds`, what is still nobody's becomes this tenant's. */
export async function checkBinding(
  session: SessionContext,
  tool: Tool,
  binds: boolean,
): Promise<Pick<Objection, 'code' | 'message'> | undefined> {
  const use = unassignedUse(session, tool);
  if (!use?.locations.length) return undefined;
  const { tenant, runtime } = session;
  const keys = use.locations.map((location) => sha256(`${use.setting}:${location}`));
  const holdersIn = (view: View) => keys.map((key) => view.get(bindings, key));
  const isTaken = (holders: (string | undefined)[]): boolean => holders.some((each) => (each ?? tenant) !== tenant);

  let holders = await runtime.store.read(DEFAULT_TENANT, holdersIn);
  if (binds && holders.includes(undefined)) {
    holders = await runtime.store.transact(DEFAULT_TENANT, (tx) => {
      const found = holdersIn(tx);
      if (!isTaken(found)) for (const key of keys) tx.put(bindings, key, tenant);
      tx.flush();
      return found;
    });
  }
  if (!isTaken(holders)) return undefined;
  const message = `The ${use.noun} belongs to another tenant, which used it first. Give each tenant its own with \`tenants.NAME.${use.setting}\`, or set \`shareBetweenTenants: [${use.setting}]\`.`;
  return { code: 'other_tenant', message };
}
