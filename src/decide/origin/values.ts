import { pathStartsWith } from '../../base/dot-path.js';
import { isRecord } from '../../base/json.js';
import { KINDS, traitsOf } from '../../kinds/registry.js';
import type { ArgumentReading, Kind } from '../../kinds/types.js';
import { isPathName, isPayloadName } from '../../labels/arguments.js';
import { isFieldName, isQuantityName } from '../../labels/fields.js';
import { UNREADABLE, valuesInBody } from './bodies.js';
import { type Hint, hintOf } from './names.js';
import type { OriginRules } from './rules.js';
import { isTime, type Shape, shapeOf } from './schema.js';
import type { TrustedList } from './trusted-list.js';
import type { OriginCall } from './types.js';

/** A `name` and an `id` are targets in themselves. A parsed kind finds the targets in its values. */
export type Role = Kind | 'name' | 'id' | 'number' | 'closed';

/** One value that the model chose. */
export interface Value {
  readonly argument: string;
  readonly text: string;
  readonly role: Role;
  /** Whether the schema requires its field. */
  readonly required?: boolean;
  readonly trusted?: TrustedList;
  /** The fields whose whole values may fill it. */
  readonly sources?: readonly string[];
  readonly reading?: ArgumentReading;
}

interface Position {
  readonly path: readonly string[];
  /** The path without list positions, which a label may leave out. */
  readonly keys: readonly string[];
  readonly shape: Shape;
  readonly name: string;
  readonly holder: Shape;
  /** Another argument beside it names a file. */
  readonly besideFile?: boolean;
}

/** A key that could be a field's name. */
const PLAIN_KEY = /^(?:[A-Za-z_$][A-Za-z_-]{0,40}\d{0,2}|\p{Script=Han}{1,8})$/u;
const NUMBER = /^-?\d+(?:\.\d+)?$/;
const ANY_SHAPE = shapeOf({});
/** How many bodies may lie one inside another. */
const MOST_BODIES = 4;

/** Whether the call is work on this machine's files. Its text is then a file's content, or a note on a command. */
export function isFileWork(rules: OriginRules, { readings }: OriginCall): boolean {
  const staysHere = readings.every(
    ({ kind, external, network }) => KINDS[kind].actsOnFiles && (!external || network === 'fetch'),
  );
  return !rules.external && (readings.length > 0 || rules.onFiles === true) && staysHere;
}

function labelsAt(rules: OriginRules, { path, keys }: Pick<Position, 'path' | 'keys'>) {
  const applying = rules.args.filter((rule) => pathStartsWith(rule.path, path) || pathStartsWith(rule.path, keys));
  return {
    kind: applying.findLast((rule) => rule.kind)?.kind,
    trusted: applying.findLast((rule) => rule.trusted)?.trusted,
    sources: applying.findLast((rule) => rule.sources)?.sources,
    serverOwned: applying.some((rule) => rule.serverOwned),
  };
}

function inferredRole(value: string | number, shape: Shape, hint: Hint, isQuantity: boolean, isListed: boolean): Role {
  if (shape.closes(value)) return 'closed';
  if (typeof value === 'number') return isQuantity || (value !== 0 && Math.abs(value) < 1) ? 'number' : 'id';
  if (isQuantity && !isListed && NUMBER.test(value)) return 'number';
  if (hint === 'time' && isTime(value)) return 'closed';
  if (shape.form === 'address' || hint === 'address') return 'url';
  // Whoever gave an argument a `trusted` list or `sources` takes it for a target.
  if (isListed) return 'name';
  return shape.form === 'prose' || (shape.form === 'open' && hint === 'text') ? 'text' : 'name';
}

function readValues(rules: OriginRules, call: OriginCall): Value[] {
  const values: Value[] = [];
  const readings = new Map(call.readings.map((reading) => [reading.at.join('\0'), reading]));

  const readsBodies = call.effect !== 'read' && !isFileWork(rules, call);
  let bodies = 0;

  function addLeaf(leaf: string | number, position: Position): void {
    const { kind, trusted, sources, serverOwned } = labelsAt(rules, position);
    if (serverOwned || leaf === '') return;
    const reading = readings.get(position.path.join('\0'));
    // A labelled value that was not read is compared whole, unless it names an outside party.
    const ofKind = reading?.kind ?? (traitsOf(kind)?.isExternal === false ? 'name' : kind);
    // A body's label says nothing of the values in it.
    const labelled = bodies > 0 || typeof leaf === 'number' ? undefined : ofKind;
    const isText = kind === 'text' && bodies === 0;
    const hint = hintOf(position.name, position.holder);
    const isQuantity = isText || isQuantityName(position.name);
    const role =
      labelled ?? inferredRole(leaf, position.shape, hint, isQuantity, bodies === 0 && !!(trusted ?? sources));
    const required = position.holder.requires(position.name);
    const value = { argument: position.path.join('.'), text: String(leaf), role, required, trusted, sources, reading };
    const body = bodyOf(value, position);
    // A body's own text is still searched for secrets, which may be known only by their keys.
    values.push(body === undefined ? value : { ...value, role: 'closed' });
    if (body === UNREADABLE || (body !== undefined && bodies === MOST_BODIES)) values.push({ ...value, role: 'name' });
    else if (body !== undefined) {
      bodies++;
      visit(body, { ...position, shape: ANY_SHAPE, holder: ANY_SHAPE });
      bodies--;
    }
  }

  /** What a string holds as JSON, a form or XML, unless it is a file's content or the operator listed it whole. */
  function bodyOf({ text, role, trusted }: Value, { name, besideFile }: Position): unknown {
    const isBody = isPayloadName(name) ? role === 'text' || role === 'name' : role === 'text' && !besideFile;
    return readsBodies && isBody && !trusted?.hasValue(text) ? valuesInBody(text) : undefined;
  }

  /** A key that no schema declares is data, unless it reads as a field's name. At the top it is an argument's name. */
  function isDataKey(key: string, { shape, path, name }: Position): boolean {
    if (shape.declares(key)) return false;
    if (!PLAIN_KEY.test(key)) return true;
    return path.length > 0 && (shape.isMap || !isFieldName(key, name));
  }

  function addKey(key: string, position: Position): void {
    const { kind, trusted, sources, serverOwned } = labelsAt(rules, position);
    const argument = position.path.join('.') || 'arguments';
    const role = kind === 'text' && bodies === 0 ? 'text' : 'name';
    if (!serverOwned) values.push({ argument, text: key, role, trusted, sources });
  }

  function visit(value: unknown, position: Position): void {
    const { path, keys, shape } = position;
    if (typeof value === 'string' || typeof value === 'number') addLeaf(value, position);
    else if (typeof value === 'bigint') addLeaf(String(value), position);
    else if (Array.isArray(value)) {
      for (const [index, item] of value.entries()) {
        visit(item, { ...position, path: bodies > 0 ? path : [...path, String(index)], shape: shape.item(index) });
      }
    } else if (isRecord(value)) {
      const besideFile = bodies === 0 && Object.keys(value).some(namesFile);
      for (const [key, item] of Object.entries(value)) {
        if (isDataKey(key, position)) addKey(key, position);
        // A key that the model made up says nothing of its value.
        const name = shape.isMap && !shape.declares(key) ? '' : key;
        const inner = shape.property(key);
        visit(item, { path: [...path, key], keys: [...keys, key], shape: inner, name, holder: shape, besideFile });
      }
    }
  }

  visit(call.args, { path: [], keys: [], shape: rules.shape, name: '', holder: rules.shape });
  return values;
}

const namesFile = (name: string): boolean => isPathName(name) || /^file_?id$/i.test(name);

const known = new WeakMap<OriginCall, { rules: OriginRules; values: readonly Value[] }>();

/** Every string and number in a call's arguments with its role, but for the server's own. A call is read once. */
export function valuesOf(rules: OriginRules, call: OriginCall): readonly Value[] {
  const earlier = known.get(call);
  if (earlier?.rules === rules) return earlier.values;
  const values = readValues(rules, call);
  known.set(call, { rules, values });
  return values;
}
