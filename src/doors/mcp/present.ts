import type { CallToolResult, Tool } from '@modelcontextprotocol/server';
import { parsedJson } from '../../base/json.js';
import type { ToolDefinition } from '../../decide/definition.js';
import { screenJsonText } from '../../screen/json-text.js';
import type { Presented, Presenter, Screener } from '../../screen/types.js';
import { screenBlock, screenResource, screenStrings } from './content.js';
import type { Fields } from './protocol.js';
import { wrapFreeText } from './structured.js';

type Labels = Pick<ToolDefinition, 'result' | 'trustedFields' | 'sensitiveFields'>;

/** Screens each part of a tool's result, and keeps its form. `labels` are the tool's, with the policy's laid over them. */
export function presentResult(given: unknown, screener: Screener, tool: Tool, labels: Labels): Presented {
  const result = given as CallToolResult;
  if (labels.result) return presentShaped(result, screener);
  const { content = [], structuredContent, ...rest } = result;
  // Labels that name fields must also find them in JSON that came as text.
  const readsFields = structuredContent === undefined && Boolean(labels.trustedFields ?? labels.sensitiveFields);
  const screenText = (text: string): string =>
    screener.wrap((readsFields && screenJsonText(text, screener)) || screener.text(text));

  const blocks = content.map((block) => screenBlock(block, screener, screenText));
  const value: Fields = { ...screenStrings(rest, screener), content: blocks };
  if (structuredContent !== undefined) {
    value.structuredContent = wrapFreeText(screener.value(structuredContent), tool.outputSchema, screener);
  }
  return { text: blocks.flatMap(({ text }) => text ?? []).join('\n'), value };
}

export const presentResource: Presenter = (result, screener) => {
  const { contents, ...rest } = result as { contents: Fields[] };
  const screened = contents.map((resource) => screenResource(resource, screener));
  return { text: '', value: { ...screenStrings(rest, screener), contents: screened } };
};

/** The user picks a prompt for the model to follow, so its own text is not wrapped. What it embeds is. */
export const presentPrompt: Presenter = (result, screener) => {
  const { messages, ...rest } = result as { messages: { role: string; content: Fields }[] };
  const screened = messages.map(({ role, content }) => ({
    role,
    content: screenBlock(content, screener, screener.text),
  }));
  return { text: '', value: { ...screenStrings(rest, screener), messages: screened } };
};

/** The policy says which fields may reach the model. Every other part of the result could repeat the rest, so it goes. */
function presentShaped({ content = [], structuredContent, isError }: CallToolResult, screener: Screener): Presented {
  const texts = content.flatMap((block) => (block.type === 'text' ? block.text : []));
  const data = structuredContent ?? parsedJson(texts[0] ?? '') ?? texts.join('\n');
  const text = screener.wrap(JSON.stringify(screener.value(data) ?? null));
  return { text, value: { content: [{ type: 'text', text }], isError } };
}
