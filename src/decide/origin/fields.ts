// The fields of untrusted results, each with its whole values. An argument's `sources` name such fields.
import { pathStartsWith } from '../../base/dot-path.js';
import { type HashKey, hashOf } from './hash.js';
import { packed } from './phrases.js';
import { fold } from './tokens.js';
import type { FieldValues } from './types.js';

/** Of one result, this many values are noted, nearest to its top first. */
const MOST_VALUES = 5000;
const LONGEST_VALUE = 512;
const MOST_DEPTH = 16;
/** Any other key may be data, and is recorded as `*`, as a list's positions are. */
const FIELD_KEY = /^[\p{L}_$@][\p{L}\d_$-]{0,39}$/u;

/** `10.50` and `10.5` are one value. */
export const wholeHash = (key: HashKey, value: string): number =>
  hashOf(key, /^\d+\.\d+$/.test(value) ? value.replace(/\.?0+$/, '') : fold(value));

/** The hashes of a result's short strings and numbers, field after field. */
export function fieldHashes(key: HashKey, records: readonly unknown[]) {
  const byField = new Map<string, Set<number>>();
  const queue = records.map((value) => ({ value, path: '', depth: 0 }));
  let count = 0;
  for (const { value, path, depth } of queue) {
    if (typeof value === 'number' || (typeof value === 'string' && value.length <= LONGEST_VALUE)) {
      byField.set(path, (byField.get(path) ?? new Set()).add(wholeHash(key, String(value))));
      if (++count === MOST_VALUES) break;
    } else if (typeof value === 'object' && value !== null && depth < MOST_DEPTH) {
      for (const [name, child] of Object.entries(value))
        queue.push({ value: child, path: `${path}.${FIELD_KEY.test(name) ? name : '*'}`, depth: depth + 1 });
    }
  }
  const hashes: number[] = [];
  const fields: [path: string, count: number][] = [];
  for (const [path, ofField] of byField) {
    hashes.push(...ofField);
    fields.push([path, ofField.size]);
  }
  return { hashes, fields };
}

/** The fields of one result that hold a value, each as `TOOL.PATH`. */
export function fieldsHolding(tool: string, { tokens, fields }: FieldValues, hash: number): string[] {
  const wanted = packed([hash]);
  let end = 0;
  return fields.flatMap(([path, count]) => {
    const start = end;
    end += count * wanted.length;
    return tokens.slice(start, end).includes(wanted) ? tool + path : [];
  });
}

/** An argument's dot path without its list positions, as a policy names it. */
export const labelPath = (argument: string): string => argument.replace(/\.\d+(?=\.|$)/g, '');

/** Whether a recorded field is the one that a `sources` entry names. */
export function isSource(source: string, field: string): boolean {
  const [pattern, path] = [source.split('.'), field.split('.')];
  return pattern.length === path.length && pattern[0] === path[0] && pathStartsWith(pattern, path);
}
