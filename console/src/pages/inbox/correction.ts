// Turns a call's arguments into the texts of a form, and back.
import type { Approval } from '../../../../src/approvals/types.js';
import { isRecord } from '../../../../src/base/json.js';
import { distinct } from '../../../../src/base/lists.js';
import type { Args } from '../../../../src/base/types.js';

export interface ArgumentField {
  readonly name: string;
  /** Absent for an argument that the call leaves out. */
  readonly value: unknown;
  readonly text: string;
  /** A string is typed as it is, and anything else as JSON. */
  readonly type: 'string' | 'number' | 'json';
  readonly isRequired: boolean;
  readonly choices?: readonly string[];
}

function typeOf(value: unknown, schema: Args): ArgumentField['type'] {
  const type = value === undefined ? [schema.type ?? typeof [schema.enum].flat()[0]].flat()[0] : typeof value;
  if (type === 'string') return 'string';
  return type === 'number' || type === 'integer' ? 'number' : 'json';
}

/** A field for each argument that the call has or its schema allows, but for those that the gate sets. */
export function fieldsOf({ args, correctable }: Approval): { fields: ArgumentField[]; fixed: [string, unknown][] } {
  const { input = {}, fixed = [] } = correctable ?? {};
  const values = new Map(Object.entries(args));
  const schemas = new Map(Object.entries(isRecord(input.properties) ? input.properties : {}));
  const names = distinct([...values.keys(), ...schemas.keys()]).filter((name) => !fixed.includes(name));
  const fields = names.map((name) => {
    const [value, given] = [values.get(name), schemas.get(name)];
    const schema = isRecord(given) ? given : {};
    const type = typeOf(value, schema);
    const write = (each: unknown): string =>
      type === 'string' ? String(each ?? '') : (JSON.stringify(each, null, 2) ?? '');
    const isRequired = [input.required].flat().includes(name);
    const allowed = schema.type === 'boolean' ? [true, false] : schema.enum;
    const choices = Array.isArray(allowed) ? distinct([...(isRequired ? [] : ['']), ...allowed.map(write)]) : undefined;
    return { name, value, type, isRequired, choices, text: write(value) };
  });
  return { fields, fixed: [...values].filter(([name]) => fixed.includes(name)) };
}

/** An untouched field keeps its exact value, and an optional one that is emptied is left out. */
export function correctedArguments(
  fields: readonly ArgumentField[],
  texts: readonly string[],
): { args?: Args; unreadable?: ArgumentField } {
  const entries: [string, unknown][] = [];
  for (const [index, field] of fields.entries()) {
    const text = texts[index] ?? '';
    if (text === field.text) entries.push([field.name, field.value]);
    else if (text !== '' || field.isRequired) {
      const value = field.type === 'string' ? withLineEndsOf(field.text, text) : jsonValue(text);
      if (field.type === 'number' ? !Number.isFinite(value) : value === undefined) return { unreadable: field };
      entries.push([field.name, value]);
    }
  }
  return { args: Object.fromEntries(entries) };
}

function jsonValue(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A browser turns each CRLF in a text area into LF. */
const withLineEndsOf = (original: string, text: string): string =>
  original.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text;
