import { DAY_MS } from '../base/time.js';
import type { Args, Principal } from '../base/types.js';
import { extendShares, releaseShares } from '../limits/totals.js';
import { recordKind, type Transaction } from '../store/types.js';
import { missingFor, signoffsOf, withSignoff } from './approvers.js';
import { publish, unsubscribe } from './notify/items.js';
import type { Schedule } from './schedule.js';
import type { Approval, ApprovalStatus } from './types.js';

const KEPT_MS = 7 * DAY_MS;

/** The arguments that an approver gave in place of the model's. `id` is the first request that was filed for them. */
export interface Correction {
  readonly id: string;
  readonly args: Args;
  readonly by: string;
}

export interface StoredApproval extends Schedule {
  readonly approval: Approval;
  /** Redacted parts, which take the place of the whole ones once nothing can run any more. */
  readonly kept: Partial<Approval>;
  /** Of the files that the approver was shown. */
  readonly filesDigest?: string;
  readonly reminded?: boolean;
  /** Where the host resolves relative paths. */
  readonly cwd?: string;
  readonly correction?: Correction;
}

export const isOpen = ({ status }: Approval): boolean => status === 'pending' || status === 'approved';
export const isOverdue = (approval: Approval, now: number): boolean => isOpen(approval) && now >= approval.expiresAt;

export const approvals = recordKind<StoredApproval>('approval', ({ approval }) => ({
  at: approval.createdAt,
  status: approval.status,
  session: approval.session,
  keepUntil: approval.expiresAt + KEPT_MS,
}));

const remindAt = ({ approval, remindMs = Infinity, reminded }: StoredApproval): number =>
  approval.status === 'pending' && !reminded ? approval.createdAt + remindMs : Infinity;
const escalateAt = ({ approval, escalateMs = Infinity }: StoredApproval): number =>
  approval.status === 'pending' && !approval.escalatedAt ? approval.createdAt + escalateMs : Infinity;
export const nextDeadline = (stored: StoredApproval): number =>
  Math.min(stored.approval.expiresAt, remindAt(stored), escalateAt(stored));

/** Each open request's `nextDeadline`, by its id. Finding the overdue ones then reads no request. */
export const deadlines = recordKind<number>('approval-deadline', (at) => ({ at, keepUntil: at + KEPT_MS }));

function announce(tx: Transaction, type: string, { id, callId, session, tool, status }: Approval): void {
  tx.emit(type, { approvalId: id, callId, session, tool, status });
}

export function fileRequest(tx: Transaction, stored: StoredApproval): void {
  tx.put(approvals, stored.approval.id, stored);
  tx.put(deadlines, stored.approval.id, nextDeadline(stored));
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
    missing: undefined,
    correctable: status === 'approved' ? before.correctable : undefined,
    ...(status === 'approved'
      ? { expiresAt: tx.now + stored.timeoutMs }
      : { ...stored.kept, preview: before.preview && { ...before.preview, diff: undefined } }),
    ...(status !== 'spent' && { decidedAt: status === 'expired' ? before.expiresAt : tx.now, decidedBy: by, comment }),
  };
  const moved = { ...stored, approval, correction: isOpen(approval) ? stored.correction : undefined };
  tx.put(approvals, approval.id, moved);
  if (isOpen(approval)) {
    tx.put(deadlines, approval.id, approval.expiresAt);
    extendShares(tx, approval.id, { expiresAt: approval.expiresAt, timeoutMs: stored.timeoutMs });
  } else {
    tx.delete(deadlines, approval.id);
    releaseShares(tx, approval.id);
  }
  publishOutcome(tx, approval);
  if (status === 'spent') return moved;

  announce(tx, 'interrupt.resolved', approval);
  logAnswer(tx, status, approval, by, logged);
  return moved;
}

function publishOutcome(tx: Transaction, approval: Approval): void {
  const { id, status, standIns, decidedAt, decidedBy, replacedBy } = approval;
  if (status !== 'pending' && status !== 'spent') {
    const approvedBy = signoffsOf(approval).map(({ by }) => by.subject);
    publish(tx, id, status, { standIns, decidedAt, decidedBy: decidedBy?.subject, approvedBy, replacedBy });
  }
  if (!isOpen(approval)) unsubscribe(tx, id);
}

/** Adds one person's approval. The request stays pending until all who are needed have given theirs. */
export function signOff(
  tx: Transaction,
  stored: StoredApproval,
  answer: { by: Principal; comment?: string; logged?: Args },
): StoredApproval {
  const { by, comment, logged } = answer;
  const signoffs = withSignoff(signoffsOf(stored.approval), { by, at: tx.now, comment });
  const approval = { ...stored.approval, approvals: signoffs, missing: missingFor(stored.approval, signoffs) };
  const signed = { ...stored, approval };
  if (!approval.missing) return moveTo(tx, signed, 'approved', answer);
  tx.put(approvals, approval.id, signed);
  announce(tx, 'interrupt.updated', approval);
  logAnswer(tx, 'partial', approval, by, logged);
  return signed;
}

function logAnswer(tx: Transaction, what: string, approval: Approval, by?: Principal, logged?: Args): void {
  tx.append({
    category: 'auth',
    event: `approval.${what}`,
    session: approval.session,
    tool: approval.tool,
    subject: approval.principal.subject,
    callId: approval.callId,
    approvalId: approval.id,
    fingerprint: approval.fingerprint,
    risk: approval.risk,
    approver: by?.subject,
    corrected: approval.proposed && true,
    waitedMs: tx.now - approval.createdAt,
    ...logged,
  });
}

/** Sends the reminder or escalates, whichever is due. An escalation takes the place of a reminder that is late. */
function followUp(tx: Transaction, stored: StoredApproval): StoredApproval {
  const escalates = tx.now >= escalateAt(stored);
  const approval = { ...stored.approval, ...(escalates && { escalatedAt: tx.now, standIns: stored.standIns }) };
  const next = { ...stored, approval, reminded: stored.reminded || tx.now >= remindAt(stored) };
  tx.put(approvals, approval.id, next);
  tx.put(deadlines, approval.id, nextDeadline(next));
  publish(tx, approval.id, escalates ? 'escalated' : 'reminder', { standIns: approval.standIns });
  if (escalates) {
    announce(tx, 'interrupt.updated', approval);
    logAnswer(tx, 'escalated', approval, undefined, { standIns: approval.standIns });
  }
  return next;
}

/** The approval as it stands now: one whose time has run out is closed first, and one that is due is followed up. */
export function currentApproval(tx: Transaction, id: string): StoredApproval | undefined {
  const stored = tx.get(approvals, id);
  if (!stored || !isOpen(stored.approval) || tx.now < nextDeadline(stored)) return stored;
  return isOverdue(stored.approval, tx.now) ? moveTo(tx, stored, 'expired') : followUp(tx, stored);
}
