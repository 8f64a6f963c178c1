import { GateError } from '../../base/errors.js';
import { DEFAULT_TENANT } from '../../base/types.js';
import { extend } from '../../limits/budget.js';
import { NO_LOOPS, updateMeter } from '../../limits/meter.js';
import type { ActorOptions, Gate, Halt, HaltTarget } from '../api.js';
import { HALTS, haltLists } from '../halts.js';
import { checkedAmount, checkKeys, checkSlips, optionalName, remark } from '../inputs.js';
import type { Runtime } from '../runtime.js';
import { sessions } from '../session-record.js';
import { actorOf, everyRecord, find, pageOf } from './find.js';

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

export function haltsApi(runtime: Runtime): Pick<Gate, 'halt' | 'resume' | 'halts'> {
  const { store } = runtime;

  async function change(
    event: 'halt' | 'resume',
    target: HaltTarget,
    options: ActorOptions & { reason?: string },
  ): Promise<void> {
    const by = actorOf(options);
    // A target that names nothing is the whole tenant.
    checkSlips('target', target, ['tenant', 'session', 'agent']);
    const session = optionalName('session', target.session);
    const agent = optionalName('agent', target.agent);
    if (session !== undefined && agent !== undefined)
      throw new GateError('invalid_input', 'name a session or an agent, not both');
    const named = optionalName('tenant', target.tenant) ?? by.tenant;
    if (by.tenant !== undefined && named !== by.tenant)
      throw new GateError('not_found', `there is no tenant \`${named}\``);
    // Halting a misspelt session must not look like success.
    const mustFind = session !== undefined && (event === 'halt' || named === undefined);
    const tenant = mustFind
      ? (await find(store, sessions, 'session', session, named)).tenant
      : (named ?? DEFAULT_TENANT);
    const reason = remark(options.reason);
    const loggedReason = reason && runtime.policy.screen.forLog(reason);

    await store.transact(tenant, (tx) => {
      const before = tx.get(haltLists, HALTS) ?? [];
      const halts: Halt[] = before.filter((halt) => halt.session !== session || halt.agent !== agent);
      if (event === 'halt') halts.push({ tenant, session, agent, by: by.subject, reason, at: tx.now });
      else if (halts.length === before.length) throw new GateError('not_found', 'there is no such halt');
      if (halts.length > 0) tx.put(haltLists, HALTS, halts);
      else tx.delete(haltLists, HALTS);
      const logged = event === 'halt' ? 'halt.set' : 'halt.lifted';
      tx.append({ category: 'ops', event: logged, session, agent, subject: by.subject, reason: loggedReason });
      tx.emit(event, { session, agent });
      tx.flush();
    });
  }

  return {
    halt: (target, options) => change('halt', target, options),
    resume: (target, options) => change('resume', target, options),
    async halts({ tenant } = {}) {
      const halts: Halt[] = [];
      for await (const { value } of everyRecord(store, haltLists, { tenant })) halts.push(...value);
      return halts;
    },
  };
}
