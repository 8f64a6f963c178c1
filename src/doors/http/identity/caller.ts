import { GateError } from '../../../base/errors.js';
import { DEFAULT_TENANT, type Principal } from '../../../base/types.js';
import type { OpenGate } from '../../../gate/api.js';
import type { CredentialClaims } from '../../../gate/operator/credentials.js';
import type { ServerSettings } from '../../../policy/schema/server.js';
import type { Me } from '../contract.js';

export type Access = Me['access'];

/** The tenant that runs the service. Its users see the policy, failed sign-ins and the process's own metrics. */
export const OPERATOR_TENANT = DEFAULT_TENANT;

/** Who makes a request. All of it comes from a credential, none of it from the request. */
export interface Caller extends CredentialClaims {
  /** What its rates count against. */
  readonly credential: string;
  /** The stored credentials that must still exist: its own, and that of the token which issued it. */
  readonly needs: readonly string[];
}

const personalAccess = (roles: readonly string[], names: ServerSettings['roles'] = {}): Access | undefined =>
  (['approver', 'auditor'] as const).find((access) => roles.includes(names[access] ?? access));

/**
 * A token has one kind of access, and whatever can make calls has no other. A provider's token is a bridge's only by a
 * role that the policy names, since a role there may happen to be called `bridge`.
 */
export function tokenAccess(
  roles: readonly string[],
  agent?: string,
  names: ServerSettings['roles'] = { bridge: 'bridge' },
): Access {
  if (agent !== undefined || roles.includes(names.agent ?? 'agent')) return 'agent';
  if (names.bridge !== undefined && roles.includes(names.bridge)) return 'bridge';
  const access = personalAccess(roles, names);
  if (access) return access;
  throw new NoRole('a token needs the role of an agent, an approver, an auditor or a bridge');
}

/** The console makes no calls, so a person's right to run agents does not matter there. */
export function consoleAccess(roles: readonly string[], names?: ServerSettings['roles']): Access {
  const access = personalAccess(roles, names);
  if (access) return access;
  throw new NoRole('the console needs the role of an approver or an auditor');
}

/** A valid credential that gives no access. `kind` chooses what the console's sign-in page says. */
export class NoRole extends GateError {
  constructor(
    message: string,
    readonly kind: 'no_role' | 'roles_missing' | 'roles_overage' = 'no_role',
  ) {
    super('no_role', message);
  }
}

/** A credential that was presented and is not valid. `principal` is set only if it once was. */
export class BadCredential extends GateError {
  constructor(
    message: string,
    readonly principal?: Required<Principal>,
  ) {
    super('invalid_token', message);
  }
}

/** Asks the gate each time, so that a revocation holds at once on every node. */
export async function checkStillValid(gate: OpenGate, caller: Caller): Promise<void> {
  const fault = await gate.credentials.fault(caller, caller.needs);
  if (fault) throw new BadCredential(`the credential ${fault}`, caller.principal);
}

export function describeCaller({ principal, access, expiresAt }: Caller): Me {
  return { ...principal, access, operator: principal.tenant === OPERATOR_TENANT, expiresAt };
}
