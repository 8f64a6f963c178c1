import { extend } from '../../limits/budget.js';
import { NO_LOOPS, updateMeter } from '../../limits/meter.js';
import type { Gate } from '../api.js';
import { checkedAmount, checkKeys } from '../inputs.js';
import type { Runtime } from '../runtime.js';
import { sessions } from '../session-record.js';
import { actorOf, find, pageOf } from './find.js';

const UNITS = { turn: ['calls', 'seconds', 'tokens'], run: ['seconds', 'tokens'] };

export function sessionsApi({ store }: Runtime): Gate['sessions'] {
  return {
    async list(query) {
      const page = await store.list(sessions, { ...pageOf(query), order: 'newest' });
      return page.map(({ tenant, cursor, value: { id, subject, agent, ancestors, createdAt, lastAt } }) => {
        return { id, tenant, subject, agent, parent: ancestors[0], createdAt, lastAt, cursor };
      });
    },
    async extend(id, options) {
      const by = actorOf(options);
      checkKeys('option', options, ['by', 'turn', 'run']);
      const amounts = (span: 'turn' | 'run'): Record<string, number> => {
        checkKeys(`${span} amount`, options[span] ?? {}, UNITS[span]);
        const given = Object.entries(options[span] ?? {}).filter(([, amount]) => amount !== undefined);
        return Object.fromEntries(given.map(([unit, amount]) => [unit, checkedAmount(`${span}.${unit}`, amount)]));
      };
      const extension = { turn: amounts('turn'), run: amounts('run') };
      const { tenant, value } = await find(store, sessions, 'session', id, by.tenant);
      await store.transact(tenant, (tx) => {
        updateMeter(tx, id, ({ budget }) => ({ budget: extend(budget, extension, tx.now), ...NO_LOOPS }));
        tx.append({
          category: 'billing',
          event: 'budget.extended',
          session: id,
          subject: value.subject,
          approver: by.subject,
          ...extension,
        });
      });
    },
  };
}
