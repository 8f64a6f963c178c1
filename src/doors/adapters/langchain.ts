import { AIMessage, type BaseMessage, type ToolCall, ToolMessage } from '@langchain/core/messages';
import type { RunnableConfig } from '@langchain/core/runnables';
import { DynamicStructuredTool, type StructuredToolInterface } from '@langchain/core/tools';
import { isCommand } from '@langchain/langgraph';
import type { AgentMiddleware, Runtime } from 'langchain';
import { GateError } from '../../base/errors.js';
import type { Session } from '../../gate/session-api.js';
import { copyWith } from './common/copy.js';
import { Door } from './common/door.js';
import { checkOptions, checkSession, type GuardOptions } from './common/options.js';
import type { Changes } from './common/toolset.js';
import { hostTool, type Invocation, runCall } from './lang/calls.js';
import { entriesOf } from './lang/messages.js';

export type { PendingCall } from './lang/calls.js';
export type { GuardOptions };

/** Finds the session of a run, so that one agent can serve many threads. */
export type SessionOf = (runtime: Runtime) => Session | Promise<Session>;

const tokensOf = (message: unknown): number | undefined =>
  AIMessage.isInstance(message) ? message.usage_metadata?.total_tokens : undefined;

/** Middleware for `createAgent`. Put it last, so that it judges each call as it will run. */
export function guard(session: Session | SessionOf, options: GuardOptions = {}): AgentMiddleware {
  checkOptions(options);
  if (typeof session !== 'function') checkSession(session);
  const doors = new WeakMap<Session, Door>();
  const doorOf = async (runtime: Runtime): Promise<Door> => {
    const found = typeof session === 'function' ? await session(runtime) : session;
    const door = doors.get(found) ?? new Door(found, options);
    doors.set(found, door);
    return door;
  };

  return {
    name: 'gatelatch',
    async wrapModelCall(request, handler) {
      const door = await doorOf(request.runtime);
      const given = request.tools.map((tool) => [tool, hostTool(tool)] as const);
      await door.tools.add(given.map(([, host]) => host));
      door.tools.warnOfUnusedLabels();
      await door.read(entriesOf(request.state.messages), { asking: true });

      // Middleware may not swap a tool for another, but it may describe one to the model.
      const { shown, own } = await door.tools.list();
      const admitted = given.flatMap(([tool, { name, description, schema }]) => {
        const changes = shown.get(name);
        if (!changes) return [];
        if (Object.keys(changes).length === 0) return [tool];
        return [{ name, description: changes.description ?? description, schema: changes.input ?? schema }];
      });
      const tools = [...admitted, ...own.map(({ name, description, input }) => ({ name, description, schema: input }))];
      const reply = await handler({ ...request, tools });
      await door.usage(tokensOf(reply) ?? tokensOf((reply as { messages?: unknown[] }).messages?.[0]));
      return reply;
    },
    async wrapToolCall(request, handler) {
      const { tool, toolCall, state, runtime } = request;
      const door = await doorOf(runtime);
      // After a restart a tool call may be the first thing that the session handle sees.
      if (tool) await door.tools.add([hostTool(tool)]);
      if (door.tools.isUnguarded(toolCall.name) && (await door.tools.list(true)).shown.has(toolCall.name))
        return handler(request);
      const run: Invocation['run'] = (args) => handler({ ...request, toolCall: { ...toolCall, args } });
      const returnDirect = Boolean(tool && 'returnDirect' in tool && tool.returnDirect);
      return runCall(door, { toolCall, messages: state.messages, signal: runtime.signal, returnDirect, run });
    },
  };
}

type ToolConfig = RunnableConfig & { state?: { messages?: BaseMessage[] } | BaseMessage[] };

function guardedTool<T extends StructuredToolInterface>(door: Door, tool: T, changes: Changes): T {
  const { name, returnDirect } = tool;
  const { input: schema, ...described } = changes;
  const invoke = async (input: ToolCall, config: ToolConfig = {}) => {
    if (input?.type !== 'tool_call')
      throw new GateError('invalid_input', `invoke \`${name}\` with the model's whole tool call, as \`ToolNode\` does`);
    const { state, signal } = config;
    const messages = Array.isArray(state) ? state : state?.messages;
    if (!messages) await door.readUnknown();
    const proposer = messages?.findLast(AIMessage.isInstance);
    const usage = { tokens: tokensOf(proposer), id: proposer?.id ?? proposer?.tool_calls?.[0]?.id };
    const run: Invocation['run'] = async (args, signal) => {
      const output = await tool.invoke({ ...input, args }, { ...config, signal });
      if (ToolMessage.isInstance(output) || isCommand(output)) return output;
      return new ToolMessage({
        content: typeof output === 'string' ? output : JSON.stringify(output),
        tool_call_id: '',
      });
    };
    return runCall(door, { toolCall: { ...input, name }, messages: messages ?? [], usage, signal, returnDirect, run });
  };
  return copyWith(tool, { ...described, ...(schema && { schema }), invoke });
}

/** Copies of the admitted tools, for `bindTools` and `ToolNode` in a graph of your own. */
export async function guardTools<T extends StructuredToolInterface>(
  session: Session,
  tools: readonly T[],
  options: GuardOptions = {},
): Promise<T[]> {
  const door = new Door(session, options);
  if (!Array.isArray(tools)) throw new GateError('invalid_input', 'the second argument must be a list of tools');
  await door.tools.add(tools.map(hostTool));
  door.tools.warnOfUnusedLabels();
  const { shown, own } = await door.tools.list(true);
  const admitted = tools.flatMap((tool: T) => {
    const { name } = hostTool(tool);
    const changes = shown.get(name);
    if (!changes) return [];
    return door.tools.isUnguarded(name) ? tool : guardedTool(door, tool, changes);
  });
  const added = own.map(({ name, description, input: schema }) => {
    const func = () => Promise.reject(new GateError('invalid_input', `call \`${name}\` through \`invoke\``));
    return guardedTool(door, new DynamicStructuredTool({ name, description, schema, func }), {});
  });
  return [...admitted, ...(added as StructuredToolInterface[] as T[])];
}
