import { groupBy } from '../../base/group-by.js';
import { extend, firstSpent } from '../../limits/budget.js';
import { appliedLimits, limitStatus, NO_LOOPS, updateMeter } from '../../limits/meter.js';
import { limitsFor } from '../../limits/settings.js';
import type { LimitStatus } from '../../limits/types.js';
import type { Listed, View } from '../../store/types.js';
import type { Gate } from '../api.js';
import { checkedAmount, checkKeys, optionalName } from '../inputs.js';
import type { Runtime } from '../runtime.js';
import { type SessionRecord, sessions } from '../session-record.js';
import { actorOf, everyRecord, find, pageOf } from './find.js';

const UNITS = { turn: ['calls', 'seconds', 'tokens'], run: ['seconds', 'tokens'] };

const mentions = ({ id, agent, subject }: SessionRecord, search: string): boolean =>
  [id, agent, subject].some((text) => text?.toLowerCase().includes(search.toLowerCase()));

export function sessionsApi(runtime: Runtime): Gate['sessions'] {
  const { store } = runtime;

  function statusOf(view: View, tenant: string, { id, agent }: SessionRecord): LimitStatus {
    const limits = appliedLimits(view, id) ?? limitsFor(runtime.policy.forTenant(tenant).document, agent, tenant);
    return limitStatus(view, id, limits);
  }

  return {
    async list(query) {
      const { limit, ...page } = pageOf(query);
      const search = optionalName('search', query?.search) ?? '';
      const found: Listed<SessionRecord>[] = [];
      for await (const each of everyRecord(store, sessions, { ...page, order: 'newest' })) {
        if (mentions(each.value, search) && found.push(each) === limit) break;
      }
      const spent = new Set<Listed<SessionRecord>>();
      for (const [tenant, ofTenant] of groupBy(found, (each) => each.tenant)) {
        const stopped = await store.read(tenant, (view) =>
          ofTenant.filter(({ value }) => {
            const status = statusOf(view, tenant, value);
            return status.enforced && firstSpent(status);
          }),
        );
        for (const each of stopped) spent.add(each);
      }
      return found.map((each) => {
        const {
          tenant,
          cursor,
          value: { id, subject, agent, ancestors, createdAt, lastAt },
        } = each;
        return {
          id,
          tenant,
          subject,
          agent,
          parent: ancestors[0],
          createdAt,
          lastAt,
          budgetSpent: spent.has(each),
          cursor,
        };
      });
    },
    async limits(id, options) {
      const { tenant, value } = await find(store, sessions, 'session', id, options?.tenant);
      return store.read(tenant, (view) => statusOf(view, tenant, value));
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
