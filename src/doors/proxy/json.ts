import { isRecord } from '../../base/json.js';
import { markLongIntegers, unmarkLongIntegers } from '../../base/long-integers.js';

/** A part of a request or a reply. The proxy reads the fields that it knows, and carries the rest as they are. */
// biome-ignore lint/suspicious/noExplicitAny: compatible upstreams go beyond the makers' types
export type Json = Record<string, any>;

/** Long integers come as marked strings, which `stringify` writes as the numbers that they were. */
export function parse(text: string): Json {
  const value: unknown = JSON.parse(markLongIntegers(text));
  if (isRecord(value)) return value;
  throw new SyntaxError('expected a JSON object');
}

export const stringify = (value: unknown): string => unmarkLongIntegers(JSON.stringify(value));

/** A call's arguments as JSON text, which is how OpenAI's APIs give them already. */
export const argumentsText = (args: unknown): string => (typeof args === 'string' ? args : stringify(args ?? {}));

/** Adds up the token counts of several replies, at any depth. Other fields are the last reply's. */
export function totalUsage(replies: readonly Json[]): Json | undefined {
  const add = (sum: unknown, more: unknown): unknown => {
    if (typeof sum === 'number' && typeof more === 'number') return sum + more;
    if (!isRecord(sum) || !isRecord(more)) return more ?? sum;
    return { ...sum, ...Object.fromEntries(Object.entries(more).map(([key, value]) => [key, add(sum[key], value)])) };
  };
  return replies.reduce<unknown>((sum, { usage }) => add(sum, usage), undefined) as Json | undefined;
}
