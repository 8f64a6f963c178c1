import { parsedJson } from '../../base/json.js';
import { parseExact } from '../../base/long-integers.js';

const FORM = /^[\w.%[\]-]+=(?!=)(?:[^\s&]*$|[^\n&]*(?:&[\w.%[\]-]+=[^\n&]*)+&?$)/;
const STRINGS = /"[^"\\]*(?:\\.[^"\\]*)*"/g;
const MOST_DEPTH = 64;

/** A body whose values cannot be told: it is nested too deeply, or gives a key twice, which parsers settle differently. */
export const UNREADABLE = Symbol('unreadable');

function jsonValues(text: string): unknown {
  if (!parsedJson(text)) return undefined;
  let [depth, keys] = [0, 0];
  for (const mark of text.replace(STRINGS, '')) {
    if (mark === ':') keys++;
    else if (mark === '}' || mark === ']') depth--;
    else if ((mark === '{' || mark === '[') && ++depth > MOST_DEPTH) return UNREADABLE;
  }
  const value = parseExact(text);
  return keyCount(value) === keys ? value : UNREADABLE;
}

function keyCount(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  const children = Object.values(value);
  return children.reduce((sum: number, child) => sum + keyCount(child), Array.isArray(value) ? 0 : children.length);
}

/** A list with one object for each pair, so that a repeated key loses nothing. `a[b]=1` gives `{ a: { b: '1' } }`. */
function formValues(text: string): unknown {
  if (!FORM.test(text)) return undefined;
  const pairs = [...new URLSearchParams(text)].map(([key, value]) => [key.match(/[^[\]]+/g) ?? [], value] as const);
  if (pairs.some(([keys]) => keys.length > MOST_DEPTH)) return UNREADABLE;
  return pairs.map(([keys, value]) => keys.reduceRight<unknown>((inner, key) => ({ [key]: inner }), value));
}

/** The values of a JSON or form body. Undefined for any other text. */
export const valuesInBody = (text: string): unknown => jsonValues(text.trim()) ?? formValues(text.trim());
