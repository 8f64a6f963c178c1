import { grantLists, keepAnswer, keptByApproval, keptByRejection, revokeGrant } from '../../approvals/grants.js';
import {
  approvals,
  approverFault,
  currentApproval,
  deadlines,
  isOpen,
  isOverdue,
  moveTo,
  type StoredApproval,
} from '../../approvals/lifecycle.js';
import { APPROVAL_STATUSES, type Approval, type ApprovalStatus } from '../../approvals/types.js';
import { GateError } from '../../base/errors.js';
import { suggest } from '../../base/suggest.js';
import type { Principal } from '../../base/types.js';
import type { Grant } from '../../decide/types.js';
import type { Store, Transaction } from '../../store/types.js';
import type { ActorOptions, Gate } from '../api.js';
import { checkedAmount, remark } from '../inputs.js';
import type { Runtime } from '../runtime.js';
import { actorOf, everyRecord, find, pageOf } from './find.js';

const EXPIRY_PAGE = 50;

function closeIfOverdue(tx: Transaction, id: string): void {
  const stored = currentApproval(tx, id);
  if (!stored || !isOpen(stored.approval)) tx.delete(deadlines, id);
}

/** Closes every request whose time has run out. It reads the earliest deadline first, since usually none is overdue. */
export async function expireOverdue(store: Store, tenant?: string): Promise<void> {
  for (let limit = 1; ; limit = EXPIRY_PAGE) {
    const earliest = await store.list(deadlines, { tenant, limit });
    if (!earliest[0]) return;
    const now = await store.read(earliest[0].tenant, (view) => view.now);
    const overdue = earliest.filter(({ value }) => value <= now);
    await Promise.all(overdue.map((found) => store.transact(found.tenant, (tx) => closeIfOverdue(tx, found.key))));
    if (overdue.length < limit) return;
  }
}

export function approvalsApi(runtime: Runtime): Gate['approvals'] {
  const { store } = runtime;

  /** Errors are thrown after the commit, so that an expiry or a refused approver that was noticed stays recorded. */
  async function change(
    id: string,
    options: ActorOptions,
    apply: (tx: Transaction, stored: StoredApproval, by: Principal) => StoredApproval | GateError,
  ): Promise<Approval> {
    const by = actorOf(options);
    const { tenant } = await find(store, approvals, 'request', id, by.tenant);
    const result = await store.transact(tenant, (tx) => {
      const stored = currentApproval(tx, id);
      tx.flush();
      return stored ? apply(tx, stored, by) : new GateError('not_found', `there is no request \`${id}\``);
    });
    if (result instanceof GateError) throw result;
    return structuredClone(result.approval);
  }

  function answer(
    id: string,
    status: ApprovalStatus,
    options: ActorOptions,
    text: string | undefined,
    keptBy: (approval: Approval) => Parameters<typeof keepAnswer>[3],
  ): Promise<Approval> {
    const comment = remark(text);
    const logged = { comment: comment && runtime.policy.screen.forLog(comment) };
    return change(id, options, (tx, stored, by) => {
      const { approval } = stored;
      if (approval.status !== 'pending') return closed(approval);
      // The requester may always reject their own request.
      const fault = approverFault({ ...approval, otherApprover: approval.otherApprover && status === 'approved' }, by);
      if (fault) {
        const { session, tool } = approval;
        tx.append({
          category: 'security',
          event: 'approver.refused',
          session,
          tool,
          subject: by.subject,
          approvalId: id,
          code: fault.code,
        });
        return fault;
      }
      const keeps = keptBy(approval);
      const moved = moveTo(tx, stored, status, { by, comment, logged });
      keepAnswer(tx, moved.approval, by, keeps);
      return moved;
    });
  }

  return {
    async list(query = {}) {
      const status = checkedStatus(query.status);
      await expireOverdue(store, query.tenant);
      const order = status === 'pending' ? 'oldest' : 'newest';
      const page = await store.list(approvals, { ...pageOf(query), status, order });
      return page.map(({ value, cursor }) => ({ ...value.approval, cursor }));
    },
    async count({ tenant, session, status } = {}) {
      await expireOverdue(store, tenant);
      return store.count(approvals, { tenant, session, status: checkedStatus(status) });
    },
    async get(id, { tenant } = {}) {
      const { tenant: owner, value } = await find(store, approvals, 'request', id, tenant);
      const isDue = await store.read(owner, (view) => isOverdue(value.approval, view.now));
      const current = isDue ? await store.transact(owner, (tx) => currentApproval(tx, id)) : value;
      return structuredClone((current ?? value).approval);
    },
    async approve(id, options) {
      if (options?.until !== undefined && checkedAmount('until', options.until) <= Date.now())
        throw new GateError('invalid_input', '`until` has passed; it is a time in milliseconds since the epoch');
      return answer(id, 'approved', options, options?.comment, (approval) => keptByApproval(approval, options));
    },
    reject: async (id, options) =>
      answer(id, 'rejected', options, options?.reason, (approval) => keptByRejection(approval, options)),
    withdraw: (id, options) =>
      change(id, options, (tx, stored, by) =>
        isOpen(stored.approval) ? moveTo(tx, stored, 'withdrawn', { by }) : closed(stored.approval),
      ),
  };
}

function checkedStatus(status: ApprovalStatus | undefined): ApprovalStatus | undefined {
  if (status === undefined || APPROVAL_STATUSES.includes(status)) return status;
  throw new GateError('invalid_input', `unknown status \`${status}\`; ${suggest(String(status), APPROVAL_STATUSES)}`);
}

const closed = ({ id, status }: Approval): GateError =>
  new GateError('approval_closed', `request \`${id}\` is no longer waiting: it is ${status}`);

export function grantsApi({ store }: Runtime): Gate['grants'] {
  return {
    async list({ tenant, session } = {}) {
      const grants: Grant[] = [];
      for await (const { value } of everyRecord(store, grantLists, { tenant, session })) {
        grants.push(...value.filter(({ until }) => until === undefined || Date.now() < until));
      }
      return grants;
    },
    async revoke(id, options) {
      const by = actorOf(options);
      for await (const { tenant, key, value } of everyRecord(store, grantLists, { tenant: by.tenant })) {
        if (value.some((grant) => grant.id === id)) return store.transact(tenant, (tx) => revokeGrant(tx, key, id, by));
      }
      throw new GateError('not_found', `there is no grant \`${id}\``);
    },
  };
}
