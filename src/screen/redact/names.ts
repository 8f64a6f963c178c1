/**
 * What a key's name says of its value. A plain `token` is only `maybe`: parsers and currencies use the word too.
 * `qualified` is a secret's name with more words after it, as in `API_KEY_OPENAI`, which may also name a setting.
 */
export type Secrecy = 'password' | 'secret' | 'maybe' | 'qualified';

/** Every secret name holds one of these. */
export const NAME_KEYWORDS =
  'pass pw secret token key cred auth cookie _pat -pat pat= _sk= _sec= _tok= psw psk salt pepper mnemonic 密码 密钥 秘钥 私钥 口令 令牌'.split(
    ' ',
  );

/** The fields of a record such as `{ name: 'DB_PASSWORD', value: … }`. */
export const NAME_FIELD = /^(?!user|host|file)[\w-]*(?:name|key)$|^(?:k|id|label|variable|field|header|path)$/i;
export const VALUE_FIELD = /value$|^(?:v|val|default|string)$/i;
/** The fields that mark a record's value as secret whatever its name: a flag that is true, or a type. */
export const SECRET_FLAG = /^(?:is_?)?(?:secret|secured?|sensitive|masked|noecho)$/i;
export const SECRET_TYPE = /^(?:secure_?string|secret(?:_text)?|sensitive|encrypted|concealed)$/i;

const HOLDS_KEYWORD = new RegExp(NAME_KEYWORDS.join('|').replaceAll('=', '$'), 'i');
const MAX_NAME = 128;

const VARIANT =
  /(?:_?\d{1,4}|_(?:base|value|prod|production|dev|staging|test|live|old|new|b64|base64|hash|confirmation|string|binary|text|plain|plaintext)){1,2}$/;
/** Switches, and tokens that an agent must pass on to do its work. */
const HARMLESS =
  /^(?:is|has|use|show|hide|require|allow|enable|forgot|reset|change|existing|from|max|min|no)_|(?:^|_)(?:public|publishable)_|(?:cache|idempotency|partition|sort|primary|foreign|object|project|issue|gpg)_key$|(?:page|paging|pagination|next|prev|previous|continuation|cursor|sync|delta|resume|progress|idempotency|cancel|cancellation|csrf|xsrf|bos|eos|pad|unk|sep|cls|mask|start|end|id)_token$/;
const PASSWORD =
  /(?:pass(?:word|wd|w|phrase|code)s?|pswd?|_pwd?|(?:db|root|admin|bind)pw|(?:db|pg|user|admin|root|smtp|mail|redis|auth|ftp|store|key)_?pass|密码|口令)$/;
const SECRET =
  /(?:(?:^|_|client|app|api|jwt)secrets?|(?:^|_)(?:api|app|secret|private|access|account|auth|client|signing|encryption|master|license|service_role|subscription|hmac|aes|jwt|cipher|openai|anthropic)_?keys?(?:_data)?|^key_material|(?:access|refresh|auth|api|bearer|session|bot|private|security|vault)_?token|(?:^|_)(?:psk|mnemonic|pepper)|[密秘私]钥)$/;
const MAYBE =
  /(?:^|_)(?:token|pass|pwd|auth|authorization|credentials?|creds?|cookie|pw|salt)$|(?:^|_)pat$|_(?:sk|sec|tok)$|令牌$/;
/** Words that make a name one of a secret's properties. */
const PROPERTY =
  /_(?:ids?|names?|arn|ref|ur[il]|endpoint|host|path|file|dir|env|var|header|field|param|label|hint|prefix|suffix|type|kind|format|regex|pattern|policy|model?|version|len|length|size|count|limit|min|max|ttl|age|time|timeout|at|date|expir\w+|algo\w*|encoder|hasher|digest|sha\w*|fingerprint|checksum|address|contract|mint|provider|manager|store|class|error|message|text|title|template|pair|region|audience|issuer)(?:_|$)/;

/** `dbPassword`, `DB_PASSWORD` and `db.password` all give `db_password`. */
export const snakeCase = (name: string): string =>
  name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[-. /:]/g, '_')
    .toLowerCase();

function secrecyOfWords(words: string): Secrecy | undefined {
  if (words === 'id_token') return 'secret';
  if (HARMLESS.test(words)) return undefined;
  if (PASSWORD.test(words)) return 'password';
  if (SECRET.test(words)) return 'secret';
  return MAYBE.test(words) ? 'maybe' : undefined;
}

/** Whether a secret's name is followed by up to three words that say whose it is. */
function isQualified(words: string, isVariable: boolean): boolean {
  for (
    let end = words.lastIndexOf('_'), count = 0;
    end > 0 && count < 3;
    end = words.lastIndexOf('_', end - 1), count++
  ) {
    if (PROPERTY.test(words.slice(end))) return false;
    const start = words.slice(0, end);
    const secrecy = secrecyOfWords(start);
    if (secrecy && secrecy !== 'maybe') return true;
    if (isVariable && /(?:^|_)(?:token|pat|key|pass|pwd?)$/.test(start) && !HARMLESS.test(start)) return true;
  }
  return false;
}

export function secrecyOf(name: string): Secrecy | undefined {
  if (name.length > MAX_NAME || !HOLDS_KEYWORD.test(name)) return undefined;
  const words = snakeCase(name).replace(VARIANT, '');
  const secrecy = secrecyOfWords(words);
  if (secrecy || HARMLESS.test(words)) return secrecy;
  // In the environment, `STRIPE_KEY` is far more often a credential than a key of a table.
  if (/^[A-Z\d_]+_(?:KEY|PASS)(?:_?\d+)?$/.test(name)) return 'maybe';
  return isQualified(words, name === name.toUpperCase()) ? 'qualified' : undefined;
}

const RESOURCE_NAME = /^[a-z]+\d?(?:[-._/][a-z]+\d?)+(?:-\d{1,4})?$|^[a-z]+creds?$/;
const SAYS_WHAT_IT_HOLDS =
  /(?:^|[-._])(?:[a-z]*cred(?:ential)?s?|secrets?|password|token|keys?|tls|certs?|auth|db|registry|config)(?:$|[-._])|\//;
const HOLDS_ITSELF = /^(?:client|app|api|jwt|session|cookie|webhook|signing|shared)_/;

/** `secret: db-credentials` says where a secret is kept. */
export const isReference = (name: string, value: string): boolean =>
  /(?:[sS]ecrets?|^SECRETS?|secretKey|secret_key_ref)$/.test(name) &&
  !HOLDS_ITSELF.test(snakeCase(name)) &&
  RESOURCE_NAME.test(value) &&
  (SAYS_WHAT_IT_HOLDS.test(value) || /(?:password|token|tls|pull|credentials?)Secrets?$/i.test(name));
