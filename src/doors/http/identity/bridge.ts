import { GateError } from '../../../base/errors.js';
import type { Principal } from '../../../base/types.js';
import type { OpenGate } from '../../../gate/api.js';
import { checkedPrincipal } from '../../../gate/inputs.js';
import type { Caller } from './caller.js';

/**
 * Who answers a request: the caller, or the person that a chat bridge names. That person is in the bridge's tenant, and
 * has only those of their roles that the bridge holds too.
 */
export async function answererOf(
  gate: OpenGate,
  caller: Caller,
  person: Omit<Principal, 'tenant'> | undefined,
): Promise<{ by: Principal; via?: string }> {
  if (caller.access !== 'bridge') {
    if (person) throw new GateError('forbidden', "only a bridge's token may name a `person`");
    return { by: caller.principal };
  }
  if (!person) throw new GateError('invalid_input', "a bridge's token must name the `person` who answered");
  const { subject, tenant, roles: held } = caller.principal;
  const named = checkedPrincipal('person', { ...person, tenant });
  const approver = gate.policy.document.server?.roles?.approver ?? 'approver';
  if (!named.roles.includes(approver))
    throw new GateError('no_role', `\`person.roles\` must hold \`${approver}\` for them to answer`);
  if (await gate.credentials.fault({ ...caller, principal: named }, []))
    throw new GateError('forbidden', `\`${named.subject}\` was revoked after this bridge's token was issued`);
  await gate.credentials.noteHolder(named);
  const roles = named.roles.filter((role) => role === approver || held.includes(role));
  return { by: { ...named, roles }, via: subject };
}
