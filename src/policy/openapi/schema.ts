import { isRecord } from '../../base/json.js';
import { wordList } from '../../base/lists.js';
import { resolveReference } from '../../base/schema-parts.js';
import type { JsonSchema } from '../../base/types.js';

const KEPT = wordList(
  'type description enum const required nullable minimum maximum exclusiveMinimum exclusiveMaximum multipleOf ' +
    'minLength maxLength pattern minItems maxItems uniqueItems minProperties maxProperties',
);
const NESTED = wordList('items prefixItems additionalProperties allOf anyOf oneOf not');
const FORMATS = wordList('date date-time email uri uuid');
const MOST_REFERENCES = 32;
const MOST_PARTS = 2000;

/** Follows references within the description. */
export function resolved(root: unknown, given: unknown): Record<string, unknown> {
  let value = given;
  for (let hops = 0; isRecord(value) && typeof value.$ref === 'string'; hops++) {
    const { $ref, ...beside } = value;
    if (!$ref.startsWith('#') || hops > MOST_REFERENCES)
      throw new Error(`\`${$ref}\` is in another file, or refers to itself`);
    const target = resolveReference(root, $ref);
    if (!isRecord(target)) throw new Error(`\`${$ref}\` leads nowhere`);
    value = { ...target, ...beside };
  }
  return isRecord(value) ? value : {};
}

/** The gate refuses undeclared keys, so the parts of an `allOf` become one object. */
function flattened({ allOf, ...own }: JsonSchema): JsonSchema {
  if (!Array.isArray(allOf)) return own;
  const parts: JsonSchema[] = [...allOf, own];
  const properties = Object.assign({}, ...parts.map((part) => part.properties));
  const required = [...new Set(parts.flatMap((part) => part.required ?? []))];
  if (Object.keys(properties).length === 0) return parts.length === 2 ? Object.assign({}, ...parts) : { ...own, allOf };
  return Object.assign({}, ...parts, { properties }, required.length > 0 && { required });
}

/** Converts one operation's schemas to plain JSON Schema, without references or the fields that only a reply has. */
export function schemaReader(root: unknown): (schema: unknown) => JsonSchema {
  let parts = 0;
  function convert(given: unknown, within: readonly unknown[]): unknown {
    if (Array.isArray(given)) return given.map((each) => convert(each, within));
    if (!isRecord(given)) return given;
    // A schema that holds itself is left open from there on.
    if (given.$ref && within.includes(given.$ref)) return {};
    if (++parts > MOST_PARTS) throw new Error(`its schemas have more than ${MOST_PARTS} parts`);
    const source = resolved(root, given);
    const inner = (value: unknown) => convert(value, [...within, given.$ref]);
    const schema: Record<string, unknown> = {};
    for (const [key, value] of Object.entries(source)) {
      if (KEPT.includes(key) || (key === 'format' && FORMATS.includes(String(value)))) schema[key] = value;
      else if (NESTED.includes(key)) schema[key] = inner(value);
    }
    // In OpenAPI 3.0 these two are flags.
    for (const [flag, bound] of [
      ['exclusiveMinimum', 'minimum'],
      ['exclusiveMaximum', 'maximum'],
    ] as const) {
      if (schema[flag] === true) schema[flag] = schema[bound];
      else if (schema[flag] === false) delete schema[flag];
    }
    if (isRecord(source.properties)) {
      const all = Object.entries(source.properties);
      const readOnly = all.flatMap(([name, value]) => (resolved(root, value).readOnly ? name : []));
      schema.properties = Object.fromEntries(
        all.flatMap(([name, value]) => (readOnly.includes(name) ? [] : [[name, inner(value)]])),
      );
      if (Array.isArray(schema.required)) schema.required = schema.required.filter((name) => !readOnly.includes(name));
    }
    return flattened(schema);
  }
  return (schema) => convert(schema ?? {}, []) as JsonSchema;
}
