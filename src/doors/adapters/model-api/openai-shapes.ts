import type OpenAI from 'openai';
import type { JsonSchema } from '../../../base/types.js';
import { isCutOff } from '../common/cut-off.js';
import { type HistoryEntry, userEntries } from '../common/history.js';
import { type Block, textOf } from '../common/present.js';
import type { CallEntry, Reply, ToolFormat } from './loop.js';

export type Tool = OpenAI.Chat.ChatCompletionTool | OpenAI.Responses.Tool;
type Item = OpenAI.Responses.ResponseInputItem | OpenAI.Responses.ResponseOutputItem;
type Described = { name?: string; description?: string | null; parameters?: JsonSchema | null };

/** A custom tool takes free text, which the gate and `run` know as `{ input }`. */
const FREE_TEXT = { type: 'object', properties: { input: { type: 'string' } }, required: ['input'] };

/** Chat Completions nests a tool's description under its type. */
const nestedIn = (tool: Tool): Described | undefined => (tool as unknown as Record<string, Described>)[tool.type];

export const toolFormat: ToolFormat<Tool> = {
  read(tool) {
    const { name = tool.type, description, parameters } = nestedIn(tool) ?? (tool as Described);
    const schema = tool.type === 'custom' ? FREE_TEXT : (parameters ?? undefined);
    const runsElsewhere = tool.type !== 'function' && tool.type !== 'custom';
    return { name, description: description ?? undefined, schema, runsElsewhere };
  },
  change(tool, { input: parameters, ...described }) {
    if (!parameters && described.description === undefined) return tool;
    const changes = { ...described, ...(parameters && tool.type === 'function' && { parameters }) };
    const nested = nestedIn(tool);
    return { ...tool, ...(nested ? { [tool.type]: { ...nested, ...changes } } : changes) } as Tool;
  },
};

function chatCalls(calls: readonly OpenAI.Chat.ChatCompletionMessageToolCall[] | null | undefined): CallEntry[] {
  return (calls ?? []).map((call) =>
    call.type === 'custom'
      ? { is: 'call', id: call.id, tool: call.custom.name, args: { input: call.custom.input } }
      : { is: 'call', id: call.id, tool: call.function.name, args: call.function.arguments },
  );
}

export function chatEntries(message: OpenAI.Chat.ChatCompletionMessageParam): HistoryEntry[] {
  if (message.role === 'user') return userEntries(message.content);
  if (message.role === 'assistant') return chatCalls(message.tool_calls);
  if (message.role === 'tool') return [{ is: 'result', id: message.tool_call_id, value: textOf(message.content) }];
  return message.role === 'function' ? [{ is: 'outside', source: message.name, text: textOf(message.content) }] : [];
}

type ResponseCall = CallEntry & { readonly type: string };

function responseCall(item: Item): ResponseCall[] {
  if (item.type !== 'function_call' && item.type !== 'custom_tool_call') return [];
  const args = item.type === 'function_call' ? item.arguments : { input: item.input };
  return [{ is: 'call', type: item.type, id: item.call_id, tool: item.namespace ?? item.name, args }];
}

export function responseEntries(input: string | readonly Item[] = []): HistoryEntry[] {
  if (typeof input === 'string') return userEntries(input);
  return input.flatMap((item): HistoryEntry | HistoryEntry[] => {
    if ('role' in item) return item.role === 'user' && 'content' in item ? userEntries(item.content) : [];
    if (item.type === 'function_call_output' || item.type === 'custom_tool_call_output')
      return { is: 'result', id: item.call_id ?? '', value: textOf(item.output as string | Block[]) };
    const calls = responseCall(item);
    if (calls.length > 0 || !/_call(_output)?$/.test(item.type ?? '')) return calls;
    return { is: 'outside', source: String(item.type), text: JSON.stringify(item) };
  });
}

export function readCompletion({ id, usage, choices: [choice] }: OpenAI.Chat.ChatCompletion): Reply<CallEntry> {
  const { content, tool_calls, refusal } = choice?.message ?? {};
  const cutOff = isCutOff(choice?.finish_reason) || Boolean(refusal);
  return { id, tokens: usage?.total_tokens, text: textOf(content), calls: chatCalls(tool_calls), cutOff };
}

export function readResponse({ id, usage, output, status }: OpenAI.Responses.Response): Reply<ResponseCall> {
  const parts = output.flatMap((item) => (item.type === 'message' ? item.content : []));
  const cutOff =
    isCutOff(status) ||
    parts.some(({ type }) => type === 'refusal') ||
    output.some((item) => item.type === 'function_call' && item.status === 'incomplete');
  return { id, tokens: usage?.total_tokens, text: textOf(parts), calls: output.flatMap(responseCall), cutOff };
}
