import { unescape as percentDecoded } from 'node:querystring';
import { isRecord } from './json.js';
import type { JsonSchema } from './types.js';

type Schema = Record<string, unknown>;

/** The keywords by which an object's schema speaks of properties that it does not list. */
export const OPENERS = ['additionalProperties', 'patternProperties', 'unevaluatedProperties'];

/** Follows a `$ref` within the same document. */
export function resolveReference(root: unknown, reference: unknown): unknown {
  if (typeof reference !== 'string' || !/^#(\/|$)/.test(reference)) return undefined;
  let target: unknown = root;
  for (const step of reference.split('/').slice(1)) {
    const key = percentDecoded(step).replaceAll('~1', '/').replaceAll('~0', '~');
    target =
      typeof target === 'object' && target !== null && Object.hasOwn(target, key) ? (target as Schema)[key] : undefined;
  }
  return target;
}

/** A schema and all that apply to the same value: through `$ref` and `allOf`, and through the `also` keywords. */
export function partsOf(root: JsonSchema, schema: unknown, also: readonly string[] = []): Schema[] {
  const parts = new Set<Schema>();
  const add = (part: unknown): void => {
    if (!isRecord(part) || parts.has(part)) return;
    parts.add(part);
    add(resolveReference(root, part.$ref));
    for (const keyword of ['allOf', ...also]) for (const child of [part[keyword]].flat()) add(child);
  };
  add(schema);
  return [...parts];
}

export const allowsExtras = (schema: Schema): boolean =>
  OPENERS.some((keyword) => keyword in schema && schema[keyword] !== false);
