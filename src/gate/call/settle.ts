import { copyArguments } from '../../decide/compile.js';
import type { Settlement } from '../../decide/definition.js';
import type { Tool } from '../../decide/tool.js';
import { giveBack } from '../../limits/totals.js';
import type { Transaction } from '../../store/types.js';
import type { Runtime } from '../runtime.js';
import { sessions } from '../session-record.js';
import { markDone, releaseAction } from './actions.js';
import { currentCall } from './cut-off.js';
import { callEntry } from './outcomes.js';
import { calls, idempotencyKeyOf } from './records.js';
import { contextOf } from './supervise.js';

export const SETTLED_AS = {
  done: { status: 'ok', text: 'It has been confirmed that this call took effect. Do not repeat it.' },
  not_done: {
    status: 'failed',
    text: 'It has been confirmed that this call did not take effect. It may be made again as a new call.',
  },
} as const;

/** Gives an uncertain call its outcome. False if there is no such call. */
export function settle(
  tx: Transaction,
  callId: string,
  as: keyof typeof SETTLED_AS,
  settledBy: string,
  comment?: unknown,
): boolean {
  const record = currentCall(tx, callId);
  if (record?.state !== 'uncertain' || !record.run) return false;
  const { facts, run } = record;
  const outcome = { ...SETTLED_AS[as], callId, findings: [], decision: run.decision };
  tx.put(calls, callId, { ...record, state: 'finished', at: tx.now, run: undefined, outcome });
  releaseAction(tx, facts);
  if (as === 'done') markDone(tx, facts, record.at);
  else giveBack(tx, run.reserved);
  tx.append(callEntry('settled', facts, run.decision, { as, settledBy, comment }));
  tx.emit('call.settled', { callId, session: facts.session, tool: facts.tool });
  tx.flush();
  return true;
}

/** Asks the tool what became of an uncertain call, and settles the call if it knows. A failed look-up gives `unknown`. */
export async function lookUp(
  { store, policy }: Runtime,
  tenant: string,
  callId: string,
  known?: Tool,
): Promise<Settlement> {
  const { record, context } = await store.read(tenant, (view) => {
    const record = view.get(calls, callId);
    return { record, context: (record && view.get(sessions, record.facts.session)?.context) ?? {} };
  });
  const call = record?.state === 'uncertain' ? record.run?.call : undefined;
  const tool = record && (known ?? policy.registry.own.get(record.facts.tool));
  if (!record || !call || !tool?.labels.lookUp || tool.labels.source !== record.facts.source) return 'unknown';

  const { subject, roles = [], agent, session } = record.facts;
  const requester = { principal: { subject, tenant, roles }, agent, session, context };
  const signal = AbortSignal.timeout(tool.timeoutMs);
  const ids = { callId, idempotencyKey: idempotencyKeyOf(record.facts) };
  const runContext = contextOf({ requester }, call, ids, () => signal);
  const asked = (async () => tool.labels.lookUp?.(copyArguments(call.args), runContext))();
  const timedOut = new Promise<undefined>((resolve) => signal.addEventListener('abort', () => resolve(undefined)));
  const answer = await Promise.race([asked, timedOut]).catch(() => undefined);
  if (answer !== 'done' && answer !== 'not_done') return 'unknown';
  await store.transact(tenant, (tx) => settle(tx, callId, answer, 'status look-up'));
  return answer;
}
