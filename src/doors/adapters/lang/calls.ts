import { AIMessage, type BaseMessage, type ToolCall, ToolMessage } from '@langchain/core/messages';
import type { StructuredToolInterface } from '@langchain/core/tools';
import { toJsonSchema } from '@langchain/core/utils/json_schema';
import { type Command, interrupt, isCommand, isGraphBubbleUp } from '@langchain/langgraph';
import type { Approval } from '../../../approvals/types.js';
import { GateError, ToolFailure } from '../../../base/errors.js';
import type { Args, JsonSchema } from '../../../base/types.js';
import type { Outcome } from '../../../gate/session-api.js';
import { type Call, gateIdOf } from '../common/call.js';
import { type Door, isDelivered } from '../common/door.js';
import { type Block, splitMedia } from '../common/present.js';
import type { HostTool } from '../common/toolset.js';
import { entriesOf, wasCutOff } from './messages.js';

/** The value of an interrupt for a call that waits. Answer `approvalId` at the gate, then resume with any value. */
export interface PendingCall {
  readonly type: 'gatelatch_approval';
  readonly approvalId: string;
  readonly toolCallId: string | undefined;
  readonly tool: string;
  readonly args: Args;
  readonly reasons: readonly string[];
}

type Output = ToolMessage | Command;

export interface Invocation {
  readonly toolCall: ToolCall;
  readonly messages: readonly BaseMessage[];
  /** Of the reply that made the call, where nothing else reports it. */
  readonly usage?: { readonly tokens?: number; readonly id?: string };
  readonly signal?: AbortSignal;
  /** The result goes to the user, so it has no tag. */
  readonly returnDirect?: boolean;
  readonly run: (args: Args, signal: AbortSignal) => Output | Promise<Output>;
}

/** Anything that cannot be invoked is a provider's own tool. */
export function hostTool(tool: object): HostTool {
  const { name, type, description, schema, invoke } = tool as StructuredToolInterface & { type?: string };
  if (!invoke) return { name: name ?? type, runsElsewhere: true };
  return { name, description, schema, convert: () => toJsonSchema(schema, { io: 'input' }) as JsonSchema };
}

export async function runCall(door: Door, invocation: Invocation): Promise<Output> {
  const { toolCall, messages, usage, signal, returnDirect, run } = invocation;
  const { id, name, args } = toolCall;
  const placed = (await door.read(entriesOf(messages)))(id, name, args);
  await door.usage(usage?.tokens, usage?.id);
  const proposer = messages.findLast(AIMessage.isInstance);
  const [reply, cutOff] = [proposer?.id, proposer && wasCutOff(proposer)];
  const slot = gateIdOf({ ...placed, reply });
  const [pausesKey, continuationsKey] = [`pauses:${slot}`, `legs:${slot}`];
  const [pauses = 0, continuations = 0] = (await door.session.notes.get([pausesKey, continuationsKey])).map((n) =>
    Number(n ?? 0),
  );
  const call: Call = { ...placed, continuation: continuations > 0 ? String(continuations) : undefined, reply, cutOff };

  // A tool that paused itself has already started, so no approval is requested again.
  const approval = continuations === 0 ? await door.request(call) : undefined;
  if (approval?.status === 'pending') await pauseFor(door, call, approval, pausesKey);
  skipAnswers(pauses);

  let output: Output | undefined;
  let media: readonly Block[] = [];
  let suspension: unknown;
  const screenable = async (checked: Args, context: { signal: AbortSignal }): Promise<unknown> => {
    try {
      output = await run(checked, context.signal);
    } catch (error) {
      if (!isGraphBubbleUp(error)) throw error;
      suspension = error;
      return 'The tool paused the graph.';
    }
    const message = answerIn(output, id);
    const parts = splitMedia(message?.content);
    media = parts.media;
    if (message?.status === 'error') throw new ToolFailure('the tool reported an error', parts.content);
    return parts.content;
  };
  const outcome = await door.execute(call, { run: screenable, signal });
  if (suspension) {
    await door.session.notes.set([[continuationsKey, `${continuations + 1}`]]);
    throw suspension;
  }

  const original = answerIn(output, id);
  const message = new ToolMessage({
    ...{ name, tool_call_id: id ?? '', status: isDelivered(outcome) ? 'success' : 'error' },
    ...{ id: original?.id, artifact: original?.artifact, metadata: original?.metadata },
    content: contentOf(outcome, media, returnDirect),
  });
  if (!isCommand(output)) return message;
  const updates = messagesIn(output);
  if (original) updates[updates.indexOf(original)] = message;
  return output;
}

function pendingCall({ id, tool, args, reasons }: Approval, toolCallId: string | undefined): PendingCall {
  const told = reasons.map(({ message }) => message);
  return { type: 'gatelatch_approval', approvalId: id, toolCallId, tool, args, reasons: told };
}

/** A resumed node reruns from its start. Consumes the resume values of the gate's interrupts, so the tool gets its own. */
function skipAnswers(count: number): void {
  try {
    for (let left = count; left > 0; left--) interrupt(undefined);
  } catch {
    // Fewer values are left when one resume covered several calls of a node.
  }
}

/** Always throws: a resume value is no approval, so the graph pauses again. */
async function pauseFor(door: Door, call: Call, approval: Approval, pausesKey: string): Promise<never> {
  let pauses = 1;
  try {
    for (; ; pauses++) interrupt(pendingCall(approval, call.id));
  } catch (cause) {
    if (isGraphBubbleUp(cause)) {
      await door.session.notes.set([[pausesKey, String(pauses)]]);
      throw cause;
    }
    await door.record(call);
    const remedy = 'run it in a graph that has a `checkpointer`, or pass `wait` to hold the call in place';
    const problem = `this call of \`${call.tool}\` must wait for a person, and the run cannot pause`;
    throw new GateError('invalid_input', `${problem}: ${remedy}`, { cause });
  }
}

function messagesIn({ update }: Command): unknown[] {
  const { messages } = (Array.isArray(update) ? Object.fromEntries(update) : (update ?? {})) as { messages?: unknown };
  return Array.isArray(messages) ? messages : [];
}

/** A tool answers with a message, or with a command whose update holds one. */
function answerIn(output: Output | undefined, id: string | undefined): ToolMessage | undefined {
  if (!isCommand(output)) return output;
  return messagesIn(output).find(
    (message): message is ToolMessage => ToolMessage.isInstance(message) && message.tool_call_id === id,
  );
}

function contentOf(outcome: Outcome, media: readonly Block[], returnDirect = false): ToolMessage['content'] {
  const { text, value } = outcome;
  if (!isDelivered(outcome)) return text;
  if (media.length > 0) return [{ type: 'text', text }, ...media] as ToolMessage['content'];
  return returnDirect && typeof value === 'string' ? value : text;
}
