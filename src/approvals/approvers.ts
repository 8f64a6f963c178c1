// Who may answer a request, and when enough people have.
import { GateError } from '../base/errors.js';
import type { Principal } from '../base/types.js';
import type { Approval, Missing, Signoff } from './types.js';

export type Needs = Pick<Approval, 'approverRoles' | 'otherApprover' | 'quorum' | 'principal' | 'standIns'>;

/** A request that the first release stored names only the one person who approved it. */
export const signoffsOf = ({ approvals, status, decidedBy, decidedAt = 0 }: Approval): readonly Signoff[] =>
  approvals ?? (status === 'approved' && decidedBy ? [{ by: decidedBy, at: decidedAt }] : []);

/** The person has the role, or the one that stands in for it since the request was escalated. */
const meets = ({ standIns }: Needs, by: Principal, role: string): boolean =>
  (by.roles ?? []).some((held) => held === role || held === standIns?.[role]);

function roleFault(needs: Needs, roles: readonly string[], by: Principal): GateError | undefined {
  if (roles.length === 0 || roles.some((role) => meets(needs, by, role))) return undefined;
  return new GateError('approver_role_missing', `this request needs an approver with the role ${roles.join(' or ')}`);
}

/** Why this person may not reject. A holder of any one of the roles may. */
export const rejecterFault = (needs: Needs, by: Principal): GateError | undefined =>
  roleFault(needs, needs.approverRoles, by);

function eligibilityFault(needs: Needs, by: Principal): GateError | undefined {
  const isSelf = needs.otherApprover && by.subject === needs.principal.subject;
  const message = 'this request needs an approver other than the person who made it';
  return rejecterFault(needs, by) ?? (isSelf ? new GateError('self_approval', message) : undefined);
}

/** What is still needed after these approvals, or nothing once they suffice. */
export function missingFor(needs: Needs, signoffs: readonly Signoff[]): Missing | undefined {
  const counted = signoffs.filter(({ by }) => !eligibilityFault(needs, by));
  const roles = needs.approverRoles.filter((role) => !counted.some(({ by }) => meets(needs, by, role)));
  const people = Math.max((needs.quorum ?? 1) - counted.length, roles.length > 0 ? 1 : 0);
  return people > 0 ? { people, roles } : undefined;
}

/** Why this person's approval would not bring a request any nearer. */
export function approverFault(needs: Needs, signoffs: readonly Signoff[], by: Principal): GateError | undefined {
  const fault = eligibilityFault(needs, by);
  if (fault) return fault;
  const others = signoffs.filter((signoff) => signoff.by.subject !== by.subject);
  const missing = missingFor(needs, signoffs);
  // An escalation can make earlier approvals suffice. The request still closes only on an answer.
  if (!missing) return undefined;
  const { roles } = missing;
  // Someone who has approved may come back only with a role that is still missing. They count once either way.
  const addsRole = roles.some((role) => meets(needs, by, role));
  if (others.length < signoffs.length && !addsRole)
    return new GateError('already_approved', `\`${by.subject}\` has approved this request; it needs someone else`);
  return others.length >= (needs.quorum ?? 1) ? roleFault(needs, roles, by) : undefined;
}

export function withSignoff(signoffs: readonly Signoff[], signoff: Signoff): Signoff[] {
  const earlier = signoffs.find(({ by }) => by.subject === signoff.by.subject);
  const roles = [...new Set([...(earlier?.by.roles ?? []), ...(signoff.by.roles ?? [])])];
  return [...signoffs.filter((each) => each !== earlier), { ...signoff, by: { ...signoff.by, roles } }];
}
