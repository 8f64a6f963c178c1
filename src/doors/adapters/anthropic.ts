import type Anthropic from '@anthropic-ai/sdk';
import type { Session } from '../../gate/session-api.js';
import { type HistoryEntry, userEntries } from './common/history.js';
import type { GuardOptions } from './common/options.js';
import { type Block, splitMedia, textOf } from './common/present.js';
import {
  type Answer,
  type AnswerOptions,
  type CallEntry,
  notWhole,
  openLoop,
  type Settings,
  type ToolFormat,
} from './model-api/loop.js';

export type { Answer, GuardOptions };

export interface Guarded {
  /** Call it once for each request to the model. Gives the request with the tools that the model may see. */
  prepare<Request extends Anthropic.MessageCreateParams>(request: Request): Promise<Request>;
  /** Takes a reply's calls through the gate. Both arguments are plain JSON, so they can be kept over a pause. */
  answer(
    request: Anthropic.MessageCreateParams,
    reply: Anthropic.Message,
    options?: AnswerOptions,
  ): Promise<Answer<Anthropic.MessageParam>>;
}

/** The types of tool that the application runs. Anthropic runs the others. */
const CLIENT_TOOL = /^(custom$|(bash|text_editor|computer|memory)_\d)/;

const toolFormat: ToolFormat<Anthropic.ToolUnion> = {
  read(tool) {
    const { type, name, description, input_schema: schema } = tool as Anthropic.Tool;
    return { name: name ?? type, description, schema, runsElsewhere: !CLIENT_TOOL.test(type ?? 'custom') };
  },
  change: (tool, { input, ...described }) =>
    'input_schema' in tool
      ? { ...tool, ...described, ...(input && { input_schema: input as Anthropic.Tool.InputSchema }) }
      : tool,
};

const callOf = (block: Anthropic.ContentBlockParam | Anthropic.ContentBlock): CallEntry[] =>
  block.type === 'tool_use' ? [{ is: 'call', id: block.id, tool: block.name, args: block.input }] : [];

function resultOf(block: Anthropic.ContentBlockParam): HistoryEntry[] {
  if (block.type === 'tool_result')
    return [{ is: 'result', id: block.tool_use_id, value: splitMedia(block.content ?? '').content }];
  return block.type.endsWith('_tool_result')
    ? [{ is: 'outside', source: block.type, text: JSON.stringify(block) }]
    : [];
}

function entriesOf({ messages }: Anthropic.MessageCreateParams): HistoryEntry[] {
  return messages.flatMap(({ role, content }) => {
    if (typeof content === 'string') return role === 'user' ? userEntries(content) : [];
    const said = role === 'user' ? content.filter(({ type }) => type !== 'tool_result') : [];
    const entries = content.flatMap((block) => [...callOf(block), ...resultOf(block)]);
    return said.length > 0 ? [...entries, ...userEntries(said as Block[])] : entries;
  });
}

function tokensOf(usage: Anthropic.Usage | undefined): number {
  const { input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens } = usage ?? {};
  const counts = [input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens];
  return counts.reduce<number>((sum, count) => sum + (count ?? 0), 0);
}

/** Guards a loop of your own over the Messages API. */
export async function guard(
  session: Session,
  settings: Settings<Anthropic.ToolUnion> = {},
  options: GuardOptions = {},
): Promise<Guarded> {
  const loop = await openLoop(session, settings, options, toolFormat);
  return {
    prepare: (request) =>
      loop.prepare(request, entriesOf(request), ({ name, description, input }) => {
        return { name, description, input_schema: input as Anthropic.Tool.InputSchema };
      }),
    async answer(request, reply, answerOptions = {}) {
      if (!Array.isArray(reply?.content)) throw notWhole('`finalMessage()`');
      const { id, usage, content } = reply;
      const read = { id, tokens: tokensOf(usage), text: textOf(content), calls: content.flatMap(callOf) };
      const { results, pending } = await loop.answer(entriesOf(request), read, answerOptions, (call, result) => {
        const { text, media, isError } = result;
        const told = media.length > 0 ? [{ type: 'text', text }, ...media] : text;
        const block = { type: 'tool_result', tool_use_id: call.id, content: told, ...(isError && { is_error: true }) };
        return block as Anthropic.ToolResultBlockParam;
      });
      return { results: results.length > 0 ? [{ role: 'user', content: results }] : [], pending };
    },
  };
}
