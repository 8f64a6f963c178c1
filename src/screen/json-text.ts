import { parsedJson } from '../base/json.js';
import type { Screener } from './types.js';

/** Screens data that came as JSON text, so that labels which name fields still find them. Nothing, for other text. */
export function screenJsonText(text: string, screener: Screener): string | undefined {
  const data = parsedJson(text);
  if (data === undefined) return undefined;
  const [given, screened] = [JSON.stringify(data), JSON.stringify(screener.value(data) ?? null)];
  // Writing the data out again would round long ids, so the text stays unless something was taken out of it.
  return given !== text && given === screened ? screener.text(text) : screened;
}
