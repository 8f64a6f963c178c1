// Which values of a project's variables are secrets. A port, a host or a plain word is none.
import { secrecyOf } from './names.js';
import { isPlaceholder, isSecretValue, looksRandom } from './values.js';

export type Variables = Iterable<readonly [name: string, value: string | undefined]>;

/** Sent to browsers, or an identifier. */
const PUBLIC_NAME =
  /^(?:VITE|REACT_APP)_|(?:^|_)(?:PUBLIC|PUBLISHABLE|ID|IDS|SID|SHA|COMMIT|HASH|VERSION|NAME|MODEL|BUCKET|HOST|ARN)(?:_|$)/i;
const URL_START = /^[a-z][a-z\d+.-]*:\/\//i;

function secretsOf(name: string, value: string, isFromFile: boolean): string[] {
  if (URL_START.test(value)) {
    // Only its password: the rest of a local address also stands in the project's own docs.
    const password = /^[^/]*\/\/[^\s:/]*:(\S+)@/.exec(value)?.[1];
    if (password) return isPlaceholder(password) ? [] : [password];
    return /WEBHOOK|HOOK_URL|DSN/i.test(name) || secrecyOf(name) ? [value] : [];
  }
  const secrecy = secrecyOf(name);
  if (secrecy) return isSecretValue(secrecy === 'maybe' ? 'qualified' : secrecy, value) ? [value] : [];
  // A process's environment is full of ids. An environment file holds little that is random but keys.
  return isFromFile && looksRandom(value) && /^[\w+/=.-]+$/.test(value) && !PUBLIC_NAME.test(name) ? [value] : [];
}

export const secretValues = (variables: Variables, from: 'file' | 'process'): string[] =>
  [...variables].flatMap(([name, value]) => (value ? secretsOf(name, value, from === 'file') : []));
