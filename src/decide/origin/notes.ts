import { valuesAt } from '../../base/dot-path.js';
import { parsedJson } from '../../base/json.js';
import type { Args } from '../../base/types.js';
import { NAMED_PERSONAL_NUMBER } from '../../labels/fields.js';
import { findPersonalData } from '../../screen/redact/personal.js';
import type { Span } from '../../screen/redact/span.js';
import { type HashKey, hashOf } from './hash.js';
import { GAP } from './phrases.js';
import { requestHashes } from './requested.js';
import type { OriginRules } from './rules.js';
import { isTime } from './schema.js';
import { aliasesOf, percentDecoded } from './spellings.js';
import { atomsOf, isWord, stemsOf, tokensOf } from './tokens.js';

/** Of one turn or result, this many characters vouch, so that one large export does not fill the session's state. */
const VOUCHING = 1_000_000;
/** Of an untrusted result, this many characters are noted word by word; past them, only addresses and long numbers. */
const UNTRUSTED_IN_FULL = 8192;
const UNTRUSTED_IN_PART = 1_000_000;
const UNTRUSTED_MARKS = 256;
const SHORT_VALUE = 128;
const LONG_VALUE = 1024;
const MARK = /@|:\/\/|www\.|\d{6}/g;

const ANY_KEY = /^/;
/** A key that is no plain field name, such as an address. */
const DATA_KEY = /\W/;

const isScalar = (leaf: unknown): boolean => typeof leaf === 'string' || typeof leaf === 'number';

const parsed = (part: unknown): unknown => (typeof part === 'string' && parsedJson(part)) || part;

/** Each string and number in a value, at any depth, and each key that `keys` matches. */
function textsOf(value: unknown, keys?: RegExp): string[] {
  const texts: string[] = [];
  const queue = [value];
  for (const item of queue) {
    if (isScalar(item)) texts.push(String(item));
    if (typeof item !== 'object' || item === null) continue;
    if (keys && !Array.isArray(item)) for (const key of Object.keys(item)) if (keys.test(key)) texts.push(key);
    for (const child of Object.values(item)) queue.push(child);
  }
  return texts;
}

const fieldsOf = (records: readonly unknown[], paths: readonly (readonly string[])[]): unknown[] =>
  records.flatMap((record) => paths.flatMap((path) => valuesAt(record, path)));

/** The first `length` characters of some texts, without cutting a word in two. */
function leading(texts: readonly string[], length: number): string[] {
  const kept = new Set<string>();
  let left = length;
  for (const text of texts) {
    if (text.length > left) {
      const end = Math.max(0, ...[' ', '\n', '。'].map((space) => text.lastIndexOf(space, left)));
      return [...kept, text.slice(0, end)];
    }
    if (!kept.has(text)) left -= text.length;
    kept.add(text);
  }
  return [...kept];
}

/** Beside other parts, a text may be an outsider's document that only looks like the tool's own JSON. */
export const recordsIn = (parts: readonly unknown[]): readonly unknown[] =>
  parts.length === 1 ? parts.map(parsed) : parts;

/** The texts of a result that vouch. */
export function vouchingTexts(rules: OriginRules, parts: readonly unknown[]): string[] {
  if (rules.trustedOutput) return leading(textsOf(parts.map(parsed), ANY_KEY), VOUCHING);
  if (rules.trustedFields.length === 0) return [];
  return leading(fieldsOf(recordsIn(parts), rules.trustedFields).filter(isScalar).map(String), VOUCHING);
}

/** Card and identity numbers, known by their check digits or by the name in front of them. */
function personalNumbers(part: unknown): string[] {
  const text = typeof part === 'string' ? part : (JSON.stringify(part) ?? '');
  if (!/[\d０-９]{4}/.test(text)) return [];
  const spans: Span[] = [];
  findPersonalData(text, spans);
  const checked = spans.filter(({ kind }) => kind === 'card' || kind === 'national-id');
  const named = [...text.matchAll(NAMED_PERSONAL_NUMBER)].map(([, number = '']) => number).filter((n) => !isTime(n));
  return [...new Set([...checked.map(({ start, end }) => text.slice(start, end)), ...named])];
}

export function sensitiveTexts(rules: OriginRules | undefined, parts: readonly unknown[]): string[] {
  const labelled = rules?.sensitiveFields.length ? textsOf(fieldsOf(parts.map(parsed), rules.sensitiveFields)) : [];
  return [...labelled, ...parts.flatMap(personalNumbers)];
}

/** The hashed tokens of texts that vouch, in order. An alias is followed by the empty token, which marks it as whole. */
export function trustedHashes(key: HashKey, texts: readonly string[]): number[] {
  const hashes: number[] = [];
  for (const text of texts) {
    for (const token of tokensOf(text)) hashes.push(hashOf(key, token));
    hashes.push(GAP);
    for (const alias of aliasesOf(text)) hashes.push(hashOf(key, alias), hashOf(key, ''));
  }
  return hashes;
}

/** The space keeps a stem apart from every token. */
export const stemHash = (key: HashKey, stem: string): number => hashOf(key, ` ${stem}`);

export function userTextHashes(key: HashKey, text: string): number[] {
  const texts = leading([text], VOUCHING);
  const stems = [...new Set(texts.flatMap(stemsOf))].map((stem) => stemHash(key, stem));
  return trustedHashes(key, texts).concat(stems, requestHashes(key, text));
}

/** A text as runs of letters and digits in order, in each way that a tool might read it. A short one also stands joined up. */
function piecesOf(text: string): string[] {
  if (isTime(text)) return [];
  let pieces: string[] = [];
  for (const form of new Set([text, percentDecoded(text), text.replace(/\\[nrt]/g, ' ')])) {
    const atoms = atomsOf(form);
    pieces = pieces.concat(atoms, atoms.length > 1 && form.length <= SHORT_VALUE ? atoms.join('') : []);
  }
  return pieces;
}

/** All that the model supplied in a write. */
export function writtenHashes(key: HashKey, args: Args): number[] {
  const hashes: number[] = [];
  for (const text of textsOf(args, ANY_KEY)) for (const piece of piecesOf(text)) hashes.push(hashOf(key, piece));
  return hashes;
}

/** What a result may be echoing of its own arguments. Of a long one, such as a file's content, only what it repeats. */
export function suppliedHashes(key: HashKey, args: Args, resultTexts: readonly string[]): number[] {
  const pieces = new Set<string>();
  let repeated: Set<string> | undefined;
  for (const text of textsOf(args, ANY_KEY)) {
    const isLong = text.length > LONG_VALUE;
    if (isLong) repeated ??= new Set(resultTexts.flatMap((result) => [result, ...aliasesOf(result)]).flatMap(piecesOf));
    for (const piece of piecesOf(text)) if (!isLong || repeated?.has(piece)) pieces.add(piece);
  }
  return [...pieces].map((piece) => hashOf(key, piece));
}

/** The words around each address and long number in a text. */
function markedWords(text: string): string {
  const words: string[] = [];
  MARK.lastIndex = 0;
  for (let mark = MARK.exec(text); mark && words.length < UNTRUSTED_MARKS; mark = MARK.exec(text)) {
    const before = text
      .slice(Math.max(0, mark.index - 64), mark.index)
      .split(/\s/)
      .at(-1);
    const [after = ''] = text.slice(mark.index, mark.index + 256).split(/\s/, 1);
    words.push(before + after);
    MARK.lastIndex = mark.index + after.length;
  }
  return words.join(' ');
}

export const textOfPart = (part: unknown): string => textsOf(part, DATA_KEY).join('\n');

/** The tokens that a value is traced by. Lone marks tell little, and are nearly half of the tokens in code or JSON. */
export const tracedTokens = (tokens: readonly string[]): string[] =>
  tokens.filter((token) => token.length > 1 || isWord(token));

/** A bounded sample of an untrusted result's tokens, from which to tell later where a value came from. */
export function untrustedHashes(key: HashKey, text: string): number[] {
  const rest =
    text.length > UNTRUSTED_IN_FULL ? markedWords(text.slice(UNTRUSTED_IN_FULL - 256, UNTRUSTED_IN_PART)) : '';
  const sample = `${text.slice(0, UNTRUSTED_IN_FULL)} ${rest}`.replace(/\\[nrt"]/g, ' ');
  return tracedTokens(tokensOf(sample)).map((token) => hashOf(key, token));
}
