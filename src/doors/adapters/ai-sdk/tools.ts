import { randomUUID } from 'node:crypto';
import { EventEmitter, on } from 'node:events';
import { asSchema, jsonSchema, type ModelMessage, type Tool, type ToolResultPart } from 'ai';
import { sha256 } from '../../../base/digest.js';
import { messageOf } from '../../../base/errors.js';
import { isRecord } from '../../../base/json.js';
import type { Args, JsonSchema } from '../../../base/types.js';
import type { Outcome } from '../../../gate/session-api.js';
import { wrapUntrusted } from '../../../screen/wrap.js';
import type { Call } from '../common/call.js';
import { type Door, isDelivered } from '../common/door.js';
import type { CallLocator } from '../common/history.js';
import { warnOnce } from '../common/options.js';
import { resultOf } from '../common/present.js';
import type { Changes, HostTool } from '../common/toolset.js';
import { type Conversation, conversationOf } from './messages.js';

type Options = Parameters<NonNullable<Tool['execute']>>[1];
type CallOptions = Pick<Options, 'toolCallId' | 'messages'>;
type Position = { readonly place: CallLocator; readonly reply: string } & Pick<Conversation, 'paused'>;
type ModelOutput = ToolResultPart['output'];

const NOT_PREPARED =
  "the guard's `prepareStep` did not run, so no tokens are counted: spread all that `guard` returns, and pass your own `prepareStep` to it";

/** The `error` of a `tool-error` part, for a call that was refused or failed. The model reads its message. */
export class GuardedCallError extends Error {
  override readonly name = 'GuardedCallError';

  constructor(
    readonly outcome: Outcome,
    options?: ErrorOptions,
  ) {
    super(outcome.text, options);
  }
}

export function hostTool(name: string, { description, inputSchema, execute }: Tool): HostTool {
  const schema = asSchema(inputSchema);
  const { validate } = schema;
  return {
    name,
    description: typeof description === 'string' ? description : undefined,
    runsElsewhere: !execute,
    schema: inputSchema,
    convert: async () => (await schema.jsonSchema) as JsonSchema,
    parse:
      validate &&
      (async (value) => {
        const parsed = await validate(value);
        return parsed.success ? { value: parsed.value } : { issues: [{ message: messageOf(parsed.error) }] };
      }),
  };
}

/** The SDK renders a result anew for every request. A digest as the nonce cannot be forged, and keeps the prompt cacheable. */
const tagged = (text: string): string => wrapUntrusted(text, sha256(text).slice(0, 16));

function taggedOutput(output: ModelOutput): ModelOutput {
  if (output.type === 'text' || output.type === 'error-text') return { ...output, value: tagged(output.value) };
  if (output.type === 'json') return { ...output, type: 'text', value: tagged(JSON.stringify(output.value)) };
  if (output.type !== 'content') return output;
  return {
    ...output,
    value: output.value.map((part) => (part.type === 'text' ? { ...part, text: tagged(part.text) } : part)),
  };
}

const isIterable = (value: unknown): value is AsyncIterable<unknown> => Symbol.asyncIterator in Object(value);

/** Yields what `work` reports while it runs, and then its result. */
async function* withProgress(work: (report: (output: unknown) => void) => Promise<unknown>): AsyncIterable<unknown> {
  const progress = new EventEmitter();
  const reports = on(progress, 'output', { close: ['end'] });
  const result = work((output) => progress.emit('output', output));
  const end = () => progress.emit('end');
  result.then(end, end);
  for await (const [output] of reports) yield output;
  yield await result;
}

/** Makes the guarded copies of one agent's tools. */
export class ToolGuard {
  /** Maps the SDK's parsed input back to the model's raw arguments, which the gate judges. */
  readonly #written = new WeakMap<object, unknown>();
  readonly #read = new WeakMap<object, { last?: ModelMessage; position: Promise<Position> }>();

  #isPrepared = false;

  constructor(readonly door: Door) {}

  /** The SDK passes the same messages to every callback of a step, and they are read once. */
  read(messages: ModelMessage[], asking = false): Promise<Position> {
    this.#isPrepared ||= asking;
    const last = messages.at(-1);
    const earlier = asking ? undefined : this.#read.get(messages);
    // On resume the list is the caller's own, which may have grown since.
    if (earlier && earlier.last === last) return earlier.position;
    const { entries, paused } = conversationOf(messages);
    const position = this.door.read(entries, { asking }).then((place) => ({ place, paused, reply: randomUUID() }));
    this.#read.set(messages, { last, position });
    return position;
  }

  /** True on resume too: AI SDK 6 denies an approved call otherwise. Whether it runs is settled in `execute`. */
  async mustPause(name: string, input: unknown, callOptions: CallOptions, asks: Call['asks']): Promise<boolean> {
    const { call, resumed } = await this.#callAt(name, input, callOptions);
    return resumed || (await this.door.request({ ...call, asks }))?.status === 'pending';
  }

  /** A `tool` without `execute` is one of the gate's own. */
  copy(name: string, tool: Tool, { input: visible, ...changes }: Changes): Tool {
    const { needsApproval, execute } = tool;
    const asks = (input: unknown, options: CallOptions) => () =>
      typeof needsApproval === 'function' ? needsApproval(input, options) : Boolean(needsApproval);
    const streams = Object.prototype.toString.call(execute) === '[object AsyncGeneratorFunction]';
    return {
      ...tool,
      ...changes,
      // Without its server-owned arguments the input cannot meet the tool's own schema, so the gate alone checks it.
      inputSchema: visible ? jsonSchema(visible) : this.#remembering(tool.inputSchema),
      needsApproval: (input, options) => this.mustPause(name, input, options, asks(input, options)),
      execute: (input, options) => {
        const work = (report?: (output: unknown) => void) =>
          this.#execute(name, tool, input, options, asks(input, options), report);
        return streams ? withProgress(work) : work();
      },
      toModelOutput: async (result) => {
        const { output: value } = result;
        const plain: ModelOutput =
          typeof value === 'string' ? { type: 'text', value } : { type: 'json', value: value ?? null };
        const output = (await tool.toModelOutput?.(result)) ?? plain;
        return (await this.door.history.gaveTrusted(result.toolCallId, name)) ? output : taggedOutput(output);
      },
    } as Tool;
  }

  #remembering(inputSchema: Tool['inputSchema']): Tool['inputSchema'] {
    const schema = asSchema(inputSchema);
    return jsonSchema(() => schema.jsonSchema, {
      validate: async (written) => {
        const parsed = (await schema.validate?.(written)) ?? { success: true, value: written };
        if (parsed.success && isRecord(parsed.value)) this.#written.set(parsed.value, written);
        return parsed;
      },
    });
  }

  async #callAt(name: string, input: unknown, { toolCallId, messages }: CallOptions) {
    const { place, paused, reply } = await this.read(messages);
    const resumed = paused.has(toolCallId);
    if (!resumed && !this.#isPrepared) warnOnce(NOT_PREPARED);
    const args = resumed ? paused.get(toolCallId) : (this.#written.get(input as object) ?? input);
    return { call: { ...place(toolCallId, name, args), reply: resumed ? undefined : reply }, resumed };
  }

  async #execute(
    name: string,
    tool: Tool,
    input: unknown,
    options: Options,
    asks: Call['asks'],
    report?: (output: unknown) => void,
  ): Promise<unknown> {
    let result: unknown;
    let cause: unknown;
    const run = async (args: Args, { signal }: { signal: AbortSignal }): Promise<unknown> => {
      let reporting: NodeJS.Immediate | undefined;
      try {
        const returned = await tool.execute?.(args, { ...options, abortSignal: signal });
        for await (result of isIterable(returned) ? returned : [returned])
          reporting = report && setImmediate(report, result);
        // The last value is the result, which is screened before anyone sees it.
        clearImmediate(reporting);
        return result;
      } catch (error) {
        cause = error;
        throw error;
      }
    };
    const { call, resumed } = await this.#callAt(name, input, options);
    const execution = { run: tool.execute && run, signal: options.abortSignal, resumed };
    const outcome = await this.door.execute({ ...call, asks }, execution);
    if (!isDelivered(outcome)) throw new GuardedCallError(outcome, { cause });
    return resultOf(outcome, result);
  }
}
