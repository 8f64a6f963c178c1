import type { Approval } from '../../../approvals/types.js';
import { GateError } from '../../../base/errors.js';
import type { Args } from '../../../base/types.js';
import type { RunContext } from '../../../decide/definition.js';
import type { ListedTool, Session } from '../../../gate/session-api.js';
import { Door, isDelivered } from '../common/door.js';
import type { HistoryEntry } from '../common/history.js';
import type { GuardOptions } from '../common/options.js';
import { type Block, splitMedia } from '../common/present.js';
import type { Changes, HostTool } from '../common/toolset.js';

export interface Settings<Tool> {
  /** The definitions that you send to the model today. Leave them out to offer only the gate's own tools. */
  readonly tools?: readonly Tool[];
  /** Runs one of `tools`, with arguments that have passed its schema. */
  // biome-ignore lint/suspicious/noExplicitAny: the arguments' type is known only to the tool's schema
  readonly run?: (name: string, args: any, context: RunContext) => unknown;
}

export interface Answer<Result> {
  /** What to append to the conversation. Empty if the model called no tool, or while a call waits. */
  readonly results: Result[];
  /** While any is here, nothing has run: have them answered at the gate, then call `answer` again. */
  readonly pending: Approval[];
}

export interface AnswerOptions {
  readonly signal?: AbortSignal;
}

export interface Reply<Call> {
  readonly id?: string;
  readonly tokens?: number;
  /** What the model said beside its calls. */
  readonly text: string;
  readonly calls: readonly Call[];
  /** It broke off, ran out of tokens or was refused. */
  readonly cutOff: boolean;
}

export interface Result {
  readonly text: string;
  readonly isError: boolean;
  readonly media: readonly Block[];
}

export type CallEntry = Extract<HistoryEntry, { is: 'call' }>;

/** How one API describes a tool. */
export interface ToolFormat<Tool> {
  read(tool: Tool): HostTool;
  change(tool: Tool, changes: Changes): Tool;
}

/** `finish` names the SDK's calls that turn a stream into a whole reply. */
export const notWhole = (finish: string): GateError =>
  new GateError('invalid_input', `\`answer\` takes the request and then the whole reply; of a stream, pass ${finish}`);

/** The two halves of a step, for an application that calls a model's API and runs the tools itself. */
export async function openLoop<Tool>(
  session: Session,
  settings: Settings<Tool>,
  options: GuardOptions,
  format: ToolFormat<Tool>,
) {
  const door = new Door(session, options);
  const { tools = [] } = settings;
  if (Array.isArray(settings) || !Array.isArray(tools) || (tools.length > 0 && typeof settings.run !== 'function'))
    throw new GateError('invalid_input', 'the second argument must be `{ tools: [...], run(name, args) }`');
  await door.tools.add(tools.map(format.read));
  door.tools.warnOfUnusedLabels();

  /** The request, offering only the admitted tools. `describe` writes one of the gate's own in the API's form. */
  async function prepare<Request extends object>(
    request: Request,
    entries: readonly HistoryEntry[],
    describe: (tool: ListedTool) => Tool,
  ): Promise<Request> {
    await door.read(entries, { asking: true });
    const { shown, own } = await door.tools.list();
    const admitted = (settings.tools ?? []).flatMap((tool) => {
      const changes = shown.get(format.read(tool).name);
      return changes ? [format.change(tool, changes)] : [];
    });
    const tools = [...admitted, ...own.map(describe)];
    // The APIs refuse an empty list.
    return { ...request, tools: tools.length > 0 ? tools : undefined };
  }

  /** Runs a reply's calls in order, or none of them while one waits, so that a second try repeats nothing. */
  async function answer<Call extends CallEntry, Message>(
    entries: readonly HistoryEntry[],
    reply: Reply<Call>,
    { signal }: AnswerOptions,
    write: (call: Call, result: Result) => Message,
  ): Promise<Answer<Message>> {
    const place = await door.read(entries);
    await door.usage(reply.tokens, reply.id);
    const calls = reply.calls
      .filter(({ tool }) => !door.tools.isUnguarded(tool))
      .map((made) => ({
        made,
        call: { ...place(made.id, made.tool, made.args), rationale: reply.text, reply: reply.id, cutOff: reply.cutOff },
      }));
    const approvals = await Promise.all(calls.map(({ call }) => door.request(call)));
    const pending = approvals.flatMap((approval) => (approval?.status === 'pending' ? approval : []));
    if (pending.length > 0) return { results: [], pending };

    const results: Message[] = [];
    for (const { made, call } of calls) {
      let media: readonly Block[] = [];
      const run = async (args: Args, context: RunContext): Promise<unknown> => {
        const parts = splitMedia(await settings.run?.(call.tool, args, context));
        media = parts.media;
        return parts.content;
      };
      const outcome = await door.execute(call, { run, signal });
      const isError = !isDelivered(outcome);
      results.push(write(made, { text: outcome.text, isError, media: isError ? [] : media }));
    }
    return { results, pending };
  }

  return { prepare, answer };
}
