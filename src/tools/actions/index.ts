import type { Args } from '../../base/types.js';
import type { RunContext, Settlement, ToolDefinition } from '../../decide/definition.js';
import type { ToolLabels } from '../../policy/schema/tool.js';
import type { ToolEnvironment } from '../environment.js';
import { type Endpoint, readDeclaration } from './declaration.js';
import { connections } from './exchange.js';
import { outcomeOf, settlementOf } from './outcome.js';
import { buildRequest } from './request.js';
import { compileResultCheck, type ResultCheck } from './result-check.js';
import { exchangeWithRetries } from './retry.js';
import { ownTokens, type TokenProvider } from './tokens.js';

export { actionKeys, type TokenProvider } from './tokens.js';

const TIMEOUT_SECONDS = 30;
const READ_RETRIES = 2;

/** Runs a tool that the policy declares with `http`. Throws `policy_invalid` for a declaration that cannot work. */
export function httpTool(
  name: string,
  labels: ToolLabels,
  env: ToolEnvironment,
  tokenProvider: TokenProvider = ownTokens(env),
): Pick<ToolDefinition, 'run' | 'lookUp'> {
  const action = readDeclaration(name, labels);
  const { timeout, retries = READ_RETRIES } = action.http;
  const pool = connections({ reuse: action.isRead });
  env.onClose(pool.close);
  let checkResult: ResultCheck | undefined;

  const send = (endpoint: Endpoint, args: Args, context: RunContext, furtherAttempts: number) =>
    withDeadline(timeout || TIMEOUT_SECONDS, context.signal, async (signal) => {
      const request = await buildRequest(action, endpoint, args, { ...context, signal }, tokenProvider);
      return { request, result: await exchangeWithRetries(pool, request, furtherAttempts, signal) };
    });

  async function run(args: Args, context: RunContext): Promise<unknown> {
    // Before sending: a schema that does not compile must not surface after a write has been made.
    if (labels.result) checkResult ??= await compileResultCheck(labels.result);
    const { request, result } = await send(action.call, args, context, action.isRead ? retries : 0);
    return outcomeOf(action, request, result, context, checkResult);
  }

  const statusEndpoint = action.lookUp;
  if (!statusEndpoint) return { run };
  return {
    run,
    async lookUp(args: Args, context: RunContext): Promise<Settlement> {
      const { request, result } = await send(statusEndpoint, args, context, retries);
      return settlementOf(action, request, result, context);
    },
  };
}

async function withDeadline<T>(seconds: number, outer: AbortSignal, work: (signal: AbortSignal) => Promise<T>) {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(new DOMException('timed out', 'TimeoutError')), seconds * 1000);
  try {
    return await work(AbortSignal.any([outer, deadline.signal]));
  } finally {
    clearTimeout(timer);
  }
}
