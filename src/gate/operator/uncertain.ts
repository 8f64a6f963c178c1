import { GateError } from '../../base/errors.js';
import type { Gate } from '../api.js';
import { currentCall, isCutOff } from '../call/cut-off.js';
import { calls, idempotencyKeyOf } from '../call/records.js';
import { lookUp, SETTLED_AS, settle } from '../call/settle.js';
import { remark } from '../inputs.js';
import type { Runtime } from '../runtime.js';
import { actorOf, everyRecord, find, pageOf } from './find.js';

/** Finds the running calls whose process or host will not report any more. */
export async function closeCutOff({ store }: Runtime, only?: string): Promise<void> {
  for await (const { tenant, key, value } of everyRecord(store, calls, { tenant: only, status: 'running' })) {
    if (isCutOff(value, Date.now())) await store.transact(tenant, (tx) => currentCall(tx, key));
  }
}

export function uncertainApi(runtime: Runtime): Gate['uncertain'] {
  const { store } = runtime;
  return {
    async list(query = {}) {
      await closeCutOff(runtime, query.tenant);
      const page = await store.list(calls, { ...pageOf(query), status: 'uncertain' });
      return page.map(({ tenant, cursor, value: { facts, at, cause = '' } }) => {
        const { callId, session, subject, tool, args } = facts;
        const idempotencyKey = idempotencyKeyOf(facts);
        return { callId, tenant, session, subject, tool, args, idempotencyKey, startedAt: at, cause, cursor };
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
