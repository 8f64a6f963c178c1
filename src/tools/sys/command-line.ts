import { basename } from 'node:path';
import { redactionMarker } from '../../screen/markers.js';

const HIDDEN = redactionMarker('argument');

const SECRET_NAME =
  /(pass(w(or)?d|phrase)?|pwd?|secret|token|key|credentials?|auth|authorization|cookie|dsn|signature)(?:[-_.]?(base|id|value))?$/i;
const SWITCH = /^--?(no|ask|skip|use|with|without|enable|disable)-/;
const ASSIGNED_NAME = /^[\w.-]+$/;
const USER_FLAG = /^(-u|-U|--user|--proxy-user)$/;
const SECRET_HEADER = /^[\w-]{0,40}(authorization|cookie|key|token|secret):/i;

/** Short flags that carry a password, which only the program's name can tell. */
const PASSWORD_FLAGS: readonly (readonly [program: RegExp, flag: string])[] = [
  [/^(mysql|mariadb|mongo|sshpass|docker-login|7z)/, '-p'],
  [/^(redis|valkey)-/, '-a'],
  [/^(sqlcmd|bcp|mosquitto_|ipmitool|zip|unzip)/, '-P'],
  [/^ldap/, '-w'],
  [/^openssl$/, '-k'],
];

/** Scripts within scripts are followed this far; what lies deeper is hidden. */
const MAX_NESTING = 4;
const WORD = /(?:[^\s"']+|"[^"]*"|'[^']*'|["'])+/g;

const namesSecret = (name: string): boolean => SECRET_NAME.test(name.slice(-40));

function takesSecret(word: string, shortFlags: ReadonlySet<string>): boolean {
  if (shortFlags.has(word) || word === 'Bearer' || word === 'Basic') return true;
  return word.startsWith('-') && !word.includes('=') && namesSecret(word) && !SWITCH.test(word);
}

/** Where the secret begins in a word that holds one. It runs to the word's end. */
function secretStart(word: string, previous: string, shortFlags: ReadonlySet<string>): number | undefined {
  if (takesSecret(previous, shortFlags) && !word.startsWith('--')) return 0;
  if (word.length > 2 && shortFlags.has(word.slice(0, 2))) return 2;
  const credentials = USER_FLAG.test(previous) || /^(-u|--user=|pass:)/.test(word);
  if ((credentials && word.includes(':')) || SECRET_HEADER.test(word)) return word.indexOf(':') + 1;
  const names = word.split('=', 3).slice(0, -1);
  const named = names.findIndex((name) => ASSIGNED_NAME.test(name) && namesSecret(name));
  return named < 0 ? undefined : names.slice(0, named + 1).join('=').length + 1;
}

function redactWords(words: readonly string[], depth: number): string {
  if (depth > MAX_NESTING) return HIDDEN;
  const shortFlags = new Set<string>();
  const redacted = words.map((word, index) => {
    const start = secretStart(word, words[index - 1] ?? '', shortFlags);
    if (start !== undefined) return word.slice(0, start) + HIDDEN;
    const program = word === 'login' ? 'docker-login' : basename(word);
    for (const [pattern, flag] of PASSWORD_FLAGS) if (pattern.test(program)) shortFlags.add(flag);

    // A script given to `sh -c`, or a title that a process gave itself, has words of its own.
    const quote = /^["']/.test(word) && word.length > 2 && word.at(-1) === word[0] ? word[0] : '';
    if (quote) return quote + redactWords([word.slice(1, -1)], depth + 1) + quote;
    const inner = word.match(WORD) ?? [];
    return inner.length > 1 ? redactWords(inner, depth + 1) : word;
  });
  return redacted.join(' ');
}

/** A command line with the values of its secret-named flags and variables taken out. */
export const redactCommandLine = (argv: readonly string[]): string => redactWords(argv, 0);
