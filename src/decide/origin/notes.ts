import type { Args } from '../../base/types.js';
import { type HashKey, hashOf } from './hash.js';
import { GAP } from './phrases.js';
import type { OriginRules } from './rules.js';
import { isTime } from './schema.js';
import { aliasesOf, percentDecoded } from './spellings.js';
import { atomsOf, stemsOf, tokensOf } from './tokens.js';

/** Of an untrusted result, this many characters are noted word by word; past them, only addresses and long numbers. */
const SIGHTED_IN_FULL = 8192;
const SIGHTED_IN_PART = 1_000_000;
const SIGHTED_MARKS = 256;
const MARK = /@|:\/\/|www\.|\d{6}/g;

const isScalar = (leaf: unknown): boolean => typeof leaf === 'string' || typeof leaf === 'number';

function parsed(part: unknown): unknown {
  if (typeof part !== 'string' || !/^\s*[[{]/.test(part)) return part;
  try {
    return JSON.parse(part);
  } catch {
    return part;
  }
}

/** Each key, string and number in a value, at any depth. */
function textsOf(value: unknown, withKeys: boolean): string[] {
  const texts: string[] = [];
  const queue = [value];
  for (const item of queue) {
    if (isScalar(item)) texts.push(String(item));
    if (typeof item !== 'object' || item === null) continue;
    if (withKeys && !Array.isArray(item)) for (const key of Object.keys(item)) texts.push(key);
    for (const child of Object.values(item)) queue.push(child);
  }
  return texts;
}

/** What lies at a dot path. Unlike a walk of the whole value, this goes no deeper than the path. */
function valuesAt(value: unknown, path: readonly string[]): unknown[] {
  const [step, ...rest] = path;
  if (step === undefined) return [value];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => (step === '*' || step === key ? valuesAt(child, rest) : []));
}

/** The texts of a result that vouch. */
export function vouchingTexts(rules: OriginRules, parts: readonly unknown[]): string[] {
  if (rules.trustedOutput) return [...new Set(textsOf(parts.map(parsed), true))];
  if (rules.trustedFields.length === 0) return [];
  // Beside other parts, a text may be an outsider's document that only looks like the tool's own JSON.
  const records = parts.length === 1 ? parts.map(parsed) : parts;
  const fields = records.flatMap((record) => rules.trustedFields.flatMap((path) => valuesAt(record, path)));
  return [...new Set(fields.filter(isScalar).map(String))];
}

export function sensitiveTexts(rules: OriginRules, parts: readonly unknown[]): string[] {
  if (rules.sensitiveFields.length === 0) return [];
  const fields = parts.map(parsed).flatMap((record) => rules.sensitiveFields.flatMap((path) => valuesAt(record, path)));
  return textsOf(fields, false);
}

/** The hashed tokens of texts that vouch, in order. An alias is followed by the empty token, which marks it as whole. */
export function voucherHashes(key: HashKey, texts: readonly string[]): number[] {
  const hashes: number[] = [];
  for (const text of texts) {
    for (const token of tokensOf(text)) hashes.push(hashOf(key, token));
    hashes.push(GAP);
    for (const alias of aliasesOf(text)) hashes.push(hashOf(key, alias), hashOf(key, ''));
  }
  return hashes;
}

export const stemHashes = (key: HashKey, text: string): number[] =>
  [...new Set(stemsOf(text))].map((stem) => hashOf(key, stem));

/** All that the model supplied in a call, in the pieces from which a tool could put a value together again. */
export function suppliedHashes(key: HashKey, args: Args): number[] {
  const atoms = new Set<string>();
  for (const text of textsOf(args, true)) {
    if (isTime(text)) continue;
    for (const form of new Set([text, percentDecoded(text), text.replace(/\\[nrt]/g, ' ')])) {
      const pieces = atomsOf(form);
      for (const piece of pieces) atoms.add(piece);
      if (pieces.length > 1 && form.length <= 128) atoms.add(pieces.join(''));
    }
  }
  return [...atoms].map((atom) => hashOf(key, atom));
}

/** The words around each address and long number in a text. */
function markedWords(text: string): string {
  const words: string[] = [];
  MARK.lastIndex = 0;
  for (let mark = MARK.exec(text); mark && words.length < SIGHTED_MARKS; mark = MARK.exec(text)) {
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

/** A bounded sample of an untrusted result's tokens, from which to tell later where a value came from. */
export function sightingHashes(key: HashKey, parts: readonly unknown[]): number[] {
  const text = textsOf(parts, false)
    .map((piece) => piece.slice(0, SIGHTED_IN_PART))
    .join('\n');
  const rest = text.length > SIGHTED_IN_FULL ? markedWords(text.slice(SIGHTED_IN_FULL - 256, SIGHTED_IN_PART)) : '';
  const sample = `${text.slice(0, SIGHTED_IN_FULL)} ${rest}`.replace(/\\[nrt"]/g, ' ');
  return tokensOf(sample).map((token) => hashOf(key, token));
}
