import { onTestFinished, vi } from 'vitest';
import { objectOf, testGate } from '../support/gate.js';

/** A gate with one read and one write, whose runs are counted. */
export async function desk({ policy = {}, refund = {}, lookup = {}, session = {}, ...options } = {}) {
  const runs = { lookup: [], refund: [] };
  const tools = {
    lookup: {
      description: 'Look up an order.',
      input: objectOf({ order: { type: 'integer' } }, []),
      effect: 'read',
      output: 'trusted',
      run: (args) => `order ${runs.lookup.push(args)}`,
      ...lookup,
    },
    refund: {
      description: 'Refund an order.',
      input: objectOf({ amount: { type: 'integer' } }),
      output: 'trusted',
      run: async (args) => ({ refunds: runs.refund.push(args) }),
      ...refund,
    },
  };
  const gate = await testGate({ policy, tools, ...options });
  return { gate, runs, session: await gate.session(session) };
}

export const LOOKUP = { tool: 'lookup', args: {} };
export const refundOf = (amount, id?) => ({ id, tool: 'refund', args: { amount } });

/** Gives a function that moves the clock on by so many seconds. Timers stay real. */
export function movableClock() {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  return (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);
}
