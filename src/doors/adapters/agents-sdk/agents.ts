import { randomUUID } from 'node:crypto';
import { Agent, type FunctionTool, type Handoff, type RunContext, type Tool, type Usage } from '@openai/agents';
import { sha256 } from '../../../base/digest.js';
import { UncertainError } from '../../../base/errors.js';
import { parsedJson } from '../../../base/json.js';
import { longIntegersIn } from '../../../base/long-integers.js';
import type { ListedTool } from '../../../gate/session-api.js';
import type { Call } from '../common/call.js';
import { copyWith } from '../common/copy.js';
import { type Door, type Execution, isDelivered } from '../common/door.js';
import { resultOf, splitMedia } from '../common/present.js';
import type { Changes, HostTool } from '../common/toolset.js';
import { watchedModel } from './model.js';
import { isMetered, reportUsage } from './usage.js';

// biome-ignore lint/suspicious/noExplicitAny: as the SDK bounds its own agents
export type AnyAgent = Agent<any, any>;
type Details = NonNullable<Parameters<FunctionTool['invoke']>[2]>;
/** One of the gate's own tools has no `invoke`. */
type Original = Omit<FunctionTool, 'invoke'> & Partial<Pick<FunctionTool, 'invoke'>>;

/** The SDK catches what a tool throws, and returns these words instead. */
const CAUGHT = 'An error occurred while running the tool. Please try again.';
const CAUGHT_UNCERTAIN = `${CAUGHT} Error: UncertainError: `;

const hostTool = (tool: Tool): HostTool =>
  tool.type === 'function'
    ? { name: tool.name, description: tool.description, schema: tool.parameters }
    : { name: tool.name, runsElsewhere: true };

const ownTool = ({ name, description, input }: ListedTool): Original => ({
  ...{ type: 'function', name, description, parameters: input as FunctionTool['parameters'], strict: false },
  needsApproval: async () => false,
  isEnabled: async () => true,
});

/** The tool's own code that looks at a result gets the screened value, and not the text that the model reads. */
function readersOf(tool: Original, delivered: ReadonlyMap<string | undefined, unknown>): Partial<FunctionTool> {
  const { outputGuardrails, customDataExtractor } = tool;
  const untagged = <Data extends { toolCall: { callId: string }; output: unknown }>(data: Data): Data => ({
    ...data,
    output: delivered.get(data.toolCall.callId) ?? data.output,
  });
  return {
    outputGuardrails: outputGuardrails?.map((rail) => ({ ...rail, run: (data) => rail.run(untagged(data)) })),
    customDataExtractor: customDataExtractor && ((data) => customDataExtractor(untagged(data))),
  };
}

/** Makes the guarded copies of the agents of one run. */
export class AgentGuard {
  readonly #copies = new Map<AnyAgent, AnyAgent>();
  /** Keyed by the run's usage object, which identifies the run. */
  readonly #replies = new WeakMap<Usage, string>();

  constructor(readonly door: Door) {}

  /** The run is about to ask the model, so the calls that follow are new, whatever their ids. */
  expectReply(run: Usage): void {
    this.#replies.set(run, randomUUID());
  }

  /** The run goes on with the calls that paused. */
  expectPaused(run: Usage): void {
    this.#replies.delete(run);
  }

  isCopy(agent: AnyAgent): boolean {
    return this.#copies.get(agent) === agent;
  }

  /** The SDK asks an agent for its tools at every step, which is where its MCP servers' tools join them. */
  copy(agent: AnyAgent): AnyAgent {
    const known = this.#copies.get(agent);
    if (known) return known;
    const copy = copyWith(agent, {
      model: watchedModel(agent.model),
      clone: (config: object) => this.copy(agent.clone(config)),
      getAllTools: async (...given: Parameters<AnyAgent['getAllTools']>) =>
        this.#toolsOf(copy, await agent.getAllTools.apply(copy, given)),
    });
    this.#copies.set(agent, copy).set(copy, copy);
    copy.handoffs = agent.handoffs.map((next) => (next instanceof Agent ? this.copy(next) : this.#handoff(next)));
    return copy;
  }

  /** Finds faults in the tools and their labels before any run. */
  async declare(): Promise<void> {
    const agents = [...new Set(this.#copies.values())];
    await this.door.tools.add(agents.flatMap(({ tools }) => tools.map(hostTool)));
    if (agents.every(({ mcpServers }) => mcpServers.length === 0)) this.door.tools.warnOfUnusedLabels();
  }

  #handoff(handoff: Handoff): Handoff {
    const onInvokeHandoff: Handoff['onInvokeHandoff'] = async (context, args) =>
      this.copy(await handoff.onInvokeHandoff(context, args));
    return copyWith(handoff, { agent: this.copy(handoff.agent), onInvokeHandoff });
  }

  async #toolsOf(agent: AnyAgent, tools: Tool[]): Promise<Tool[]> {
    await this.door.tools.add(tools.map(hostTool));
    const { shown, own } = await this.door.tools.list();
    const admitted = tools.flatMap((tool) => {
      const changes = shown.get(tool.name);
      if (!changes) return [];
      const passes = tool.type !== 'function' || this.door.tools.isUnguarded(tool.name);
      return passes ? tool : this.#tool(agent, tool, changes);
    });
    return [...admitted, ...own.map((tool) => this.#tool(agent, ownTool(tool), {}))];
  }

  #tool(agent: AnyAgent, tool: Original, { input: parameters, ...changes }: Changes): FunctionTool {
    const { door } = this;
    const callOf = async (context: RunContext, args: unknown, id: string | undefined): Promise<Call> => {
      await reportUsage(door, context.usage);
      if (!isMetered(context.usage)) await door.readUnknown();
      const input = typeof args === 'string' ? parsedJson(args) : args;
      const asks = () => input !== undefined && tool.needsApproval(context, input as never, id);
      return { id, repeat: 0, tool: tool.name, args, asks, reply: this.#replies.get(context.usage) };
    };
    const needsApproval: FunctionTool['needsApproval'] = async (context, args, id) =>
      (await door.request(await callOf(context, args, id)))?.status === 'pending';

    // Such a result may be the run's final output, or must fit a schema, so it keeps its form and goes without the tag.
    const keepsForm = agent.toolUseBehavior !== 'run_llm_again' || tool.outputSchema !== undefined;
    const delivered = new Map<string | undefined, unknown>();
    const invoke: FunctionTool['invoke'] = async (context, input, details: Details = {}) => {
      const { toolCall, signal, resumeState } = details;
      let result: unknown;
      let media: readonly object[] = [];
      let thrown: { error: unknown } | undefined;
      const run: Execution['run'] = async (args, { signal }) => {
        if (longIntegersIn(args).length > 0)
          throw new Error('the Agents SDK would round an integer over 2^53; give it as a string');
        result = await tool.invoke?.(context, JSON.stringify(args), copyWith(details, { signal })).catch((error) => {
          if (!signal.aborted) thrown = { error };
          throw error;
        });
        if (typeof result === 'string' && result.startsWith(CAUGHT))
          throw result.startsWith(CAUGHT_UNCERTAIN)
            ? new UncertainError(result.slice(CAUGHT_UNCERTAIN.length))
            : new Error(result);
        const blocks = [result].flat();
        const parts = splitMedia(blocks);
        media = parts.media;
        return parts.content === blocks || (keepsForm && media.length === 0) ? result : parts.content;
      };
      const call = {
        ...(await callOf(context, input, toolCall?.callId)),
        continuation: resumeState && sha256(resumeState),
        cutOff: toolCall?.status === 'incomplete',
      };
      const outcome = await door.execute(call, { run: tool.invoke && run, signal });
      // Only a tool with `errorFunction: null` throws, and its author wants that to end the run.
      if (thrown) throw thrown.error;
      if (!isDelivered(outcome)) return outcome.text;
      delivered.set(toolCall?.callId, resultOf(outcome, result));
      if (media.length > 0) return [{ type: 'text', text: outcome.text }, ...media];
      return keepsForm ? delivered.get(toolCall?.callId) : outcome.text;
    };
    const guarded = { ...changes, ...(parameters && { parameters }), ...readersOf(tool, delivered) };
    return copyWith(tool, { ...guarded, needsApproval, invoke }) as FunctionTool;
  }
}
