import { basename } from 'node:path';
import { redactionMarker } from '../../screen/markers.js';

const HIDDEN = redactionMarker('argument');

const SECRET_NAME =
  /(pass(w(or)?d|phrase)?|pwd?|secret|token|key|credentials?|auth|authorization|cookie|dsn|signature)(?:[-_.]?(base|id|value))?$/i;
const SWITCH = /^--?(no|ask|skip|use|with|without|enable|disable)-/;
const USER_FLAG = /^(-u|-U|--user|--proxy-user)$/;
const SECRET_HEADER = /^[\w-]*(authorization|cookie|key|token|secret):$/i;

/** Short flags that carry a password, which only the program's name can tell. */
const PASSWORD_FLAGS: readonly (readonly [program: RegExp, flag: string])[] = [
  [/^(mysql|mariadb|mongo|sshpass|docker-login|7z)/, '-p'],
  [/^(redis|valkey)-/, '-a'],
  [/^(sqlcmd|bcp|mosquitto_|ipmitool|zip|unzip)/, '-P'],
  [/^ldap/, '-w'],
  [/^(openssl)$/, '-k'],
];

function redactWord(word: string, shortFlags: ReadonlySet<string>): string {
  const flag = word.slice(0, 2);
  if (word.length > 2 && shortFlags.has(flag)) return flag + HIDDEN;
  if (word.startsWith('pass:')) return `pass:${HIDDEN}`;
  const parts = word.split('=');
  const named = parts.findIndex((part) => SECRET_NAME.test(part.slice(-40)));
  if (named >= 0 && named < parts.length - 1) return `${parts.slice(0, named + 1).join('=')}=${HIDDEN}`;
  return /^(-u|--user=)[^:]*:/.test(word) ? word.slice(0, word.indexOf(':') + 1) + HIDDEN : word;
}

function redactWords(words: readonly string[]): string[] {
  const shortFlags = new Set<string>();
  return words.map((word, index) => {
    const previous = words[index - 1] ?? '';
    const secretFlag = previous.startsWith('-') && SECRET_NAME.test(previous.slice(-40)) && !SWITCH.test(previous);
    if (((secretFlag && !previous.includes('=')) || shortFlags.has(previous)) && !word.startsWith('--')) return HIDDEN;
    if (USER_FLAG.test(previous) && word.includes(':')) return word.slice(0, word.indexOf(':') + 1) + HIDDEN;
    if (SECRET_HEADER.test(previous) || /^(Bearer|Basic)$/.test(previous)) return HIDDEN;

    const program = word === 'login' ? 'docker-login' : basename(word);
    for (const [pattern, flag] of PASSWORD_FLAGS) if (pattern.test(program)) shortFlags.add(flag);
    if (!/\s/.test(word) || /^-[^\s=]*=/.test(word)) return redactWord(word, shortFlags);
    return redactText(word);
  });
}

/** A script given to `sh -c`, or a title that a process gave itself. A quoted run counts as one word. */
function redactText(text: string): string {
  const words = text.match(/(?:[^\s"']+|"[^"]*"|'[^']*'|["'])+/g) ?? [];
  if (words.length > 1) return redactWords(words).join(' ');
  const [start = '', quoted = ''] = text.split(/["'](.*)/s);
  if (SECRET_NAME.test(start.slice(-40).replace(/=$/, ''))) return start + HIDDEN;
  return start + redactWords(quoted.split(/\s+/)).join(' ');
}

/** A command line with the values of its secret-named flags and variables taken out. */
export const redactCommandLine = (argv: readonly string[]): string => redactWords(argv).join(' ');
