import { copyJson } from '../base/json.js';
import { longIntegersIn, parsedExact, respell, stringifyExact } from '../base/long-integers.js';
import type { Screener } from './types.js';

/** `screener.value`, with each long integer that was not redacted a bigint again. */
export function screenData(data: unknown, screener: Screener): unknown {
  const integers = longIntegersIn({ data });
  const screened = screener.value(data);
  return integers.length === 0 ? screened : respell({ data: copyJson(screened) }, integers, BigInt).data;
}

/** Screens data that came as JSON text, so that labels which name fields still find them. Nothing, for other text. */
export function screenJsonText(text: string, screener: Screener): string | undefined {
  const data = parsedExact(text);
  if (data === undefined) return undefined;
  const [given, screened] = [stringifyExact(data), stringifyExact(screenData(data, screener) ?? null)];
  // The text keeps its layout unless something was taken out of it.
  return given !== text && given === screened ? screener.text(text) : screened;
}
