import { isRecord } from '../base/json.js';
import { wordList } from '../base/lists.js';
import { closestWord, suggest } from '../base/suggest.js';
import type { PolicyProblem } from './problems.js';
import type { PolicyDocument } from './schema/index.js';

const TYPES = wordList('object array string number integer boolean null');
const BY_NAME = wordList('properties patternProperties dependentSchemas $defs definitions');
const NESTED = wordList(
  'items prefixItems additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties ' +
    'propertyNames allOf anyOf oneOf not if then else',
);
const BOUNDS = wordList(
  'type enum const required minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern ' +
    'format minItems maxItems uniqueItems minContains maxContains minProperties maxProperties dependentRequired',
);
const KEYWORDS = [...BY_NAME, ...NESTED, ...BOUNDS];
/** Words that other schema languages use, and JSON Schema ignores. */
const BORROWED: Record<string, string> = { min: 'minimum', max: 'maximum', regex: 'pattern' };

function typosIn(schema: unknown, path: readonly PropertyKey[]): PolicyProblem[] {
  if (Array.isArray(schema)) return schema.flatMap((item, index) => typosIn(item, [...path, index]));
  if (!isRecord(schema)) return [];
  return Object.entries(schema).flatMap(([key, value]) => {
    const at = [...path, key];
    if (NESTED.includes(key)) return typosIn(value, at);
    if (BY_NAME.includes(key) && isRecord(value))
      return Object.entries(value).flatMap(([name, inner]) => typosIn(inner, [...at, name]));
    if (key === 'type') {
      const unknown = [value]
        .flat()
        .map(String)
        .filter((type) => !TYPES.includes(type));
      return unknown.map((type) => ({ path: at, message: `unknown type \`${type}\`; ${suggest(type, TYPES)}` }));
    }
    if (KEYWORDS.includes(key) || /^(?:\$|x-)/.test(key)) return [];
    const meant = Object.hasOwn(BORROWED, key) ? BORROWED[key] : key.length > 4 && closestWord(key, KEYWORDS);
    return meant ? [{ path: at, message: `unknown keyword \`${key}\`; did you mean \`${meant}\`?` }] : [];
  });
}

/** JSON Schema ignores a keyword that it does not know, so a misspelt `maximum` would bound nothing. */
export const schemaTypos = ({ tools = {} }: PolicyDocument): PolicyProblem[] =>
  Object.entries(tools).flatMap(([name, { input, result }]) => [
    ...typosIn(input, ['tools', name, 'input']),
    ...typosIn(result, ['tools', name, 'result']),
  ]);
