import { isTextName, isTimeName } from '../../labels/arguments.js';
import { isIdName } from '../../labels/fields.js';
import type { Shape } from './schema.js';

/** What an argument's name says of its value, where the name leaves no doubt. */
export type Hint = 'text' | 'address' | 'id' | 'time' | undefined;

const ADDRESS = /(?:^|_)(?:url|uri|href)s?$/;

/** @param siblings The object that holds the argument. */
export function hintOf(name: string, siblings: Shape): Hint {
  if (isIdName(name)) return 'id';
  if (ADDRESS.test(name.replace(/(?<=[a-z\d])(?=[A-Z])|-/g, '_').toLowerCase())) return 'address';
  if (isTextName(name, siblings.declares)) return 'text';
  return isTimeName(name) ? 'time' : undefined;
}
