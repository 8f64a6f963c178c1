// A command may use a secret, but asks before it shows or sends one.
import { basename } from 'node:path';
import { readEnvFile } from '../../base/env-file.js';
import { secrecyOf } from '../../screen/redact/names.js';
import { type Arg, INHERITED, quoted } from './arg.js';
import { wordsOf } from './options.js';
import type { Call, Shell } from './types.js';
import { partsOf, subcommandWords } from './verbs.js';

/** A password in an address, or a long run of letters and digits. */
const SECRET_VALUE = /:\/\/[^/\s:]*:[^/\s]+@|^(?=.*\d)(?=.*[a-z])[\w+=-]{20,}$/i;
const CONNECTION = /^\w*(DATABASE|DB|POSTGRES|MYSQL|MONGO(DB)?|REDIS|AMQP)_(URL|URI|DSN)$|CONNECTION_?STRING$/i;
/** These hold the path of a secret file. */
const SECRET_FILE = /^(KUBECONFIG|\w*(KEY|TOKEN|SECRETS?|PASSWORD|CREDENTIALS|ENV)_(FILE|PATH))$/;
const READS_VARIABLE =
  /(?:\benv(?:iron)?(?:\.get\(|\.fetch\(|[.[{])|(?:get|fetch)_?env(?:ironmentVariable|!)?\()\s?['"]?(\w{1,100})/gi;
const READS_ENVIRONMENT =
  /\b(process\.env|os\.environ|ENV|getenv\(\))(?![.[{\w])|\b(environ|ENV)\.(items|to_h|inspect)/;
const READS_CREDENTIALS =
  /\bapplication\.(credentials|secret_key_base)\b|\b(settings|config)[.[(]['"]?(SECRET_KEY|app\.key)\b/;
const PRINTS = /\b(print\w*|puts|pp?|echo|console\.\w+|stdout\.write|var_dump|dd)\b[^\n;]{0,300}/g;

const SECRET_NOUNS = `secret secrets secretsmanager keyvault password passwords token credential credentials creds keys
  connection apikey`;
const SHOWING_VERBS = 'get show read access view reveal print export decrypt download lookup cat fetch retrieve';
/** These are about a secret, and leave its value out. */
const DESCRIBING = 'policy policies metadata status rotation public ssh gpg describe versions';
const REVEALING_FLAG =
  /^--?(with-decryption|reveal|decrypt|(show|print|include|display)-(secrets?|passwords?|tokens?|sensitive|values?))(=true)?$/;

export function showsSecret(what: string, { findings }: Shell): void {
  const message = `${quoted(what)} would show a secret. A program can be given one without its being printed.`;
  findings.object({ risk: 'high', code: 'shell_shows_secret', message });
}

const isSecretName = (name: string, { findings }: Shell): boolean =>
  findings.secretVariables.has(name) || (name !== 'PWD' && secrecyOf(name) !== undefined);

/** A variable that the command did not set. */
export function inherited(name: string, shell: Shell): Arg {
  if (isSecretName(name, shell)) return { ...INHERITED, holds: 'secret' };
  return SECRET_FILE.test(name) ? { ...INHERITED, holds: 'secret-file' } : INHERITED;
}

/** Takes in a project's `.env` file (`shell.loadEnv`). A program would not load the production one by itself. */
export function loadEnvFile(real: string, shell: Shell): boolean {
  const { settings, path, findings } = shell;
  if (settings.loadEnv !== 'allow' || !path.isEnvFile(real) || !path.inside(real) || /prod|live/i.test(basename(real)))
    return false;
  findings.loads.add(real);
  findings.hasLoadedSecrets = true;
  for (const [name, value] of readEnvFile(real)) {
    if (SECRET_VALUE.test(value)) findings.secretVariables.add(name);
  }
  return true;
}

/** `printenv`, `env`, `set` and `export`, with the variables that they are to print. With none they print all. */
export function printsVariables({ name, shell }: Call, variables: readonly Arg[] = []): void {
  const isSecret = ({ text }: Arg): boolean => isSecretName(text, shell) || (shell.remote && CONNECTION.test(text));
  if (variables.length > 0 ? variables.some(isSecret) : shell.findings.hasLoadedSecrets) showsSecret(name, shell);
}

/** A program in another language. `printsResult`: it is an expression whose value is shown, as with `node -p`. */
export function checkCodeForSecrets(code: string, shell: Shell, printsResult = false): void {
  const isLoaded = shell.findings.hasLoadedSecrets || /dotenv/.test(code);
  const leaves = /https?:\/\/(?!localhost|127\.)/.test(code);
  for (const part of printsResult || leaves ? [code] : (code.match(PRINTS) ?? [])) {
    const names = [...part.replace(/(\b(bool|len|Boolean)\(|!)[\w.]+/g, '').matchAll(READS_VARIABLE)];
    if (
      names.some(([, name = '']) => isSecretName(name, shell)) ||
      (isLoaded && READS_ENVIRONMENT.test(part)) ||
      READS_CREDENTIALS.test(part)
    )
      showsSecret(part, shell);
  }
}

/** Whether the words of a command ask a store for a secret's value: `secret show`, `get-login-password`, `get DB_PASSWORD`. */
export function asksForSecret(program: string, args: readonly Arg[]): boolean {
  if (args.some(({ text }) => REVEALING_FLAG.test(text))) return true;
  const words = subcommandWords(args);
  const parts = words.flatMap(partsOf);
  const has = (list: string, among = parts): boolean => among.some((part) => wordsOf(list).has(part));
  if (
    /^(auth (\w+ )?token|token)$/.test(words.join(' ')) ||
    (/\b(keys list|list-keys)\b/.test(words.join(' ')) && program === 'az')
  )
    return true;
  const verb = words.findIndex((word) => has(`${SHOWING_VERBS} output`, partsOf(word)));
  if (verb < 0) return false;
  const isSecret = (word: string): boolean =>
    secrecyOf(word.replace(/^.*[/:.]/, '')) !== undefined || CONNECTION.test(word);
  if (/^(\w+:)?(get|output|read|show)$/.test(words[verb] ?? '') && words.slice(verb + 1).some(isSecret)) return true;
  const leading = [program, ...words.slice(0, verb + 1)].flatMap(partsOf);
  if (has(DESCRIBING, partsOf(words[verb] ?? '')) || /^(get-credentials|get-token-\w+)$/.test(words[verb] ?? ''))
    return false;
  return has(SECRET_NOUNS, leading) && !has('ssh gpg public', leading);
}

/** A store that holds nothing but secrets. It shows one unless its subcommand is one of `others`. */
export const secretStore =
  (others: string) =>
  ({ name, operands, shell }: Call): void => {
    const words = operands.slice(0, 3).map(({ text }) => text);
    if (/^(get|show|read)$/.test(words[0] ?? '')) showsSecret(name, shell);
    else if (words.length > 0 && !words.some((word) => wordsOf(others).has(word))) showsSecret(name, shell);
  };
