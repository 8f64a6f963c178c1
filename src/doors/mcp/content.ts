import { mapStrings } from '../../base/json.js';
import type { OpenGate } from '../../gate/api.js';
import type { Screener } from '../../screen/types.js';
import type { Fields } from './protocol.js';

/** A page that the host shows to the user. A tag around it would break it. */
const APP_PAGE = /^text\/html;\s*profile=mcp-app/;
const TEXT_TYPE = /^text\/|[/+](json|xml|yaml|javascript)\b/;

/** Screens every string of a value. Unlike `screener.value` it is not cut to the tool's `result` schema. */
export const screenStrings = <T>(value: T, screener: Screener): T =>
  mapStrings(value, (text) => screener.text(text)) as T;

/** Redacts what the server says about itself or its work, such as a list or a log line. It exposes no session. */
export async function redacted<T>(gate: OpenGate, value: T): Promise<T | undefined> {
  const screened = await gate.screen.screen(value, { trusted: true }, (given, screener) => ({
    text: '',
    value: screenStrings(given, screener),
  }));
  return screened.value as T | undefined;
}

/** One content block. Images and sound pass as they are. `screenText` screens a text block's text. */
export function screenBlock(block: Fields, screener: Screener, screenText: (text: string) => string): Fields {
  const { type, text, data, resource, ...rest } = block;
  const screened: Fields = { type, ...screenStrings(rest, screener) };
  if (text !== undefined) screened.text = screenText(text as string);
  if (resource !== undefined) screened.resource = screenResource(resource as Fields, screener);
  if (type === 'image' || type === 'audio') screened.data = data;
  return screened;
}

export function screenResource({ text, blob, ...rest }: Fields, screener: Screener): Fields {
  const type = String(rest.mimeType);
  const details = screenStrings(rest, screener);
  if (typeof text === 'string') {
    return { ...details, text: APP_PAGE.test(type) ? screener.text(text) : screener.wrap(screener.text(text)) };
  }
  if (!TEXT_TYPE.test(type)) return { ...details, blob };
  // Hosts decode such a blob for the model. One with nothing to redact keeps its very bytes.
  const decoded = Buffer.from(blob as string, 'base64').toString();
  const screened = screener.text(decoded);
  return { ...details, blob: screened === decoded ? blob : Buffer.from(screened).toString('base64') };
}
