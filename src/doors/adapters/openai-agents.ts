import {
  type Agent,
  type CallModelInputFilter,
  type NonStreamRunOptions,
  RunContext,
  Runner,
  RunState,
  type run,
  type StreamRunOptions,
} from '@openai/agents';
import { GateError } from '../../base/errors.js';
import type { Session } from '../../gate/session-api.js';
import { AgentGuard, type AnyAgent } from './agents-sdk/agents.js';
import { entriesOf } from './agents-sdk/items.js';
import { watchModels } from './agents-sdk/model.js';
import { meter, reportUsage } from './agents-sdk/usage.js';
import { Door } from './common/door.js';
import { userEntries } from './common/history.js';
import type { GuardOptions as SharedOptions } from './common/options.js';

export interface GuardOptions extends SharedOptions {
  /** Your own runner, if you have one. */
  readonly runner?: Runner;
}

export interface Guarded<A> {
  /** A copy of the agent, and of those that it hands off to. Restore a `RunState` with this one. */
  readonly agent: A;
  /** The SDK's `run`, which also marks turns, reads the history and reports tokens. */
  readonly run: typeof run;
}

type RunOptions = NonStreamRunOptions<unknown> | StreamRunOptions<unknown>;

/** Guards an agent's function tools, its MCP servers' tools and its handoffs. Your agent is not changed. */
// biome-ignore lint/suspicious/noExplicitAny: as the SDK bounds its own agents
export async function guard<A extends Agent<any, any>>(
  session: Session,
  agent: A,
  options: GuardOptions = {},
): Promise<Guarded<A>> {
  const door = new Door(session, options, ['runner']);
  if (typeof agent?.getAllTools !== 'function')
    throw new GateError('invalid_input', 'the second argument must be an `Agent`');
  const agents = new AgentGuard(door);
  const guarded = agents.copy(agent);
  await agents.declare();
  const { runner = new Runner() } = options;
  watchModels(runner);

  async function guardedRun(first: AnyAgent, input: Parameters<typeof run>[1], given: RunOptions = {}) {
    const isResumed = input instanceof RunState;
    if (isResumed && !agents.isCopy(input._currentAgent)) {
      const remedy = 'restore it with the `agent` that `guard` returned';
      throw new GateError('invalid_input', `this \`RunState\` would run unguarded tools: ${remedy}`);
    }
    const context = given.context instanceof RunContext ? given.context : new RunContext(given.context);
    const usage = isResumed ? input.usage : context.usage;
    meter(usage);
    if (isResumed) agents.expectPaused(usage);
    // The SDK picks a step's tools before it shows the history, and top-K needs the turn by then.
    const opening = isResumed ? [] : typeof input === 'string' ? userEntries(input) : entriesOf(input);
    await door.read(opening, { asking: true });
    const told = opening.flatMap((entry) => (entry.is === 'user' ? entry.text : []));
    const ownFilter = given.callModelInputFilter ?? runner.config.callModelInputFilter;
    const callModelInputFilter: CallModelInputFilter = async (step) => {
      agents.expectReply(usage);
      await reportUsage(door, usage);
      await door.read(entriesOf(step.modelData.input), { told });
      return ownFilter ? ownFilter(step) : step.modelData;
    };
    // A call of a hidden tool would otherwise end the run.
    const settings = { toolNotFoundBehavior: 'return_error_to_model', ...given, callModelInputFilter } as const;
    const running = runner.run(agents.copy(first), input, { ...settings, ...(!isResumed && { context }) } as never);
    const report = () => reportUsage(door, usage);
    if (!given.stream) return running.finally(report);
    const stream = (await running) as unknown as { completed: Promise<void> };
    const completed = stream.completed.finally(report);
    // As the SDK's own promise, it may go unawaited.
    completed.catch(() => {});
    return Object.defineProperty(stream, 'completed', { value: completed });
  }
  return { agent: guarded as A, run: guardedRun as typeof run };
}
