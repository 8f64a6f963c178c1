import { jsonSchema, type ModelMessage, type PrepareStepFunction, type Tool, type ToolSet } from 'ai';
import { GateError } from '../../base/errors.js';
import { isRecord } from '../../base/json.js';
import type { Session } from '../../gate/session-api.js';
import { watchedModel } from './ai-sdk/model.js';
import { hostTool, ToolGuard } from './ai-sdk/tools.js';
import { Door } from './common/door.js';
import type { GuardOptions } from './common/options.js';

export { GuardedCallError } from './ai-sdk/tools.js';
export type { GuardOptions };

export interface Settings<TOOLS extends ToolSet> {
  readonly tools: TOOLS;
  /** Your own, if you have one: the guard's runs around it. */
  readonly prepareStep?: PrepareStepFunction<NoInfer<TOOLS>>;
  /** AI SDK 7: your own, if you have one. Where it says `user-approval`, the gate asks. */
  readonly toolApproval?: object;
}

export interface Guarded<TOOLS extends ToolSet> {
  readonly tools: TOOLS;
  readonly prepareStep: PrepareStepFunction<NoInfer<TOOLS>>;
}

type Status = string | { readonly type: string } | undefined;
type CallOptions = { readonly toolCallId: string; readonly messages: ModelMessage[] };
type ApprovalQuestion = {
  readonly toolCall: { readonly toolCallId: string; readonly toolName: string; readonly input: unknown };
  readonly messages: ModelMessage[];
};

/** AI SDK 7 skips a tool's `needsApproval` wherever `toolApproval` has an answer, so the gate joins that answer. */
function joinApproval(own: object, toolGuard: ToolGuard, isGuarded: (name: string) => boolean): object {
  const joined = async (status: Status, name: string, input: unknown, callOptions: CallOptions): Promise<Status> => {
    const type = typeof status === 'object' ? status.type : status;
    if (type === 'denied' || !isGuarded(name)) return status;
    const asks = type === 'user-approval';
    if (await toolGuard.mustPause(name, input, callOptions, () => asks)) return asks ? status : 'user-approval';
    return asks ? undefined : status;
  };
  if (typeof own === 'function') {
    return async (question: ApprovalQuestion) => {
      const { toolCallId, toolName, input } = question.toolCall;
      return joined(await own(question), toolName, input, { toolCallId, messages: question.messages });
    };
  }
  const entries = Object.entries(own).map(([name, answer]) => [
    name,
    answer &&
      (async (input: unknown, callOptions: CallOptions) =>
        joined(typeof answer === 'function' ? await answer(input, callOptions) : answer, name, input, callOptions)),
  ]);
  return Object.fromEntries(entries);
}

/** Gives settings to spread into `generateText`, `streamText` or a `ToolLoopAgent`. Your tools are not changed. */
export async function guard<TOOLS extends ToolSet>(
  session: Session,
  settings: Settings<TOOLS>,
  options: GuardOptions<keyof NoInfer<TOOLS> & string> = {},
): Promise<Guarded<TOOLS>> {
  const door = new Door(session, options as GuardOptions);
  if (!isRecord(settings?.tools)) throw new GateError('invalid_input', 'the second argument must be `{ tools }`');
  const given = Object.entries(settings.tools as Record<string, Tool>);
  await door.tools.add(given.map(([name, tool]) => hostTool(name, tool)));
  door.tools.warnOfUnusedLabels();

  const toolGuard = new ToolGuard(door);
  const { shown, own } = await door.tools.list(true);
  const tools: Record<string, Tool> = {};
  const hidden = new Set<string>();
  for (const [name, tool] of given) {
    const changes = shown.get(name);
    if (!changes) hidden.add(name);
    else tools[name] = door.tools.isUnguarded(name) ? tool : toolGuard.copy(name, tool, changes);
  }
  for (const { name, description, input } of own) {
    tools[name] = toolGuard.copy(name, { type: 'dynamic', description, inputSchema: jsonSchema(input) } as Tool, {
      input,
    });
  }

  const prepareStep: Guarded<TOOLS>['prepareStep'] = async (step) => {
    await toolGuard.read(step.messages, true);
    const prepared = await settings.prepareStep?.(step);
    const listed = new Set((await session.tools()).map(({ name }) => name));
    const omitted = new Set(Object.keys(tools).filter((name) => !listed.has(name)));
    return { ...prepared, model: watchedModel(door, prepared?.model ?? step.model, { omitted, hidden }) };
  };
  const isGuarded = (name: string): boolean => Object.hasOwn(tools, name) && !door.tools.isUnguarded(name);
  const toolApproval = settings.toolApproval && joinApproval(settings.toolApproval, toolGuard, isGuarded);
  return { ...settings, tools: tools as TOOLS, prepareStep, ...(toolApproval && { toolApproval }) };
}
