import { GateError } from '../../base/errors.js';
import { copyArguments } from '../../decide/compile.js';
import type { Settlement } from '../../decide/definition.js';
import type { Tool } from '../../decide/tool.js';
import type { Transaction } from '../../store/types.js';
import type { Gate } from '../api.js';
import { currentCall, isCutOff } from '../call/cut-off.js';
import { callEntry } from '../call/outcomes.js';
import { calls, idempotencyKeyOf, releaseAction } from '../call/records.js';
import { contextOf } from '../call/supervise.js';
import { remark } from '../inputs.js';
import type { Runtime } from '../runtime.js';
import { sessions } from '../session-record.js';
import { actorOf, everyRecord, find, pageOf } from './find.js';

const SETTLED_AS = {
  done: { status: 'ok', text: 'It has been confirmed that this call took effect. Do not repeat it.' },
  not_done: {
    status: 'failed',
    text: 'It has been confirmed that this call did not take effect. It may be made again as a new call.',
  },
} as const;

/** Finds the running calls whose process or host will not report any more. */
export async function closeCutOff({ store }: Runtime, only?: string): Promise<void> {
  for await (const { tenant, key, value } of everyRecord(store, calls, { tenant: only, status: 'running' })) {
    if (isCutOff(value, Date.now())) await store.transact(tenant, (tx) => currentCall(tx, key));
  }
}

function settle(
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
  const runContext = contextOf(
    { requester },
    call,
    { callId, idempotencyKey: idempotencyKeyOf(record.facts) },
    () => signal,
  );
  const asked = (async () => tool.labels.lookUp?.(copyArguments(call.args), runContext))();
  const timedOut = new Promise<undefined>((resolve) => signal.addEventListener('abort', () => resolve(undefined)));
  const answer = await Promise.race([asked, timedOut]).catch(() => undefined);
  if (answer !== 'done' && answer !== 'not_done') return 'unknown';
  await store.transact(tenant, (tx) => settle(tx, callId, answer, 'status look-up'));
  return answer;
}

export function uncertainApi(runtime: Runtime): Gate['uncertain'] {
  const { store } = runtime;
  return {
    async list(query = {}) {
      await closeCutOff(runtime, query.tenant);
      const page = await store.list(calls, { ...pageOf(query), status: 'uncertain' });
      return page.map(({ tenant, cursor, value: { facts, at, cause = '' } }) => {
        const { callId, session, subject, tool, args } = facts;
        return {
          callId,
          tenant,
          session,
          subject,
          tool,
          args,
          idempotencyKey: idempotencyKeyOf(facts),
          startedAt: at,
          cause,
          cursor,
        };
      });
    },
    async settle(callId, options) {
      const by = actorOf(options);
      if (!Object.hasOwn(SETTLED_AS, options.as))
        throw new GateError('invalid_input', '`as` must be `done` or `not_done`');
      const { tenant } = await find(store, calls, 'uncertain call', callId, by.tenant);
      const comment = options.comment && runtime.policy.screen.forLog(remark(options.comment));
      if (await store.transact(tenant, (tx) => settle(tx, callId, options.as, by.subject, comment))) return;
      throw new GateError('not_found', `there is no uncertain call \`${callId}\``);
    },
    async lookUp(callId, options = {}) {
      const { tenant } = await find(store, calls, 'uncertain call', callId, options.tenant);
      await store.transact(tenant, (tx) => currentCall(tx, callId));
      return lookUp(runtime, tenant, callId);
    },
  };
}
