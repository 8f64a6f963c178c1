import { isTextName } from '../../labels/arguments.js';
import type { Shape } from './schema.js';

/** What an argument's name says of its value, where the name leaves no doubt. */
export type Hint = 'text' | 'address' | 'id' | 'time' | undefined;

const ADDRESS = /(?:^|_)(?:url|uri|href)s?$/;
const ID = /(?:^|_)ids?_?$/;
const TIME =
  /(?:^|_)(?:date|datetime|time|timestamp|day|at|start|end|due|deadline|since|until|when|check_?(?:in|out))(?:_|$)/;

/** @param siblings The object that holds the argument. */
export function hintOf(name: string, siblings: Shape): Hint {
  const words = name.replace(/(?<=[a-z\d])(?=[A-Z])|-/g, '_').toLowerCase();
  if (ID.test(words)) return 'id';
  if (ADDRESS.test(words)) return 'address';
  if (isTextName(name, siblings.declares)) return 'text';
  return TIME.test(words) ? 'time' : undefined;
}
