import { isRecord } from '../base/json.js';
import { OPENERS, partsOf, resolveReference } from '../base/schema-parts.js';
import type { JsonSchema } from '../base/types.js';

type Schema = Record<string, unknown>;

/**
 * How a subschema is used. A `value` describes a whole value and is closed. A `part` is combined with others, so the
 * value that it belongs to is closed instead. A `definition` is closed where it is referred to. A `test` only selects.
 */
type Role = 'value' | 'part' | 'definition' | 'test';

const TYPES: unknown[] = ['null', 'boolean', 'integer', 'number', 'string', 'array', 'object'];
const COMBINERS = ['$ref', 'allOf', 'anyOf', 'oneOf', 'if', 'dependentSchemas', 'dependencies'];

/** Rewrites a schema of any common draft as 2020-12. With `closed`, objects that list `properties` take no others. */
export function strictSchema(root: JsonSchema, { closed, lenient }: { closed: boolean; lenient?: boolean }): Schema {
  const rewrite = (given: unknown, role: Role): unknown => {
    if (!isRecord(given)) return given;
    const schema = modernise(given);
    if (lenient) dropUnchecked(schema, root);
    const parts = partsOf(root, given);
    // At the top, empty `properties` mean a tool with no arguments. Further down, generators write them for any object.
    const listsProperties = parts.some(
      ({ properties }) => isRecord(properties) && (given === root || Object.keys(properties).length > 0),
    );
    const inner = (wanted: Role): Role => (role === 'test' ? 'test' : wanted);
    const rewriteEach = (keywords: readonly string[], childRole: Role): void => {
      for (const keyword of keywords) {
        const child = schema[keyword];
        if (Array.isArray(child)) schema[keyword] = child.map((item) => rewrite(item, childRole));
        else if (child !== undefined) schema[keyword] = rewrite(child, childRole);
      }
    };
    const rewriteMaps = (keywords: readonly string[], childRole: Role): void => {
      for (const keyword of keywords) {
        const map = schema[keyword];
        if (!isRecord(map)) continue;
        schema[keyword] = Object.fromEntries(Object.entries(map).map(([key, item]) => [key, rewrite(item, childRole)]));
      }
    };

    rewriteMaps(['properties', 'patternProperties'], inner('value'));
    rewriteMaps(['$defs', 'definitions'], inner('definition'));
    rewriteMaps(['dependentSchemas', 'dependencies'], inner('part'));
    rewriteEach(['items', 'prefixItems', 'additionalProperties'], inner('value'));
    rewriteEach(['allOf', 'then', 'else'], inner('part'));
    rewriteEach(['anyOf', 'oneOf'], inner(listsProperties || role === 'part' ? 'part' : 'value'));
    rewriteEach(['not', 'if', 'contains', 'propertyNames'], 'test');

    if (
      role !== 'test' &&
      isRecord(schema.properties) &&
      Array.isArray(schema.required) &&
      !('additionalProperties' in schema)
    ) {
      // A required name is declared, even if `properties` forgot it.
      for (const name of schema.required) schema.properties[name] ??= true;
    }
    if (role === 'value' && listsProperties && !parts.some((part) => OPENERS.some((keyword) => keyword in part))) {
      schema[COMBINERS.some((keyword) => keyword in schema) ? 'unevaluatedProperties' : 'additionalProperties'] = false;
    }
    return schema;
  };
  return rewrite(root, closed ? 'value' : 'test') as Schema;
}

function dropUnchecked(schema: Schema, root: JsonSchema): void {
  for (const keyword of Object.keys(schema)) if (keyword.startsWith('format')) delete schema[keyword];
  if (![schema.type].flat().every((type) => TYPES.includes(type))) delete schema.type;
  if (resolveReference(root, schema.$ref) === undefined) delete schema.$ref;
}

/** Translates what drafts 3 to 7 and OpenAPI spell differently. */
function modernise(given: Schema): Schema {
  const { $schema, $id, $async, id, nullable, additionalItems, ...schema } = given;
  if (typeof $id === 'string' && $id !== '' && !$id.startsWith('#/')) schema.$id = $id;
  if (Array.isArray(schema.items)) Object.assign(schema, { prefixItems: schema.items, items: additionalItems });
  if (nullable === true && schema.type) schema.type = [...new Set([schema.type, 'null'].flat())];
  if (!Array.isArray(schema.required)) delete schema.required;
  for (const [exclusive, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (typeof schema[exclusive] === 'boolean') schema[exclusive] = schema[exclusive] ? schema[bound] : undefined;
  }
  for (const [keyword, value] of Object.entries(schema)) {
    if (value === undefined || (value === null && keyword !== 'const')) delete schema[keyword];
  }
  return schema;
}
