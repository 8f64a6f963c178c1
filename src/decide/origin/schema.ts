import { isRecord } from '../../base/json.js';
import { distinct } from '../../base/lists.js';
import { partsOf } from '../../base/schema-parts.js';
import type { JsonSchema } from '../../base/types.js';

/** What a schema says of one place in the arguments, over all the branches that may apply there. */
export interface Shape {
  /** Whether the schema itself supplies this value, or confines it to a date or time. */
  closes(value: string | number): boolean;
  /** `prose` is declared as text, `address` as a URL or host, `patterned` as any other fixed form. */
  readonly form: 'prose' | 'address' | 'patterned' | 'open';
  /** An object whose keys are data. */
  readonly isMap: boolean;
  declares(key: string): boolean;
  requires(key: string): boolean;
  property(key: string): Shape;
  item(index: number): Shape;
}

const TIME_FORMATS = ['date', 'date-time', 'time', 'duration'];
const ADDRESS_FORMATS = ['uri', 'url', 'iri', 'uri-reference', 'hostname', 'idn-hostname', 'ipv4', 'ipv6'];
const PROSE_FORMATS = ['textarea', 'markdown', 'html'];
const TIME = /^(?:\d{4}-\d\d-\d\d(?:[T ](?=\d)|$))?(?:\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)?)?$/i;

export const isTime = (text: string): boolean => text !== '' && TIME.test(text);

const listOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);
const own = (holder: unknown, key: string): unknown =>
  typeof holder === 'object' && holder !== null && Object.hasOwn(holder, key) ? Reflect.get(holder, key) : undefined;

/** The given schemas, and all that they refer to or branch into. */
const branchesOf = (root: JsonSchema, schemas: readonly unknown[]): JsonSchema[] =>
  distinct(schemas.flatMap((schema) => partsOf(root, schema, ['anyOf', 'oneOf'])));

function formOf(branches: readonly JsonSchema[]): Shape['form'] {
  const formats = branches.flatMap((branch) => (typeof branch.format === 'string' ? branch.format : []));
  if (formats.some((format) => ADDRESS_FORMATS.includes(format))) return 'address';
  if (formats.some((format) => PROSE_FORMATS.includes(format))) return 'prose';
  if (branches.some((branch) => String(branch.contentMediaType).startsWith('text/'))) return 'prose';
  return formats.length > 0 || branches.some((branch) => 'pattern' in branch) ? 'patterned' : 'open';
}

const hasEntries = (value: unknown): boolean => isRecord(value) && Object.keys(value).length > 0;

/** Children are worked out when first asked for, so a schema that refers to itself costs no more than the arguments. */
export function shapeOf(root: JsonSchema, schemas: readonly unknown[] = [root]): Shape {
  const branches = branchesOf(root, schemas);
  const supplied = new Set(branches.flatMap((branch) => [...listOf(branch.enum), branch.const, branch.default]));
  const isTimed = branches.some((branch) => TIME_FORMATS.includes(String(branch.format)));
  const declared = new Set(branches.flatMap(({ properties }) => (isRecord(properties) ? Object.keys(properties) : [])));
  const required = new Set(branches.flatMap((branch) => listOf(branch.required)));
  const tupleOf = (branch: JsonSchema): readonly unknown[] => listOf(branch.prefixItems ?? branch.items);
  const tupleLength = Math.max(0, ...branches.map((branch) => tupleOf(branch).length));
  const children = new Map<string | number | undefined, Shape>();

  function child(slot: string | number | undefined, pick: (branch: JsonSchema) => unknown): Shape {
    const shape = children.get(slot) ?? shapeOf(root, branches.map(pick));
    children.set(slot, shape);
    return shape;
  }

  return {
    closes: (value) =>
      supplied.has(value) || (isTimed && (isTime(String(value)) || /^P[\dTYMWDHS.]+$/.test(String(value)))),
    form: formOf(branches),
    isMap: branches.some((branch) => hasEntries(branch.additionalProperties) || hasEntries(branch.patternProperties)),
    declares: (key) => declared.has(key),
    requires: (key) => required.has(key),
    property: (key) =>
      child(
        declared.has(key) ? key : undefined,
        (branch) => own(branch.properties, key) ?? branch.additionalProperties,
      ),
    item: (index) => child(Math.min(index, tupleLength), (branch) => tupleOf(branch)[index] ?? branch.items),
  };
}
