// Finds a `value` field whose record says that it is secret: by a name, as in `{ name: DB_PASSWORD, type: text, value: … }`,
// or by a flag. The fields may come in any order, in JSON, YAML, HCL, XML attributes or XML elements.
import { matchAt } from '../keywords.js';
import { NAME_FIELD, NAME_KEYWORDS, SECRET_FLAG, SECRET_TYPE, type Secrecy, secrecyOf, VALUE_FIELD } from './names.js';
import type { SecretRule, Span } from './span.js';
import { isPasswordLike, isSecretValue, kindOf } from './values.js';

const MAX_FIELDS = 12;
const QUOTE = String.raw`(?:\\?"|')`;
const QUOTED = String.raw`"(?:[^"\\\n]|\\.){0,8192}"|'[^'\n]{0,8192}'|\\"(?:[^"\\\n]|\\[^"\n]){0,8192}\\"`;
/** Terraform's plan shows both the old value and the new. */
const CHANGED = String.raw`"[^"\n]{0,4096}" -> "[^"\n]{0,4096}"`;
const NESTED = String.raw`\[[^[\]]{0,400}\]|\{(?:[^{}]|\{[^{}]{0,400}\}){0,400}\}`;
const ELEMENT = String.raw`<(?<tag>[\w-]{1,40})>(?<inner>[^<>]{0,8192})</[\w-]{1,40}>`;
/** The rest of an unquoted value of several words, or a comment. */
const MORE_WORDS = String.raw`(?<= )[\w#(][\w ,.()/#-]{0,160}`;
/** Between two fields of one record: no bracket, no list marker, no blank line. A line may start with its number. */
const GAP = String.raw`[,;]?[ \t]{0,80}(?:(?:${MORE_WORDS})?(?:\r?\n|\\n)(?: {0,8}\d{1,7}[\t→])?(?: {0,80}[+~])?[ \t]{0,80})?`;
const KEY = String.raw`(?:${QUOTE}|[:[])?(?<![\w-])(?:android:)?(?<key>\w[\w-]{0,40})(?:${QUOTE}|\])?[ \t]{0,40}(?:=>|[:=])[ \t]{0,40}`;
const BARE = String.raw`[^\s"'\\,;{}[\]<>]{1,8192}`;
const FIELD = `(?:${KEY}(?<value>${CHANGED}|${QUOTED}|${NESTED}|${BARE})|${ELEMENT})`;

const NEXT_FIELD = new RegExp(GAP + FIELD, 'yd');
const PREVIOUS_FIELD = new RegExp(`(?<=(?<whole>${FIELD})${GAP})`, 'yd');
/** Matches within a word that is a field's whole value. */
const KEY_BEFORE = new RegExp(String.raw`(?<=(?<whole>${KEY}${QUOTE}?|<(?<tag>[\w-]{1,40})>)[\w./:-]{0,128})`, 'yd');
const KEY_AROUND = new RegExp(String.raw`(?<=(?<whole>${QUOTE}?(?<![\w-])[\w-]{0,40}))`, 'yd');
/** The rest of a name that opens a record: `"db_password": {` or `variable "db_password" {`. */
const OPENS_RECORD = new RegExp(String.raw`[\w-]{0,40}${QUOTE}?[ \t]{0,40}[:=]?[ \t]{0,8}\{`, 'y');
/** A quick test of what follows a keyword: the end of a value, or of a flag. */
const MAY_MARK = /[\w./:-]{0,128}(?:\\?["'<,}]|\r?\n|\\n|$| +[:=]? *(?:\{|true)|[:=] ?true| \w{1,40}[:=]\w)/iy;
const ELEMENT_TEXT = /(?: [^<>]{0,200})?>(?:\s{0,80}<value>)?(?<value>[^<>\n]{1,4096})<\//diy;

const ATTRIBUTE_PATH = /^(?:var|local|data|module|[a-z]+_\w+)(?:\.[a-z_][\w-]*)+$/;

interface Field {
  readonly key: string;
  readonly value: string;
  readonly valueStart: number;
  readonly start: number;
  readonly end: number;
}

function fieldAt(pattern: RegExp, text: string, position: number): Field | undefined {
  const match = matchAt(pattern, text, position);
  const places = match?.indices?.groups;
  const [from, to] = places?.value ?? places?.inner ?? [];
  if (!match || from === undefined) return undefined;
  const written = text.slice(from, to);
  const quote = /^(?:\\?"|')/.exec(written)?.[0].length ?? 0;
  const [start, end] = places?.whole ?? [position, position + match[0].length];
  const key = match.groups?.key ?? match.groups?.tag ?? 'value';
  return { key, value: written.slice(quote, written.length - quote), valueStart: from + quote, start, end };
}

/** The nearest `value` in one direction, up to the name of another record. */
function valueFrom(pattern: RegExp, text: string, position: number, ownKey?: string): Field | undefined {
  for (let count = 0, at = position; count < MAX_FIELDS; count++) {
    const field = fieldAt(pattern, text, at);
    if (!field || field.key === ownKey) return undefined;
    if (VALUE_FIELD.test(field.key) && !/^(?:true|false)$/.test(field.value)) return field;
    at = pattern === NEXT_FIELD ? field.end : field.start;
  }
  return undefined;
}

function secrecyBy({ key, value }: Field): Secrecy | undefined {
  if (SECRET_FLAG.test(key)) return /^true$/i.test(value) ? 'secret' : undefined;
  if (/^(?:type|kind)$/i.test(key)) return SECRET_TYPE.test(value) ? 'secret' : undefined;
  return NAME_FIELD.test(key) && !/\s/.test(value) ? secrecyOf(value) : undefined;
}

function spanOf(field: Field | undefined, secrecy: Secrecy): Span | undefined {
  if (!field || /^[[{]/.test(field.value) || !isSecretValue(secrecy, field.value)) return undefined;
  return { start: field.valueStart, end: field.valueStart + field.value.length, kind: kindOf(secrecy) };
}

/** An unquoted value within a line of code is a variable. */
function isLiteral(text: string, { valueStart, value, end }: Field): boolean {
  if (valueStart + value.length < end) return true;
  if (ATTRIBUTE_PATH.test(value)) return false;
  return /^(?:\r?\n|\\n|$)/.test(text.slice(end, end + 2)) || isPasswordLike(value);
}

function markedValue(text: string, at: number): Span | undefined {
  for (const pattern of [KEY_BEFORE, KEY_AROUND]) {
    const start = matchAt(pattern, text, at)?.indices?.groups?.whole?.[0];
    const marker = start === undefined ? undefined : fieldAt(NEXT_FIELD, text, start);
    const secrecy = marker && secrecyBy(marker);
    if (!marker || !secrecy) continue;
    const field =
      valueFrom(NEXT_FIELD, text, marker.end, marker.key) ??
      valueFrom(PREVIOUS_FIELD, text, marker.start, marker.key) ??
      (/["']/.test(text.charAt(marker.end - 1)) && marker.key !== 'id'
        ? fieldAt(ELEMENT_TEXT, text, marker.end)
        : undefined);
    return field && isLiteral(text, field) ? spanOf(field, secrecy) : undefined;
  }
  return undefined;
}

function nestedValue(text: string, start: number, end: number): Span | undefined {
  const opening = matchAt(OPENS_RECORD, text, end)?.[0];
  if (opening === undefined) return undefined;
  const from = matchAt(KEY_AROUND, text, start)?.indices?.groups?.whole?.[0] ?? start;
  const secrecy = secrecyOf(/[\w-]+/.exec(text.slice(from, end + opening.length))?.[0] ?? '');
  const field = secrecy && valueFrom(NEXT_FIELD, text, end + opening.length);
  return field && isLiteral(text, field) ? spanOf(field, secrecy) : undefined;
}

export const RECORD_RULE: SecretRule = {
  keywords: [...NAME_KEYWORDS, 'secure', 'sensitive', 'masked', 'noecho', 'encrypted', 'concealed'],
  find(text, start, end, source) {
    if (source === 'code' || !matchAt(MAY_MARK, text, end)) return undefined;
    return markedValue(text, start) ?? nestedValue(text, start, end);
  },
};
