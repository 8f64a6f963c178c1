// The parts of a compiled policy that depend on whose workspace it is.

import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { distinct, listOf } from '../base/lists.js';
import { expandHome } from '../base/user-home.js';
import { compileGrant, type PolicyGrant } from '../decide/grants.js';
import { Kinds } from '../kinds/index.js';
import type { GatePaths } from '../kinds/types.js';
import { allWorkspaces, workspaceOf } from '../policy/tenants.js';
import type { LoadedPolicy } from '../policy/types.js';

export interface Workspace {
  readonly gatePaths: GatePaths;
  readonly kinds: Kinds;
  readonly grants: readonly PolicyGrant[];
}

/** A path that the policy spells, from the policy's folder or the user's home. */
export const absoluteIn = ({ folder }: LoadedPolicy, path: string): string =>
  resolve(folder, expandHome(path, homedir()));

/** With no tenant, the workspace is every tenant's together. */
export function gatePathsOf(policy: LoadedPolicy, ownFiles: readonly string[], tenant?: string): GatePaths {
  const { document, file } = policy;
  const absolute = (paths: readonly string[]): string[] => distinct(paths.map((path) => absoluteIn(policy, path)));
  const all = absolute(allWorkspaces(document));
  const workspace = tenant === undefined ? all : absolute(workspaceOf(document, tenant));
  return {
    workspace,
    otherTenants: all.filter((root) => !workspace.includes(root)),
    ownFiles: absolute([...ownFiles, ...listOf(file), ...listOf(document.undo?.folder)]),
    userHome: homedir(),
  };
}

export function compileWorkspace({ document }: LoadedPolicy, gatePaths: GatePaths): Workspace {
  const kinds = new Kinds(document, gatePaths);
  const realPattern = (pattern: string): string => {
    const fixed = pattern.replace(/[^/]*\*.*/s, '');
    const real = kinds.path.read(fixed || '.', 'read').paths?.[0]?.real ?? fixed;
    return fixed === pattern ? real : join(real, pattern.slice(fixed.length));
  };
  const grants = (document.grants ?? []).map((grant) => compileGrant(grant, realPattern, Date.parse));
  return { gatePaths, kinds, grants };
}
