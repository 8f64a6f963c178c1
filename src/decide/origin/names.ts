import type { Shape } from './schema.js';

/** What an argument's name says of its value, where the name leaves no doubt. */
export type Hint = 'text' | 'address' | 'id' | 'time' | undefined;

const TEXT =
  /(?:^|_)(?:text|body|contents?|message|description|comment|notes?|summary|title|caption|reason|memo|markdown|html|prompt|thought|explanation|instructions)$|^(?:old|new)_(?:str|string|source)$/;
/** A name such as `target_title` picks something by its text. */
const SELECTOR = /^(?:target|to|from|parent|source|destination|match|by)_/;
const ADDRESS = /(?:^|_)(?:url|uri|href)s?$/;
const ID = /(?:^|_)ids?_?$/;
const TIME =
  /(?:^|_)(?:date|datetime|time|timestamp|day|at|start|end|due|deadline|since|until|when|check_?(?:in|out))(?:_|$)/;
const MAIL_PARTS = ['body', 'text', 'html', 'content', 'message'];

/** @param siblings The object that holds the argument: `subject` is text beside a body, and a party otherwise. */
export function hintOf(name: string, siblings: Shape): Hint {
  const words = name.replace(/(?<=[a-z\d])(?=[A-Z])|-/g, '_').toLowerCase();
  if (ID.test(words)) return 'id';
  if (ADDRESS.test(words)) return 'address';
  if (TEXT.test(words) && !SELECTOR.test(words)) return 'text';
  if (words === 'subject' && MAIL_PARTS.some((part) => siblings.declares(part))) return 'text';
  return TIME.test(words) ? 'time' : undefined;
}
