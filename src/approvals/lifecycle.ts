import { GateError } from '../base/errors.js';
import type { Args, Principal } from '../base/types.js';
import { recordKind, type Transaction } from '../store/types.js';
import type { Approval, ApprovalStatus } from './types.js';

const KEPT_MS = 7 * 86_400_000;

export interface StoredApproval {
  readonly approval: Approval;
  /** Redacted parts, which take the place of the whole ones once nothing can run any more. */
  readonly kept: Partial<Approval>;
  /** Of the files that the approver was shown. */
  readonly filesDigest?: string;
  readonly timeoutMs: number;
}

export const isOpen = ({ status }: Approval): boolean => status === 'pending' || status === 'approved';
export const isOverdue = (approval: Approval, now: number): boolean => isOpen(approval) && now >= approval.expiresAt;

export const approvals = recordKind<StoredApproval>('approval', ({ approval }) => ({
  at: approval.createdAt,
  status: approval.status,
  session: approval.session,
  keepUntil: approval.expiresAt + KEPT_MS,
}));

/** When each open request runs out, by its id. Finding the overdue ones then reads no request. */
export const deadlines = recordKind<number>('approval-deadline', (at) => ({ at, keepUntil: at + KEPT_MS }));

function announce(tx: Transaction, type: string, { id, callId, session, tool, status }: Approval): void {
  tx.emit(type, { approvalId: id, callId, session, tool, status });
}

export function fileRequest(tx: Transaction, stored: StoredApproval): void {
  tx.put(approvals, stored.approval.id, stored);
  tx.put(deadlines, stored.approval.id, stored.approval.expiresAt);
  announce(tx, 'interrupt', stored.approval);
}

/** Every change of state goes through here, so each is stored, announced and recorded alike. */
export function moveTo(
  tx: Transaction,
  stored: StoredApproval,
  status: ApprovalStatus,
  { by, comment, logged }: { by?: Principal; comment?: string; logged?: Args } = {},
): StoredApproval {
  const before = stored.approval;
  const approval: Approval = {
    ...before,
    status,
    ...(status === 'approved'
      ? { expiresAt: tx.now + stored.timeoutMs }
      : { ...stored.kept, preview: before.preview && { ...before.preview, diff: undefined } }),
    ...(status !== 'spent' && { decidedAt: status === 'expired' ? before.expiresAt : tx.now, decidedBy: by, comment }),
  };
  const moved = { ...stored, approval };
  tx.put(approvals, approval.id, moved);
  if (isOpen(approval)) tx.put(deadlines, approval.id, approval.expiresAt);
  else tx.delete(deadlines, approval.id);
  if (status === 'spent') return moved;

  announce(tx, 'interrupt.resolved', approval);
  tx.append({
    category: 'auth',
    event: `approval.${status}`,
    session: approval.session,
    tool: approval.tool,
    subject: approval.principal.subject,
    callId: approval.callId,
    approvalId: approval.id,
    fingerprint: approval.fingerprint,
    risk: approval.risk,
    approver: by?.subject,
    waitedMs: tx.now - approval.createdAt,
    ...logged,
  });
  return moved;
}

/** The approval as it stands now: one whose time has run out is closed first. */
export function currentApproval(tx: Transaction, id: string): StoredApproval | undefined {
  const stored = tx.get(approvals, id);
  return stored && isOverdue(stored.approval, tx.now) ? moveTo(tx, stored, 'expired') : stored;
}

/** Why this person may not decide a request, if they may not. */
export function approverFault(
  needs: Pick<Approval, 'approverRoles' | 'otherApprover' | 'principal'>,
  by: Principal,
): GateError | undefined {
  const missing = needs.approverRoles.filter((role) => !by.roles?.includes(role));
  if (missing.length > 0) {
    return new GateError(
      'approver_role_missing',
      `this request needs an approver with the role ${missing.join(' and ')}`,
    );
  }
  if (needs.otherApprover && by.subject === needs.principal.subject) {
    return new GateError('self_approval', 'this request needs an approver other than the person who made it');
  }
  return undefined;
}
