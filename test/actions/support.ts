import { onTestFinished } from 'vitest';
import { toolLabels } from '../../src/policy/schema/tool.js';
import { httpTool } from '../../src/tools/actions/index.js';

export const ACTION_ID = 'act-0001';
export const home = process.env.GATELATCH_HOME;

export const inputOf = (...names) => ({
  type: 'object',
  properties: Object.fromEntries(names.map((name) => [name, {}])),
});

/** The tool `refund`, called by alice of acme. */
export function action(labels, { provider, actions } = {}) {
  const env = { home, policy: { document: { actions } }, onClose: onTestFinished };
  const tool = httpTool('refund', toolLabels.parse(labels), env, provider);
  const context = (more) => ({
    principal: { subject: 'alice', tenant: 'acme', roles: ['SUPPORT'] },
    agent: 'desk',
    idempotencyKey: ACTION_ID,
    signal: new AbortController().signal,
    ...more,
  });
  return {
    run: (args = {}, more = {}) => tool.run(args, context(more)),
    lookUp: (args = {}) => tool.lookUp(args, context()),
  };
}

export const errorOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error('it did not throw')),
    (error) => error,
  );
