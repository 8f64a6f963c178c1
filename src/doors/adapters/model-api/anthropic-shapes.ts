import type Anthropic from '@anthropic-ai/sdk';
import { isCutOff } from '../common/cut-off.js';
import { type HistoryEntry, userEntries } from '../common/history.js';
import { type Block, splitMedia, textOf } from '../common/present.js';
import type { CallEntry, Reply, ToolFormat } from './loop.js';

/** The types of tool that the application runs one by one. Anthropic runs the others, or they are whole toolsets. */
const CLIENT_TOOL = /^(custom$|(bash|text_editor|computer|memory)_\d)/;

export const toolFormat: ToolFormat<Anthropic.ToolUnion> = {
  read(tool) {
    const { type, name, description, input_schema: schema } = tool as Anthropic.Tool;
    return { name: name ?? type, description, schema, runsElsewhere: !CLIENT_TOOL.test(type ?? 'custom') };
  },
  change: (tool, { input, ...described }) =>
    'input_schema' in tool
      ? { ...tool, ...described, ...(input && { input_schema: input as Anthropic.Tool.InputSchema }) }
      : tool,
};

/** A member of the toolset `browser` is a call of the tool whose type is `browser_toolset_` and a date. */
function callOf(
  block: Anthropic.ContentBlockParam | Anthropic.ContentBlock,
  tools: readonly Anthropic.ToolUnion[] = [],
): CallEntry[] {
  if (block.type !== 'tool_use') return [];
  const toolset = block.toolset_name && `${block.toolset_name}_toolset`;
  const tool = toolset ? (tools.find(({ type }) => type?.startsWith(toolset))?.type ?? toolset) : block.name;
  return [{ is: 'call', id: block.id, tool, args: block.input }];
}

function resultOf(block: Anthropic.ContentBlockParam): HistoryEntry[] {
  if (block.type === 'tool_result')
    return [{ is: 'result', id: block.tool_use_id, value: splitMedia(block.content ?? '').content }];
  return block.type.endsWith('_tool_result')
    ? [{ is: 'outside', source: block.type, text: JSON.stringify(block) }]
    : [];
}

export function messageEntries(messages: readonly Anthropic.MessageParam[]): HistoryEntry[] {
  return messages.flatMap(({ role, content }) => {
    if (typeof content === 'string') return role === 'user' ? userEntries(content) : [];
    const blocks = content as Anthropic.ContentBlockParam[];
    const said = role === 'user' ? blocks.filter(({ type }) => type !== 'tool_result') : [];
    const entries = blocks.flatMap((block) => [...callOf(block), ...resultOf(block)]);
    return said.length > 0 ? [...entries, ...userEntries(said as Block[])] : entries;
  });
}

function tokensOf(usage: Anthropic.Usage | undefined): number {
  const { input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens } = usage ?? {};
  const counts = [input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens];
  return counts.reduce<number>((sum, count) => sum + (count ?? 0), 0);
}

export function readMessage(
  { id, usage, content, stop_reason }: Anthropic.Message,
  tools?: readonly Anthropic.ToolUnion[],
): Reply<CallEntry> {
  const calls = content.flatMap((block) => callOf(block, tools));
  return { id, tokens: tokensOf(usage), text: textOf(content), calls, cutOff: isCutOff(stop_reason) };
}
