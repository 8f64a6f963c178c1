import { approverFault, rejecterFault, signoffsOf } from '../../approvals/approvers.js';
import { grantLists, keepAnswer, keptByApproval, keptByRejection, revokeGrant } from '../../approvals/grants.js';
import {
  approvals,
  currentApproval,
  deadlines,
  isOpen,
  moveTo,
  nextDeadline,
  type StoredApproval,
  signOff,
} from '../../approvals/lifecycle.js';
import { APPROVAL_STATUSES, type Approval, type ApprovalStatus, type ApproveOptions } from '../../approvals/types.js';
import { GateError } from '../../base/errors.js';
import { suggest } from '../../base/suggest.js';
import type { Args, Principal } from '../../base/types.js';
import type { Grant } from '../../decide/types.js';
import type { Store, Transaction } from '../../store/types.js';
import type { ActorOptions, Gate } from '../api.js';
import { isConnected } from '../connections.js';
import { checkedAmount, checkKeys, optionalName, remark } from '../inputs.js';
import type { Runtime } from '../runtime.js';
import { notify } from '../steps/approve.js';
import { type Corrected, checkCorrection, replaceRequest } from './correct.js';
import { actorOf, everyRecord, find, pageOf } from './find.js';

const EXPIRY_PAGE = 50;
/** A misspelt `args` would approve the call as it was proposed. */
const APPROVE_OPTIONS: readonly (keyof ApproveOptions)[] = [
  'by',
  'via',
  'args',
  'comment',
  'remember',
  'always',
  'until',
];

function closeIfOverdue(tx: Transaction, id: string): void {
  const stored = currentApproval(tx, id);
  if (!stored || !isOpen(stored.approval)) tx.delete(deadlines, id);
}

/** Closes, reminds of or escalates every request whose time for it has come. It reads the earliest deadline first, since usually none is overdue. */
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
    runtime.policy.notifier?.wake();
    if (result instanceof GateError) throw result;
    return structuredClone(result.approval);
  }

  /** Records a person's answer to a pending request, if `faultOf` has nothing against them. */
  function answer(
    id: string,
    options: ActorOptions & { readonly via?: string },
    text: string | undefined,
    faultOf: (approval: Approval, by: Principal) => GateError | undefined,
    apply: (
      tx: Transaction,
      stored: StoredApproval,
      answer: { by: Principal; comment?: string; logged: Args },
    ) => StoredApproval,
  ): Promise<Approval> {
    const comment = remark(text);
    const logged = {
      comment: comment && runtime.policy.screen.forLog(comment),
      via: optionalName('via', options?.via),
    };
    return change(id, options, (tx, stored, by) => {
      const { approval } = stored;
      if (approval.status !== 'pending') return closed(approval);
      const fault = faultOf(approval, by);
      if (!fault) return apply(tx, stored, { by, comment, logged });
      const entry = {
        session: approval.session,
        tool: approval.tool,
        subject: by.subject,
        approvalId: id,
        code: fault.code,
      };
      tx.append({ category: 'security', event: 'approver.refused', ...entry });
      return fault;
    });
  }

  /** Only someone who could approve the request as it stands gets a correction checked, since that runs look-ups. */
  async function correctionFor(id: string, options: ApproveOptions): Promise<Corrected | undefined> {
    const by = actorOf(options);
    const { value } = await find(store, approvals, 'request', id, by.tenant);
    const mayCorrect = value.approval.status === 'pending' && !approverFault(value.approval, [], by);
    return mayCorrect ? checkCorrection(runtime, value, options.args) : undefined;
  }

  async function approve(id: string, options: ApproveOptions): Promise<Approval> {
    checkKeys('option', options ?? {}, APPROVE_OPTIONS);
    if (options?.until !== undefined && checkedAmount('until', options.until) <= Date.now())
      throw new GateError('invalid_input', '`until` has passed; it is a time in milliseconds since the epoch');
    const corrected = options?.args === undefined ? undefined : await correctionFor(id, options);
    const faultOf = (approval: Approval, by: Principal): GateError | undefined =>
      approverFault(approval, corrected ? [] : signoffsOf(approval), by);
    return answer(id, options, options?.comment, faultOf, (tx, given, said) => {
      const stored = corrected ? replaceRequest(tx, runtime, given, corrected, said.by) : given;
      const keeps = keptByApproval(stored.approval, options);
      // If this answer completes the request, its call to answer is dropped unsent, and only the answer is announced.
      if (corrected) notify(tx, runtime.policy, stored);
      const signed = signOff(tx, stored, said);
      if (signed.approval.status === 'approved') keepAnswer(tx, signed.approval, said.by, keeps);
      else if (options.remember || options.always)
        throw new GateError('invalid_input', 'only the approval that completes a request can be remembered');
      return signed;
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
      const isDue = await store.read(owner, (view) => isOpen(value.approval) && view.now >= nextDeadline(value));
      const current = isDue ? await store.transact(owner, (tx) => currentApproval(tx, id)) : value;
      return structuredClone((current ?? value).approval);
    },
    approve,
    reject: async (id, options) =>
      answer(id, options, options?.reason, rejecterFault, (tx, stored, said) => {
        const rejected = moveTo(tx, stored, 'rejected', said);
        keepAnswer(tx, rejected.approval, said.by, keptByRejection(stored.approval, options));
        return rejected;
      }),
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

function closed({ id, status, replacedBy }: Approval): GateError {
  const now = replacedBy ? `was corrected, and is now request \`${replacedBy}\`` : `is ${status}`;
  return new GateError('approval_closed', `request \`${id}\` is no longer waiting: it ${now}`);
}

export function grantsApi({ store }: Runtime): Gate['grants'] {
  return {
    async list({ tenant, session } = {}) {
      const grants: Grant[] = [];
      for await (const list of everyRecord(store, grantLists, { tenant, session })) {
        const live = list.value.filter(({ until }) => until === undefined || Date.now() < until);
        grants.push(...(await store.read(list.tenant, (view) => live.filter((grant) => isConnected(view, grant)))));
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
