/** What a key's name says of its value. A plain `token` is only `maybe`: parsers and currencies use the word too. */
export type Secrecy = 'password' | 'secret' | 'maybe';

/** Every secret name holds one of these. */
export const NAME_KEYWORDS = 'pass pwd secret token key credential auth cookie 密码 密钥 秘钥 私钥 口令 令牌'.split(
  ' ',
);

const HOLDS_KEYWORD = new RegExp(NAME_KEYWORDS.join('|'), 'i');
const MAX_NAME = 128;

const VARIANT =
  /(?:_?\d{1,4}|_(?:base|value|prod|production|dev|staging|test|live|old|new|b64|base64|hash|confirmation)){1,2}$/;
/** Switches, and tokens that an agent must pass on to do its work. */
const HARMLESS =
  /^(?:is|has|use|show|hide|require|allow|enable|forgot|reset|change|existing|max|min|no)_|(?:^|_)(?:public|publishable)_|(?:cache|idempotency|partition|sort|primary|foreign|object|project|issue|gpg)_key$|(?:page|paging|pagination|next|prev|previous|continuation|cursor|sync|delta|resume|progress|idempotency|cancel|cancellation|csrf|xsrf|bos|eos|pad|unk|sep|cls|mask|start|end|id)_token$/;
const PASSWORD =
  /(?:pass(?:word|wd|phrase|code)s?|_pwd|(?:db|user|admin|root|smtp|mail|redis|auth|ftp)_?pass|密码|口令)$/;
const SECRET =
  /(?:(?:^|_|client|app|api|jwt)secrets?|(?:^|_)(?:api|app|secret|private|access|account|auth|client|signing|encryption|master|license|service_role|subscription)_?keys?(?:_data)?|(?:access|refresh|auth|api|bearer|session|bot|private|security|vault)_?token|[密秘私]钥)$/;
const MAYBE = /(?:^|_)(?:token|pass|pwd|auth|authorization|credentials?|cookie)$|令牌$/;

/** `dbPassword`, `DB_PASSWORD` and `db.password` all give `db_password`. */
export const snakeCase = (name: string): string =>
  name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[-. ]/g, '_')
    .toLowerCase();

export function secrecyOf(name: string): Secrecy | undefined {
  if (name.length > MAX_NAME || !HOLDS_KEYWORD.test(name)) return undefined;
  const whole = snakeCase(name);
  const words = whole.replace(VARIANT, '');
  if (words === 'id_token') return 'secret';
  if (HARMLESS.test(words)) return undefined;
  if (PASSWORD.test(words)) return 'password';
  if (SECRET.test(words)) return 'secret';
  // In the environment, `STRIPE_KEY` is far more often a credential than a key of a table.
  return MAYBE.test(words) || /^[A-Z\d_]+_(?:KEY|PASS)$/.test(name) ? 'maybe' : undefined;
}
