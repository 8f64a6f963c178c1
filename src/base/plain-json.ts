import { GateError } from './errors.js';
import { isLongInteger } from './long-integers.js';

export interface JsonLimits {
  readonly depth: number;
  /** Characters of all strings and keys. */
  readonly characters: number;
  readonly values: number;
}

/**
 * A private copy of a JSON value, within limits. Keys that hold `undefined` are left out, and a long integer becomes
 * a string of its digits.
 * Throws `invalid_input`, with a message that fits after the value's name.
 */
export function plainJson(value: unknown, limits: JsonLimits): unknown {
  let { characters, values } = limits;

  const text = (given: string): string => {
    characters -= given.length;
    if (characters < 0) refuse(`holds more than ${limits.characters} characters`);
    return given.isWellFormed() ? given : refuse('holds half of a surrogate pair, which is not valid Unicode');
  };

  const copy = (item: unknown, depth: number): unknown => {
    if (--values < 0) refuse(`holds more than ${limits.values} values`);
    if (typeof item === 'string') return text(item);
    if (isLongInteger(item)) return text(String(item));
    if (item === null || typeof item === 'boolean' || Number.isFinite(item)) return item;
    if (typeof item !== 'object')
      refuse(`holds ${typeof item === 'number' ? item : `a ${typeof item}`}, which is not JSON`);
    if (depth >= limits.depth) refuse(`is nested more than ${limits.depth} levels deep`);
    if (Array.isArray(item)) return Array.from(item, (child) => copy(child ?? null, depth + 1));
    const prototype = Object.getPrototypeOf(item);
    if (prototype !== null && Object.getPrototypeOf(prototype) !== null) {
      refuse(`holds a ${item.constructor?.name}, which is not JSON`);
    }
    const result: Record<string, unknown> = {};
    for (const key of Object.keys(item)) {
      if (key === '__proto__') refuse('has a key named `__proto__`');
      const child = (item as Record<string, unknown>)[key];
      if (child !== undefined) result[text(key)] = copy(child, depth + 1);
    }
    return result;
  };

  return copy(value, 0);
}

function refuse(problem: string): never {
  throw new GateError('invalid_input', problem);
}
