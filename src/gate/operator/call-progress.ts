import { isOpen } from '../../approvals/lifecycle.js';
import type { Approval } from '../../approvals/types.js';
import type { View } from '../../store/types.js';
import { twinOf } from '../call/actions.js';
import { type CallRecord, calls } from '../call/records.js';
import { isConnected } from '../connections.js';
import { haltReason } from '../halts.js';
import { sessions } from '../session-record.js';

/** What became of a request's call or, while the request is open, what stands in its way. */
export interface CallProgress {
  /** For a spent approval. Absent where no outcome is kept: for a read, or a call that its host did not report. */
  readonly result?: 'running' | 'ok' | 'failed' | 'uncertain';
  /** Its session, agent or tenant is halted. */
  readonly halted?: boolean;
  /** The MCP client that made it has disconnected. */
  readonly clientGone?: boolean;
  /** The call with which the same action already took effect. */
  readonly repeats?: { readonly callId: string; readonly at: number; readonly session?: string };
}

function resultOf({ state, outcome }: CallRecord): CallProgress['result'] {
  if (state === 'running' || state === 'uncertain') return state;
  return outcome && (outcome.status === 'ok' ? 'ok' : 'failed');
}

export function callProgress(view: View, request: Approval): CallProgress {
  const { id, status, callId, session, agent, principal, connection } = request;
  const record = view.get(calls, callId);
  if (status === 'spent') return { result: record?.approvalId === id ? resultOf(record) : undefined };
  if (!isOpen(request)) return {};
  const lineage = [session, ...(view.get(sessions, session)?.ancestors ?? [])];
  const twin = record && twinOf(view, record.facts);
  return {
    halted: haltReason(view, agent, lineage) !== undefined,
    clientGone: !isConnected(view, { subject: principal.subject, connection }),
    repeats:
      twin?.is === 'done'
        ? { callId: twin.callId, at: twin.at, session: view.get(calls, twin.callId)?.facts.session }
        : undefined,
  };
}
