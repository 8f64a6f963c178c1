import { describe, expect, test, vi } from 'vitest';
import { unavailable } from '../../src/store/errors.js';
import { openStore } from '../../src/store/open.js';
import { useBackends } from '../store/backends.js';
import { testGate } from '../support/gate.js';
import { Journal } from './journal.js';
import { gateOptions, makeCall, openTurn } from './workload.js';

// The spy gives the test the store that the gate opened.
vi.mock('../../src/store/open.js', { spy: true });

const OPERATIONS = ['transact', 'read', 'list', 'count', 'events', 'lastEventId'];

/** Makes the store's `plan.failAt`th operation fail: before it is carried out, or after it, like an answer that is lost. */
function sabotage(store, plan, when) {
  for (const name of OPERATIONS) {
    const real = store[name];
    store[name] = async (...args) => {
      if (++plan.done !== plan.failAt) return real(...args);
      if (when === 'after') await real(...args);
      throw unavailable(store.location, 'an injected fault');
    };
  }
}

describe.each(useBackends())('$name', (backend) => {
  test.each(['before', 'after'])('each store operation of a turn fails in turn, %s it is carried out', async (when) => {
    const journal = new Journal();
    const { note } = journal;
    const { tools, policy } = gateOptions(note);
    const gate = await testGate({ store: await backend.create(), tools, policy: { ...policy, audit: undefined } });
    const plan = { done: 0, failAt: 0 };
    sabotage(await openStore.mock.results.at(-1).value, plan, when);

    /** An approved write, a plain write and a read. Says whether all three were answered `ok`. */
    async function turn(number) {
      const toldBefore = journal.told.length;
      const session = await openTurn(gate, number, note);
      for (const index of session ? [0, 1, 2] : []) await makeCall(gate, session, index, note);
      return journal.told.slice(toldBefore).filter(({ told }) => told === 'ok').length === 3;
    }

    expect(await turn(0)).toBe(true);
    const operations = plan.done;
    expect(operations).toBeGreaterThan(10);
    for (let failAt = 1; failAt <= operations; failAt++) {
      Object.assign(plan, { done: 0, failAt });
      await turn(failAt);
      // The agent tries everything again, with the same ids.
      await turn(failAt);
    }
    plan.failAt = 0;
    expect(await turn(operations + 1)).toBe(true);
    expect((await journal.check(gate)).refusals).toBeGreaterThan(operations / 2);
  });
});
