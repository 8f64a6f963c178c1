import { holdsMarker } from '../markers.js';
import type { Secrecy } from './names.js';
import type { Kind } from './span.js';

/** No placeholder or name is this long, so the checks below never read more. */
export const LONG_VALUE = 256;

/** A variable, a template or a pointer to where the secret is kept. */
const REFERENCE =
  /^(?:\$(?:[{(]|[A-Z_][A-Z\d_]*$|[a-z_]+$|env:)|\{\{|[#%]\{|\{[\w.]*\}$|%\(?\w+(?:%|\)s)?$|<.*>$|\[.*\]$|![A-Za-z]+(?: |$)|ENC[[(]|@Microsoft\.KeyVault\(|(?:env|file|vault|op|arn|ref|secret):|\$(?:secret|ENV):|projects\/[\w-]+\/secrets\/|https?:\/\/[^@?]*$|(?:~|\.\.?)\/|\/(?:run|etc|var|home|path|tmp|opt|usr|Users)\/)/;
const FILLER =
  /^(?:your|insert|enter|replace|put|example|sample|dummy|fake|placeholder)(?:[-_ ]|(?:api|secret|pass|token|key)|$)|[-_ ](?:your[-_ ]|here$)|^change[-_ ]?me$|x{4}|\*{3}|\.{3}|…|•|redacted|EXAMPLE(?:KEY)?$/i;
const KEYWORD =
  /^(?:true|false|yes|no|on|off|null|nil|none|undefined|empty|unset|todo|tbd|n\/a|required|optional|enabled|disabled|hidden|inherit|include|omit|same-origin|read|write|str|string|text|bytes\d{0,2}|u?int(?:\d{1,2}(?:array)?)?|number|bool|boolean|any|unknown|object|pass(?:word|wd)?|token|(?:api[-_ ]?)?key|[\W_]*|[~^<>=]*\d+\.\d+\.[\dx]+[\w.-]*)$/i;
const FILE_PATH = /^[\w.-]+(?:\/[\w.-]+)+\.[a-z]{2,4}$/;
/** A label or a sentence, as in a file of translations or a schema's description. */
const PROSE =
  /^[A-Z][a-z]*[,:]? \S|^[^!-~]+$|[\u4e00-\u9fff]{2}|(?:\S+ ){6}|(?:password|secret|token|key)\b.* | (?:password|secret|token|key)\b/;

export const isPlaceholder = (value: string): boolean =>
  value.length < LONG_VALUE &&
  (value.length < 3 ||
    KEYWORD.test(value) ||
    REFERENCE.test(value) ||
    FILE_PATH.test(value) ||
    FILLER.test(value) ||
    holdsMarker(value));

export const isProse = (value: string): boolean => PROSE.test(value.slice(0, LONG_VALUE));

/** Whether it looks generated: a long run that keeps switching between digits, capitals and small letters. */
export function looksRandom(value: string): boolean {
  const sample = value.slice(0, LONG_VALUE);
  if (sample.length < 16 || /[^!-~]/.test(sample)) return false;
  const switches = sample.match(/\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z][^a-z])|[A-Z](?=[a-z][A-Z])/g)?.length ?? 0;
  return switches >= Math.max(3, sample.length / 10);
}

/** Random, or a word of letters and digits that no version, date, address or identifier would be. */
export const isPasswordLike = (value: string): boolean =>
  looksRandom(value) ||
  (/^(?=.*\d)(?=.*[A-Za-z])[!-~]{8,256}$/.test(value) &&
    /[A-Za-z]\d+[A-Za-z]|[!#$%^&*+?~]|[A-Z][a-z]+[-_@]?\d\d/.test(value) &&
    !/^\d{4}-\d\d-|[([<]|:\/\//.test(value));

export const kindOf = (secrecy: Secrecy): Kind =>
  secrecy === 'maybe' ? 'token' : secrecy === 'qualified' ? 'secret' : secrecy;

/** Whether a literal value under a secret name is a secret. */
export function isSecretValue(secrecy: Secrecy, value: string): boolean {
  if (isPlaceholder(value) || isProse(value)) return false;
  if (secrecy === 'qualified') return isPasswordLike(value);
  // `0x` and 40 digits is the public address of a cryptocurrency wallet.
  return secrecy !== 'maybe' || (looksRandom(value) && !/^0x[\da-f]{40}$/i.test(value));
}
