// What an operator halts or revokes must exist.
import { describe, expect, test } from 'vitest';
import { useBackends } from '../store/backends.js';
import { by, testGate } from '../support/gate.js';

const tools = { look: { effect: 'read', run: () => 'seen' } };

describe.each(useBackends())('on $name', (backend) => {
  async function world(policy?) {
    const store = await backend.create();
    const gate = await testGate({ store, tools, policy });
    const open = (tenant, agent) => gate.session({ agent, principal: { subject: 'ana', tenant } });
    const passing = (...sessions) =>
      Promise.all(sessions.map(async (each) => (await each.call({ tool: 'look' })).status === 'ok'));
    return { store, gate, open, passing };
  }

  test('an agent is halted and resumed in each tenant that has it, unless one is named', async () => {
    const { gate, open, passing } = await world();
    const all = [await open('acme', 'billing'), await open('globex', 'billing'), await open('acme', 'support')];
    await gate.halt({ agent: 'billing' }, { by });
    expect(await passing(...all)).toEqual([false, false, true]);
    await gate.resume({ agent: 'billing' }, { by });
    await gate.halt({ agent: 'billing' }, { by: { ...by, tenant: 'acme' } });
    expect(await passing(...all)).toEqual([false, true, true]);
  });

  test('a name that matches nothing halts nothing', async () => {
    const { gate, open } = await world();
    await open('acme', 'billing');
    for (const agent of ['Billing', 'biling', 'billing '])
      await expect(gate.halt({ agent }, { by })).rejects.toThrow('did you mean `billing`?');
    await expect(gate.halt({ tenant: 'acne' }, { by })).rejects.toThrow('did you mean `acme`?');
    const stranger = { by: { ...by, tenant: 'globex' } };
    await expect(gate.halt({ agent: 'billing' }, stranger)).rejects.toThrow('no session, token or policy names one');
    expect(await gate.halts()).toEqual([]);
  });

  test('an agent of the policy, and the default tenant, can be halted before their first session', async () => {
    const { gate, open, passing } = await world({ agents: { billing: {}, support: {} } });
    await gate.halt({ agent: 'billing' }, { by });
    const both = [await open('default', 'billing'), await open('default', 'support')];
    expect(await passing(...both)).toEqual([false, true]);
    await (await world()).gate.halt({ tenant: 'default' }, { by });
  });

  test('only the role that the policy names lifts a halt, also through a gate without the policy', async () => {
    const { gate, store } = await world({ halts: { resumeRole: 'SECURITY' } });
    await gate.halt({}, { by });
    const bare = await testGate({ store });
    await bare.halt({}, { by });
    for (const each of [gate, bare]) await expect(each.resume({}, { by })).rejects.toThrow('the role `SECURITY`');
    await bare.resume({}, { by: { ...by, roles: ['SECURITY'] } });
    expect(await gate.halts()).toEqual([]);
  });

  test('a subject is revoked where they have been seen, and an unseen one only by force', async () => {
    const { gate, open } = await world();
    await open('acme');
    await gate.credentials.noteHolder({ subject: 'ana', tenant: 'globex', roles: [] });
    const revoke = (holder, options?) => gate.credentials.revokeSubject(holder, by, options);
    expect(await revoke({ subject: 'ana' })).toEqual(['acme', 'globex']);
    await expect(revoke({ subject: 'Ana' })).rejects.toThrow('names `Ana`');
    await expect(revoke({ subject: 'ana', tenant: 'default' })).rejects.toThrow('in tenant `default`');
    expect(await revoke({ subject: 'bo' }, { force: true })).toEqual(['default']);
  });
});
