import { parsedJson } from '../../base/json.js';
import { parseExact } from '../../base/long-integers.js';

const FORM = /^[\w.%[\]-]+=(?!=)(?:[^\s&]*$|[^\n&]*(?:&[\w.%[\]-]+=[^\n&]*)+&?$)/;
const STRINGS = /"[^"\\]*(?:\\.[^"\\]*)*"/g;
const MOST_DEPTH = 64;
/** How an object or a list of strings starts, also in the looser JSON that some servers accept. */
const LIKE_JSON = /^[[\s]*\{\s*(?:["']|[\w$-]+\s*:|\/[/*])|^\[[[\s]*(?:"[^"]*"|'[^']*')\s*(?:,|$)/;
const TAG = /^<\/?([\p{L}_][\p{L}\w:.-]*)((?:\s+[\p{L}\w:.-]+\s*=\s*(?:"[^"]*"|'[^']*'))*)\s*\/?>$/u;
const ATTRIBUTE = /([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/g;
/** The name of an element that is closed. */
const CLOSED = /<\/([\p{L}\w:.-]+)|<([\p{L}\w:.-]+)(?:\s[^<>]*)?\/>/gu;
/** HTML's elements, which lay out prose. */
const LAYOUT =
  /^(?:html|head|meta|link|title|style|body|div|span|p|a|b|i|u|s|em|strong|small|su[bp]|font|center|[bh]r|h[1-6]|[uod]l|li|d[td]|img|pre|code|kbd|blockquote|table|t[rdh]|thead|tbody|tfoot|caption|details|summary|section|article|header|footer|main)$/i;

/** A body whose values cannot be told: it is malformed or nested too deeply, or gives a key twice, which parsers settle differently. */
export const UNREADABLE = Symbol('unreadable');

function jsonValues(text: string): unknown {
  if (!parsedJson(text)) return LIKE_JSON.test(text) ? UNREADABLE : undefined;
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

/** A list with one object for each attribute, and for each text under its element's name. HTML is prose, not a body. */
function xmlValues(text: string): unknown {
  if (!text.startsWith('<') || [...text.matchAll(CLOSED)].every(([, end, empty]) => LAYOUT.test(end ?? empty ?? '')))
    return undefined;
  const local = (name: string): string => name.slice(name.indexOf(':') + 1);
  const open: string[] = [];
  const values: object[] = [];
  for (const part of text.replace(/^<\?xml[^<>]*>/, '').split(/(<[^<>]*>)/)) {
    if (!part.includes('<')) {
      const name = open.findLast((element, at) => at === 0 || !LAYOUT.test(element)) ?? 'p';
      if (part.trim()) values.push({ [LAYOUT.test(name) ? 'text' : local(name)]: part.trim() });
      continue;
    }
    const [, name, attributes = ''] = TAG.exec(part) ?? [];
    if (!name || open.length > MOST_DEPTH) return UNREADABLE;
    for (const [, key = '', double, single] of attributes.matchAll(ATTRIBUTE))
      values.push({ [local(key)]: double ?? single });
    if (part.startsWith('</')) open.pop();
    else if (!part.endsWith('/>')) open.push(name);
  }
  return values;
}

/** The values of a JSON, form or XML body. Undefined for any other text. */
export function valuesInBody(given: string): unknown {
  const text = given.trim();
  return jsonValues(text) ?? formValues(text) ?? xmlValues(text);
}
