import { pathStartsWith } from '../../base/dot-path.js';
import { isRecord } from '../../base/json.js';
import { traitsOf } from '../../kinds/registry.js';
import type { ArgumentReading, Kind } from '../../kinds/types.js';
import { type Hint, hintOf } from './names.js';
import type { OriginRules } from './rules.js';
import { isTime, type Shape } from './schema.js';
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
  readonly reading?: ArgumentReading;
}

interface Position {
  readonly path: readonly string[];
  /** The path without list positions, which a label may leave out. */
  readonly keys: readonly string[];
  readonly shape: Shape;
  readonly name: string;
  readonly holder: Shape;
}

/** A key that reads as a field's name, not as data. */
const FIELD_NAME = /^[A-Za-z_$][A-Za-z_-]{0,40}\d{0,2}$/;

function labelsAt(rules: OriginRules, { path, keys }: Pick<Position, 'path' | 'keys'>) {
  const applying = rules.args.filter((rule) => pathStartsWith(rule.path, path) || pathStartsWith(rule.path, keys));
  return {
    kind: applying.findLast((rule) => rule.kind)?.kind,
    trusted: applying.findLast((rule) => rule.trusted)?.trusted,
    serverOwned: applying.some((rule) => rule.serverOwned),
  };
}

function inferredRole(value: string | number, shape: Shape, hint: Hint, isListed: boolean): Role {
  if (shape.closes(value)) return 'closed';
  if (typeof value === 'number') return hint === 'id' ? 'id' : 'number';
  if (hint === 'time' && isTime(value)) return 'closed';
  if (shape.form === 'address' || hint === 'address') return 'url';
  // Whoever gave an argument a `trusted` list takes it for a target.
  if (isListed) return 'name';
  return shape.form === 'prose' || (shape.form === 'open' && hint === 'text') ? 'text' : 'name';
}

/** Every string and number in a call's arguments with its role, but for the server's own. */
export function valuesOf(rules: OriginRules, call: OriginCall): Value[] {
  const values: Value[] = [];
  const readings = new Map(call.readings.map((reading) => [reading.at.join('\0'), reading]));

  function addLeaf(leaf: string | number, position: Position): void {
    const { kind, trusted, serverOwned } = labelsAt(rules, position);
    if (serverOwned || leaf === '') return;
    const reading = readings.get(position.path.join('\0'));
    // A labelled value that was not read is compared whole, unless it names an outside party.
    const labelled = reading?.kind ?? (traitsOf(kind)?.isExternal === false ? 'name' : kind);
    const hint = kind === 'text' ? undefined : hintOf(position.name, position.holder);
    const role = labelled && typeof leaf === 'string' ? labelled : inferredRole(leaf, position.shape, hint, !!trusted);
    const required = position.holder.requires(position.name);
    values.push({ argument: position.path.join('.'), text: String(leaf), role, required, trusted, reading });
  }

  function addKey(key: string, position: Position): void {
    if (position.shape.declares(key) || (FIELD_NAME.test(key) && !(position.shape.isMap && position.path.length > 0)))
      return;
    const { kind, trusted, serverOwned } = labelsAt(rules, position);
    const argument = position.path.join('.') || 'arguments';
    if (!serverOwned) values.push({ argument, text: key, role: kind === 'text' ? 'text' : 'name', trusted });
  }

  function visit(value: unknown, position: Position): void {
    const { path, keys, shape } = position;
    if (typeof value === 'string' || typeof value === 'number') addLeaf(value, position);
    else if (Array.isArray(value)) {
      for (const [index, item] of value.entries()) {
        visit(item, { ...position, path: [...path, String(index)], shape: shape.item(index) });
      }
    } else if (isRecord(value)) {
      for (const [key, item] of Object.entries(value)) {
        addKey(key, position);
        // A key that the model made up says nothing of its value.
        const name = shape.isMap && !shape.declares(key) ? '' : key;
        visit(item, { path: [...path, key], keys: [...keys, key], shape: shape.property(key), name, holder: shape });
      }
    }
  }

  visit(call.args, { path: [], keys: [], shape: rules.shape, name: '', holder: rules.shape });
  return values;
}
