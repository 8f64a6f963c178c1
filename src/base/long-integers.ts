// An integer over 2^53, such as a snowflake id, loses digits in `JSON.parse`. It is carried in one of three ways:
// as a bigint in code, as its digits in a string where it is stored, and as a marked string through a library that
// reads and writes the JSON text itself.
import { forEachLeaf, parsedJson } from './json.js';

/** Where a long integer stands in a JSON value. */
export interface LongInteger {
  readonly path: readonly string[];
  readonly digits: string;
}

/** A noncharacter, which Unicode keeps for a program's internal use. */
const MARK = '\uFDD0';
const LONG_NUMBER = /(?<!["\w.])\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*":?|[-\d][-+.\deE]*/g;

/** A number with more digits than these is no finite double either, and is refused as such. */
const isLong = (digits: string): boolean => /^-?[1-9]\d{15,307}$/.test(digits) && !Number.isSafeInteger(Number(digits));

export const isLongInteger = (value: unknown): value is bigint => typeof value === 'bigint' && isLong(String(value));

/** JSON text, with each long integer turned into a string of its digits after `prefix`. */
export function quoteLongIntegers(json: string, prefix = ''): string {
  if (!LONG_NUMBER.test(json)) return json;
  return json.replace(STRING_OR_NUMBER, (token) => (isLong(token) ? `"${prefix}${token}"` : token));
}

export const marked = (digits: string | bigint): string => `${MARK}${digits}`;

/** The integer that a marked string stands for. Any other value is returned as it is. */
export const unmarked = (value: unknown): unknown =>
  typeof value === 'string' && value.startsWith(MARK) && isLong(value.slice(1)) ? BigInt(value.slice(1)) : value;

export const markLongIntegers = (json: string): string => quoteLongIntegers(json, MARK);

/** Reverses `markLongIntegers`, in text from `JSON.stringify`. */
export function unmarkLongIntegers(json: string): string {
  if (!json.includes(MARK)) return json;
  return json.replace(STRING_OR_NUMBER, (token) =>
    token[1] === MARK && isLong(token.slice(2, -1)) ? token.slice(2, -1) : token,
  );
}

/** `JSON.parse`, with a bigint for each long integer. */
export function parseExact(json: string): unknown {
  const rounded: unknown = JSON.parse(json);
  const text = markLongIntegers(json);
  return text === json ? rounded : JSON.parse(text, (_, value) => unmarked(value));
}

/** `parsedJson`, with a bigint for each long integer. */
export const parsedExact = (text: string): unknown => parsedJson(text, parseExact);

/** `JSON.stringify`, for a value from `parseExact`. Like it, it gives nothing for `undefined`. */
export function stringifyExact(value: unknown): string {
  const json = JSON.stringify(value, (_, item) => (isLongInteger(item) ? marked(item) : item));
  return json && unmarkLongIntegers(json);
}

export function longIntegersIn(value: unknown): LongInteger[] {
  const found: LongInteger[] = [];
  forEachLeaf(value, (leaf, path) => {
    if (isLongInteger(leaf)) found.push({ path: [...path], digits: String(leaf) });
  });
  return found;
}

/** Rewrites, in place, each of these integers that still stands in `value`, as its digits or rounded. */
export function respell<T>(value: T, integers: readonly LongInteger[], spell: (digits: string) => unknown): T {
  type Holder = Record<string, unknown> | undefined;
  for (const { path, digits } of integers) {
    const holder = path.slice(0, -1).reduce((inner, step) => inner?.[step] as Holder, value as Holder);
    const key = path.at(-1) ?? '';
    if (holder?.[key] === digits || holder?.[key] === Number(digits)) holder[key] = spell(digits);
  }
  return value;
}
