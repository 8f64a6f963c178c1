import { mapStrings } from '../../base/json.js';
import type { OpenGate } from '../../gate/api.js';
import { screenEncoded } from '../../screen/encoded.js';
import type { Screener } from '../../screen/types.js';
import type { Fields } from './protocol.js';

/** A page that the host shows to the user. A tag around it would break it. */
const APP_PAGE = /^text\/html;\s*profile=mcp-app/;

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

/** One content block. `screenText` screens a text block's text. */
export function screenBlock(block: Fields, screener: Screener, screenText: (text: string) => string): Fields {
  const { type, text, data, resource, ...rest } = block;
  const screened: Fields = { type, ...screenStrings(rest, screener) };
  if (text !== undefined) screened.text = screenText(text as string);
  if (resource !== undefined) screened.resource = screenResource(resource as Fields, screener);
  if (type === 'image' || type === 'audio') screened.data = screenEncoded(data as string, screener);
  return screened;
}

export function screenResource({ text, blob, ...rest }: Fields, screener: Screener): Fields {
  const type = String(rest.mimeType);
  const details = screenStrings(rest, screener);
  if (typeof text === 'string') {
    return { ...details, text: APP_PAGE.test(type) ? screener.text(text) : screener.wrap(screener.text(text)) };
  }
  return { ...details, blob: screenEncoded(blob as string, screener) };
}
