// Who may answer a request, and when enough people have.
import { GateError } from '../base/errors.js';
import type { Principal } from '../base/types.js';
import type { Approval, Missing, Signoff } from './types.js';

export type Needs = Pick<Approval, 'approverRoles' | 'otherApprover' | 'quorum' | 'principal'>;

/** A request that the first release stored names only the one person who approved it. */
export const signoffsOf = ({ approvals, status, decidedBy, decidedAt = 0 }: Approval): readonly Signoff[] =>
  approvals ?? (status === 'approved' && decidedBy ? [{ by: decidedBy, at: decidedAt }] : []);

function roleFault(roles: readonly string[], by: Principal): GateError | undefined {
  if (roles.length === 0 || roles.some((role) => by.roles?.includes(role))) return undefined;
  return new GateError('approver_role_missing', `this request needs an approver with the role ${roles.join(' or ')}`);
}

/** Why this person may not reject. A holder of any one of the roles may. */
export const rejecterFault = ({ approverRoles }: Needs, by: Principal): GateError | undefined =>
  roleFault(approverRoles, by);

function eligibilityFault(needs: Needs, by: Principal): GateError | undefined {
  const isSelf = needs.otherApprover && by.subject === needs.principal.subject;
  const message = 'this request needs an approver other than the person who made it';
  return rejecterFault(needs, by) ?? (isSelf ? new GateError('self_approval', message) : undefined);
}

/** What is still needed after these approvals, or nothing once they suffice. */
export function missingFor(needs: Needs, signoffs: readonly Signoff[]): Missing | undefined {
  const counted = signoffs.filter(({ by }) => !eligibilityFault(needs, by));
  const roles = needs.approverRoles.filter((role) => !counted.some(({ by }) => by.roles?.includes(role)));
  const people = Math.max((needs.quorum ?? 1) - counted.length, roles.length > 0 ? 1 : 0);
  return people > 0 ? { people, roles } : undefined;
}

/** Why this person's approval would not bring a request any nearer. */
export function approverFault(needs: Needs, signoffs: readonly Signoff[], by: Principal): GateError | undefined {
  const fault = eligibilityFault(needs, by);
  if (fault) return fault;
  const others = signoffs.filter((signoff) => signoff.by.subject !== by.subject);
  const { roles = [] } = missingFor(needs, signoffs) ?? {};
  // Someone who has approved may come back only with a role that is still missing. They count once either way.
  const addsRole = roles.some((role) => by.roles?.includes(role));
  if (others.length < signoffs.length && !addsRole)
    return new GateError('already_approved', `\`${by.subject}\` has approved this request; it needs someone else`);
  return others.length >= (needs.quorum ?? 1) ? roleFault(roles, by) : undefined;
}

export function withSignoff(signoffs: readonly Signoff[], signoff: Signoff): Signoff[] {
  const earlier = signoffs.find(({ by }) => by.subject === signoff.by.subject);
  const roles = [...new Set([...(earlier?.by.roles ?? []), ...(signoff.by.roles ?? [])])];
  return [...signoffs.filter((each) => each !== earlier), { ...signoff, by: { ...signoff.by, roles } }];
}
