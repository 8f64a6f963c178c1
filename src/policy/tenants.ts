// Which workspace and which database a tenant gets.

import { fingerprintOf } from '../base/digest.js';
import { listOf } from '../base/lists.js';
import { isPostgres } from '../base/postgres-url.js';
import { DEFAULT_TENANT } from '../base/types.js';
import type { PolicyProblem } from './problems.js';
import type { DbBinding } from './schema/db.js';
import type { PolicyDocument } from './schema/index.js';

const PLACEHOLDER = '{tenant}';
/** A name that cannot change the meaning of a path or a URL that it is put in. */
const PLAIN_NAME = /^[\p{L}\p{N}][\p{L}\p{N}._-]*$/u;

const isTemplate = (text = ''): boolean => text.includes(PLACEHOLDER);
const filled = (text: string, tenant: string): string => text.replaceAll(PLACEHOLDER, () => tenant);
/** The folder that holds every tenant's copy of a root, or the root itself if it is no template. */
const outermost = (root: string): string => root.replace(/[^/]*\{tenant\}.*/s, '') || '.';

export const tenantSettings = ({ tenants = {} }: PolicyDocument, tenant: string) =>
  (Object.hasOwn(tenants, tenant) && tenants[tenant]) || {};

type Setting = 'workspace' | 'db';

const isShared = (document: PolicyDocument, what: Setting): boolean =>
  (document.shareBetweenTenants ?? []).includes(what);

/** The policy neither shares it nor gives any tenant its own, so the gate binds it to the first tenant that uses it. */
export const isUnassigned = (document: PolicyDocument, what: Setting): boolean =>
  !isShared(document, what) &&
  !isTemplate(JSON.stringify(document[what])) &&
  Object.values(document.tenants ?? {}).every((own) => own[what] === undefined);

const mayUseCommon = (document: PolicyDocument, tenant: string, what: Setting): boolean =>
  tenant === DEFAULT_TENANT || isShared(document, what) || isUnassigned(document, what);

/** A tenant's workspace roots, as the policy spells them. */
export function workspaceOf(document: PolicyDocument, tenant: string): string[] {
  const own = tenantSettings(document, tenant).workspace;
  const mayUse = (root: string): boolean =>
    isTemplate(root) ? PLAIN_NAME.test(tenant) : own !== undefined || mayUseCommon(document, tenant, 'workspace');
  return listOf(own ?? document.workspace)
    .filter(mayUse)
    .map((root) => filled(root, tenant));
}

/** Folders that between them hold every tenant's workspace. */
export const allWorkspaces = (document: PolicyDocument): string[] =>
  [document, ...Object.values(document.tenants ?? {})].flatMap(({ workspace }) => listOf(workspace)).map(outermost);

export const allDatabases = (document: PolicyDocument): string[] =>
  [document, ...Object.values(document.tenants ?? {})].flatMap(({ db }) => db?.database ?? []);

/** What a tenant's statements run on, or why it has nothing. */
export function databaseOf(document: PolicyDocument, tenant: string): (DbBinding & { database: string }) | string {
  const own = tenantSettings(document, tenant).db ?? {};
  const { database, role } = { ...document.db, ...own };
  const settings = Object.entries({ ...document.db?.settings, ...own.settings });
  if (database === undefined) return 'The policy names no database (`db.database`).';
  const isOwn = Object.keys(own).length > 0 || [database, role, ...settings.map(([, value]) => value)].some(isTemplate);
  if (!isOwn && !mayUseCommon(document, tenant, 'db'))
    return 'This tenant has no database of its own: set `tenants.NAME.db`, or `shareBetweenTenants: [db]`.';
  if (isTemplate(database) && !PLAIN_NAME.test(tenant))
    return "This tenant's name cannot be put in `db.database`: set `tenants.NAME.db.database`.";
  return {
    database: filled(database, tenant),
    role: role && filled(role, tenant),
    settings: Object.fromEntries(settings.map(([key, value]) => [key, filled(value, tenant)])),
  };
}

function databaseProblems(document: PolicyDocument, absolute: (path: string) => string): PolicyProblem[] {
  const holders = new Map<string, string>();
  const [first] = allDatabases(document);
  // The default tenant comes first, so that a clash is reported where the other one is written.
  return [...new Set([DEFAULT_TENANT, ...Object.keys(document.tenants ?? {})])].flatMap((tenant) => {
    const binding = databaseOf(document, tenant);
    if (typeof binding === 'string') return [];
    const { database, role = '', settings = {} } = binding;
    const path = tenantSettings(document, tenant).db ? ['tenants', tenant, 'db'] : ['db'];
    if (!isPostgres(database) && (role || Object.keys(settings).length > 0))
      return [{ path, message: '`role` and `settings` need a `postgres://` database' }];
    if (isPostgres(database) !== isPostgres(first))
      return [{ path, message: 'every database must be SQLite, or every one PostgreSQL' }];
    const key = fingerprintOf([isPostgres(database) ? database : absolute(database), role, settings]);
    const other = holders.get(key);
    holders.set(key, tenant);
    if (other === undefined || isShared(document, 'db') || isUnassigned(document, 'db')) return [];
    return [
      {
        path,
        message: `is also the database of tenant \`${other}\`; set \`shareBetweenTenants: [db]\` if it should be`,
      },
    ];
  });
}

/** The default tenant runs the gate, so its workspace alone may hold the others'. */
function workspaceProblems(document: PolicyDocument, absolute: (path: string) => string): PolicyProblem[] {
  if (isShared(document, 'workspace')) return [];
  const listed = Object.keys(document.tenants ?? {}).filter((tenant) => tenantSettings(document, tenant).workspace);
  const rootsOf = (tenant: string) =>
    workspaceOf(document, tenant).map((root) => ({ tenant, folder: `${absolute(root)}/`.replace(/\/+$/, '/') }));
  const templated = listOf(document.workspace)
    .filter(isTemplate)
    .map((root) => ({ tenant: PLACEHOLDER, folder: `${absolute(outermost(root))}/` }));
  const others = [...new Set([DEFAULT_TENANT, ...listed])].flatMap(rootsOf).concat(templated);
  return listed.flatMap(rootsOf).flatMap(({ tenant, folder }) => {
    const clash = others.find(
      (other) =>
        other.tenant !== tenant &&
        ((tenant !== DEFAULT_TENANT && other.folder.startsWith(folder)) ||
          (other.tenant === PLACEHOLDER && folder.startsWith(other.folder))),
    );
    if (!clash) return [];
    const message = `overlaps the workspace of tenant \`${clash.tenant}\`; set \`shareBetweenTenants: [workspace]\` if it should`;
    return [{ path: ['tenants', tenant, 'workspace'], message }];
  });
}

/** Finds the tenants that would share a workspace or a database without the policy saying so. */
export const tenantProblems = (document: PolicyDocument, absolute: (path: string) => string): PolicyProblem[] => [
  ...workspaceProblems(document, absolute),
  ...databaseProblems(document, absolute),
];
