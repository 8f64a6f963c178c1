import type { StoredApproval } from '../../approvals/lifecycle.js';
import { approvals } from '../../approvals/lifecycle.js';
import type { Assessment } from '../../decide/assess.js';
import type { PreparedCall } from '../../decide/compile.js';
import type { View } from '../../store/types.js';
import type { BeforeOptions } from '../session-api.js';
import type { SessionContext, Terms } from '../session-context.js';
import { type CallRecord, calls, waitingCalls, waitingKey } from './records.js';

/** Who runs the tool: the gate, the host, or nobody yet, because the host only wants the request filed. */
export type Mode = 'call' | 'before' | 'request';

/** One pass of a prepared call through the pipeline. A call that waits makes another each time that it wakes. */
export interface Attempt {
  readonly seat: SessionContext;
  readonly terms: Terms;
  readonly mode: Mode;
  readonly options: BeforeOptions;
  readonly call: PreparedCall;
  readonly assessment: Assessment;
  /** Its `callId` is that of a new call, unless `identified`. */
  readonly facts: CallRecord['facts'];
  /** The caller gave an id. */
  readonly named: boolean;
  /** The call id is settled: by the caller's id, or by an earlier pass. */
  readonly identified: boolean;
}

export interface Earlier {
  readonly record?: CallRecord;
  readonly stored?: StoredApproval;
}

/** The call that this attempt goes on with: that of its id or, with none, the one that waits with its fingerprint. */
export function earlierCall(view: View, { facts, identified, terms }: Attempt): Earlier {
  const callId = identified ? facts.callId : view.get(waitingCalls, waitingKey(facts))?.callId;
  const record = callId === undefined ? undefined : view.get(calls, callId);
  const stored = record?.state === 'waiting' && record.approvalId ? view.get(approvals, record.approvalId) : undefined;
  if (identified) return { record, stored };

  // With no id, an answer that nobody came back for is not held against the same request much later.
  const { status, decidedAt, expiresAt = 0 } = stored?.approval ?? {};
  const closedAt = status === 'rejected' ? (decidedAt ?? 0) : expiresAt;
  return !stored || status === 'withdrawn' || view.now > closedAt + terms.policy.approvalTimeoutMs
    ? {}
    : { record, stored };
}

/** The host's own prompt will do, unless the policy wants a particular approver. */
export const hostMayAsk = ({ options, assessment, call }: Attempt): boolean =>
  options.hostAsks === true && assessment.approverRoles.length === 0 && !call.tool.labels.otherApprover;
