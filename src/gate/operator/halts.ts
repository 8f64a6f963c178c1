import { GateError } from '../../base/errors.js';
import { listOf } from '../../base/lists.js';
import { suggest } from '../../base/suggest.js';
import { DEFAULT_TENANT, type Principal } from '../../base/types.js';
import type { Transaction } from '../../store/types.js';
import type { Gate, Halt, HaltTarget } from '../api.js';
import { HALTS, haltLists } from '../halts.js';
import { checkTypos, optionalName, remark } from '../inputs.js';
import type { Runtime } from '../runtime.js';
import { sessions } from '../session-record.js';
import { Credentials } from './credentials.js';
import { actorOf, everyRecord, find } from './find.js';
import { checkTenant, declaredTenants, inTenant } from './tenants.js';

/** The `tenant` that it gives is absent only for a person who reaches every tenant and named none. */
function checkedTarget(target: HaltTarget, by: Principal): HaltTarget {
  // A target that names nothing is the whole tenant.
  checkTypos('target', target, ['tenant', 'session', 'agent']);
  const session = optionalName('session', target.session);
  const agent = optionalName('agent', target.agent);
  if (session !== undefined && agent !== undefined)
    throw new GateError('invalid_input', 'name a session or an agent, not both');
  const tenant = optionalName('tenant', target.tenant) ?? by.tenant;
  if (by.tenant !== undefined && tenant !== by.tenant)
    throw new GateError('not_found', `there is no tenant \`${tenant}\``);
  return { tenant, session, agent };
}

/** Where the agent has a session or a token. One that only the policy knows is in the tenants that the policy knows. */
async function tenantsOfAgent(runtime: Runtime, agent: string, tenant: string | undefined): Promise<string[]> {
  const { store, policy } = runtime;
  const known = new Set(Object.keys(policy.document.agents ?? {}));
  const isDeclared = known.has(agent);
  if (isDeclared && tenant !== undefined) return [tenant];
  const tenants = new Set(isDeclared ? declaredTenants(runtime) : []);
  const note = (name: string | undefined, where: string): void => {
    if (name !== undefined) known.add(name);
    if (name === agent) tenants.add(where);
  };
  for await (const found of everyRecord(store, sessions, { tenant, order: 'newest' })) {
    note(found.value.agent, found.tenant);
    if (tenant !== undefined && tenants.size > 0) return [tenant];
  }
  for (const held of await new Credentials(store).list(tenant)) note(held.agent, held.principal.tenant);
  if (tenants.size > 0) return [...tenants];
  const advice = known.size > 0 ? suggest(agent, [...known]) : 'no session, token or policy names one';
  throw new GateError('not_found', `there is no agent \`${agent}\`${inTenant(tenant)}; ${advice}`);
}

async function tenantsToHalt(runtime: Runtime, { tenant, session, agent }: HaltTarget): Promise<string[]> {
  if (session !== undefined) return [(await find(runtime.store, sessions, 'session', session, tenant)).tenant];
  return agent === undefined ? [tenant ?? DEFAULT_TENANT] : tenantsOfAgent(runtime, agent, tenant);
}

const isOf = (halt: Halt, { session, agent }: HaltTarget): boolean => halt.session === session && halt.agent === agent;
const otherHalts = (tx: Transaction, target: HaltTarget): Halt[] =>
  (tx.get(haltLists, HALTS) ?? []).filter((halt) => !isOf(halt, target));

export function haltsApi(runtime: Runtime): Pick<Gate, 'halt' | 'resume' | 'halts'> {
  const { store } = runtime;

  function resumeRoles(): readonly string[] | undefined {
    const named = runtime.policy.document.halts?.resumeRole;
    return named === undefined ? undefined : listOf(named);
  }

  async function halts({ tenant }: HaltTarget = {}): Promise<Halt[]> {
    const all: Halt[] = [];
    for await (const { value } of everyRecord(store, haltLists, { tenant })) all.push(...value);
    return all;
  }

  return {
    halts,
    async halt(given, options) {
      const by = actorOf(options);
      const target = checkedTarget(given, by);
      if (given.tenant && target.tenant) await checkTenant(runtime, target.tenant);
      const { session, agent } = target;
      const reason = remark(options.reason);
      const logged = { session, agent, subject: by.subject, reason: reason && runtime.policy.screen.forLog(reason) };
      const haltIn = (tenant: string): Promise<void> =>
        store.transact(tenant, (tx) => {
          const roles = resumeRoles() ?? tx.get(haltLists, HALTS)?.find((each) => isOf(each, target))?.resumeRoles;
          const halt = { tenant, session, agent, by: by.subject, reason, at: tx.now, resumeRoles: roles };
          tx.put(haltLists, HALTS, [...otherHalts(tx, target), halt]);
          tx.append({ category: 'ops', event: 'halt.set', ...logged });
          tx.emit('halt', { session, agent });
          tx.flush();
        });
      await Promise.all((await tenantsToHalt(runtime, target)).map(haltIn));
    },
    async resume(given, options) {
      const by = actorOf(options);
      const target = checkedTarget(given, by);
      const { session, agent } = target;
      const tenant = target.tenant ?? ((session ?? agent) === undefined ? DEFAULT_TENANT : undefined);
      const lifted = (await halts({ tenant })).filter((halt) => isOf(halt, target));
      if (lifted.length === 0) throw new GateError('not_found', 'there is no such halt');
      if (session !== undefined && lifted.length > 1)
        throw new GateError('invalid_input', `several tenants have a session \`${session}\`; name the tenant`);
      // A halt keeps the roles that it was set under, for a command that is run without the policy.
      const needed = resumeRoles() ?? lifted.flatMap((halt) => halt.resumeRoles ?? []);
      const missing = needed.find((role) => !by.roles?.includes(role));
      if (missing) throw new GateError('approver_role_missing', `lifting this halt needs the role \`${missing}\``);
      const liftIn = (halt: Halt): Promise<void> =>
        store.transact(halt.tenant, (tx) => {
          const others = otherHalts(tx, target);
          if (others.length > 0) tx.put(haltLists, HALTS, others);
          else tx.delete(haltLists, HALTS);
          tx.append({ category: 'ops', event: 'halt.lifted', session, agent, subject: by.subject });
          tx.emit('resume', { session, agent });
          tx.flush();
        });
      await Promise.all(lifted.map(liftIn));
    },
  };
}
