import { createRequire } from 'node:module';
import { isDeepStrictEqual } from 'node:util';
import type { RE2JS } from 're2js';
import { isRecord } from '../base/json.js';
import { resolveReference } from '../base/schema-parts.js';

type Schema = Record<string, unknown>;
/** What one schema says of a member: its schema, `false` for "not declared", or nothing. */
type Pick = (schema: Schema) => unknown;

const MAX_REFERENCES = 16;
const patterns = new Map<string, RE2JS>();

/** Runs on RE2, since the text is untrusted. RE2 loads lazily: few schemas have a pattern. */
function matches(pattern: string, text: string): boolean {
  let compiled = patterns.get(pattern);
  if (!compiled) {
    const re2: typeof import('re2js') = createRequire(import.meta.url)('re2js');
    compiled = re2.RE2JS.compile(re2.RE2JS.translateRegExp(pattern));
    patterns.set(pattern, compiled);
  }
  return compiled.matcher(text).find();
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const own = (record: unknown, name: string): unknown =>
  typeof record === 'object' && record !== null && Object.hasOwn(record, name) ? (record as Schema)[name] : undefined;
const choicesOf = (schema: Schema): unknown[] => listOf(schema.anyOf ?? schema.oneOf);

function hasType(value: unknown, type: unknown): boolean {
  if (type === 'integer') return Number.isInteger(value);
  if (value === null) return type === 'null';
  return type === (Array.isArray(value) ? 'array' : typeof value);
}

function meetsKeywords(schema: Schema, value: unknown): boolean {
  if (value === null && schema.nullable === true) return true;
  if (schema.type !== undefined && ![schema.type].flat().some((type) => hasType(value, type))) return false;
  const allowed = 'const' in schema ? [schema.const] : schema.enum;
  if (Array.isArray(allowed) && !allowed.some((option) => isDeepStrictEqual(option, value))) return false;
  // Otherwise any text would pass for an object or a list whose schema leaves `type` out.
  if (schema.type === undefined && (schema.properties || schema.items) && typeof value !== 'object') return false;
  if (typeof value !== 'string') return true;
  const { maxLength, pattern } = schema;
  if (typeof maxLength === 'number' && (value.length > 2 * maxLength || [...value].length > maxLength)) return false;
  return typeof pattern !== 'string' || matches(pattern, value);
}

function pickField(schema: Schema, name: string): unknown {
  const { properties, patternProperties, additionalProperties } = schema;
  const byPattern = () => Object.entries(patternProperties ?? {}).find(([pattern]) => matches(pattern, name))?.[1];
  const closed = properties || patternProperties ? false : undefined;
  return own(properties, name) ?? byPattern() ?? additionalProperties ?? closed;
}

function pickItem({ prefixItems, items, additionalItems }: Schema, index: number): unknown {
  if (Array.isArray(items)) return items[index] ?? additionalItems ?? false;
  return Array.isArray(prefixItems) ? (prefixItems[index] ?? items ?? false) : items;
}

/** A place in a `result` schema. An object that lists `properties` is closed unless it says otherwise. */
export class Shape {
  constructor(
    private readonly root: unknown,
    private readonly schema: unknown = root,
  ) {}

  /** Whether the value may stand here. Its members are judged one by one. */
  admits(value: unknown): boolean {
    return this.#admits(this.schema, value, 0);
  }

  /** The shape of a field or an item: `false` if it is not declared, `undefined` if it is unconstrained. */
  member(holder: object, name: string | number): Shape | false | undefined {
    const pick: Pick = (schema) => (typeof name === 'number' ? pickItem(schema, name) : pickField(schema, name));
    const schema = this.#member(this.schema, holder, pick);
    return schema === undefined || schema === false ? schema : new Shape(this.root, schema);
  }

  /** The schemas that hold together with this one. A reference that leads nowhere admits nothing. */
  #conjuncts({ $ref, allOf }: Schema): unknown[] {
    if (typeof $ref !== 'string') return listOf(allOf);
    return [resolveReference(this.root, $ref) || false, ...listOf(allOf)];
  }

  #admits(schema: unknown, value: unknown, depth: number): boolean {
    if (!isRecord(schema)) return schema !== false;
    if (depth > MAX_REFERENCES || !meetsKeywords(schema, value)) return false;
    const admits = (part: unknown): boolean => this.#admits(part, value, depth + 1);
    const choices = choicesOf(schema);
    return this.#conjuncts(schema).every(admits) && (choices.length === 0 || choices.some(admits));
  }

  #member(schema: unknown, holder: object, pick: Pick): unknown {
    if (!isRecord(schema)) return undefined;
    const answersOf = (parts: unknown[]): unknown[] => parts.map((part) => this.#member(part, holder, pick));
    const choices = answersOf(choicesOf(schema).filter((choice) => this.#admits(choice, holder, 0)));
    return combine('allOf', [pick(schema), ...answersOf(this.#conjuncts(schema)), combine('anyOf', choices)]);
  }
}

/** A member is declared if any part declares it. */
function combine(keyword: 'allOf' | 'anyOf', answers: unknown[]): unknown {
  const declared = answers.filter(Boolean);
  if (declared.length === 0) return answers.includes(false) ? false : undefined;
  return declared.length === 1 ? declared[0] : { [keyword]: declared };
}
