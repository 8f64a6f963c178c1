import type { CallToolResult, Tool } from '@modelcontextprotocol/server';
import { stringifyExact } from '../../base/long-integers.js';
import type { ToolDefinition } from '../../decide/definition.js';
import { presentPlainly } from '../../screen/index.js';
import { screenData, screenJsonText } from '../../screen/json-text.js';
import type { Presented, Presenter, Screener } from '../../screen/types.js';
import { screenBlock, screenResource, screenStrings } from './content.js';
import type { Fields } from './protocol.js';
import { dataOf, ServerResult } from './send-call.js';
import { withBlobsScreened, wrapFreeText } from './structured.js';
import { exact, forWire } from './wire.js';

type Labels = Pick<ToolDefinition, 'result' | 'onFiles' | 'trustedFields' | 'sensitiveFields'>;

/** Screens each part of a tool's result, and keeps its form. `labels` are the tool's, with the policy's laid over them. */
export function presentResult(given: unknown, screener: Screener, tool: Tool, labels: Labels): Presented {
  if (!(given instanceof ServerResult)) return presentPlainly(given, screener);
  const { result } = given;
  if (labels.result) return presentShaped(result, screener);
  const { content = [], structuredContent, ...rest } = result;
  // Labels that name fields must also find them in JSON that came as text.
  const readsFields = structuredContent === undefined && Boolean(labels.trustedFields ?? labels.sensitiveFields);
  const screenText = (text: string): string =>
    screener.wrap((readsFields && screenJsonText(text, screener)) || screener.text(text));

  const blocks = content.map((block) => screenBlock(block, screener, screenText));
  const value: Fields = { ...screenStrings(rest, screener), content: blocks };
  if (structuredContent !== undefined) {
    const screened = screenData(withBlobsScreened(exact(structuredContent), screener), screener);
    // A file's content is data for programs, which edit it and write it back.
    value.structuredContent = forWire(labels.onFiles ? screened : wrapFreeText(screened, tool.outputSchema, screener));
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
function presentShaped(result: CallToolResult, screener: Screener): Presented {
  const text = screener.wrap(stringifyExact(screenData(dataOf(result), screener) ?? null));
  return { text, value: { content: [{ type: 'text', text }], isError: result.isError } };
}
