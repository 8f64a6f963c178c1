// Finds `name = value` where the name is a secret's, in the forms that configuration takes, and leaves code alone.
import { matchAt } from '../keywords.js';
import { isReference, NAME_KEYWORDS, type Secrecy, secrecyOf, snakeCase } from './names.js';
import type { SecretRule, Source, Span } from './span.js';
import { isPasswordLike, isPlaceholder, isProse, isSecretValue, kindOf, LONG_VALUE, looksRandom } from './values.js';

/** The rest of the name, then what leads to its value. The text may itself be inside a JSON string. */
const NAME_END =
  /([\w-]{0,40})(?![\w-])((?:\\?["']|\*\*)?[ \t]{0,40}(?::\*\*|= <<-?[A-Z]{1,16}\r?\n|:\r?\n {1,40}value: ?|: [|>]-?\r?\n {1,40}|=>|[:=：](?![:=]))[ \t]{0,40}|(?:(?<=<[\w:.-]{1,64}) [^<>]{1,200}")?>(?:<!\[CDATA\[|\r?\n[ \t]{0,80})?|(?<=--[\w-]{1,40}) (?!-)|(?<=\b(?:ENV|setenv|setx|set -[a-zU]{1,3}) \w{1,64}) )/iy;
const NAME_START = /(?<=((?:\b(?:API|[Aa]pi|[Ss]ecret|[Aa]ccess|[Ll]icense) (?=[Kk]ey))?[\w.-]{0,64}))/y;
/** What may precede a setting on its line: a line number or file name from a tool, a diff's sign, a keyword. */
const LINE_START =
  /(?<=(?:^|\n|\\n|: ?")(?:[\w./-]{1,200}:(?:\d{1,7}:)?| {0,8}\d{1,7}[\t→:|])?[-+#]?([ \t]{0,64})(?:- |export |set |ENV |ARG )?["']?)/y;
const IN_TAG = /(?<=<[\w:.-]{1,40}\s(?:[^<>]{0,400}\s)?)/y;
const OPENS_ELEMENT = /(?<=<(?:\w{1,20}:)?)/y;
const IN_RESOURCE_NAME = /(?<=\b[au]rn:[\w:-]{1,100}:)/y;
const IN_PLAN = /(?<= {2}[-+~] "?)/y;
/** Terraform's plan shows a changed value as `"old" -> "new"`. */
const CHANGED_TO = / -> "(?:[^"\\\n]|\\.){1,4096}(?=")/y;
const LINE_END = /[ \t]{0,200}(?:$|[\r\n]|\\[rn]|"[,}\r\n]|(?<=\s)[#;])/y;

const QUOTED =
  /"((?:[^"\\\n]|\\.){0,16384})"|'([^'\n]{0,16384})'|\\"((?:[^"\\\n]|\\[^"\n]){0,16384})\\"|`([^`\s]{1,16384})`/y;
const REST_OF_WORD = /(?:[^\s"\\]|\\(?![nr"])){1,16384}/y;
const REST_OF_LINE = /[^\r\n#]{0,255}[^\s#]/y;
const INLINE_WORD = /[^\s"'`\\,;&<>(){}[\]\u3000-\u9fff\uff00-\uffef]+/y;
const ELEMENT_TEXT = /[^<>\n]{1,4096}?(?=(?:\]\]>|\r?\n[ \t]{0,80})?<\/)/y;

const EXPRESSION =
  /^[A-Za-z_$][\w$.]*[([<]|^[({[&*@`]\D*$|^[a-z_$][a-z_$]*(?:\??\.[A-Za-z_$][\w$]*)+!?$|^[a-z]\w*\.(?:[A-Z][a-z\d]+){2,}$|[,;({]$/;
const ENVIRONMENT_NAME = /^[A-Z][A-Z\d_]*$/;
const IDENTIFIER = /^[A-Za-z_.]+$/;
const NAMES_A_SECRET = /(?:^|_)(?:pass(?:word|wd)?|pwd|secret|token|key)(?:_[a-z_]+|\d)?$/;

interface Assignment {
  readonly text: string;
  readonly source: Source;
  readonly name: string;
  readonly nameStart: number;
  readonly secrecy: Secrecy;
  readonly separator: string;
  readonly valueStart: number;
}

const isEnvironmentVariable = ({ name, separator }: Assignment): boolean =>
  (separator === '=' || separator === ' ') && ENVIRONMENT_NAME.test(name);

/** `new_password` or `SecretStr`: the name of a variable or a type. */
const isVariable = (value: string): boolean => /^\w{1,64}$/.test(value) && NAMES_A_SECRET.test(snakeCase(value));

function quotedIsSecret(assignment: Assignment, value: string, end: number): boolean {
  const { text, source, name, nameStart, separator } = assignment;
  if (looksRandom(value)) return true;
  // Between backticks there may as well be a command or a name.
  if (text[end - 1] === '`') return isPasswordLike(value) && !value.includes('${');
  if (source !== 'unknown') return source === 'configuration';
  if (isEnvironmentVariable(assignment) || name.startsWith('--') || /^\\?"|^':|value/.test(separator)) return true;
  if (/^(?:self|this)\./.test(name) || isVariable(value)) return false;
  // An XML attribute, or a line of HCL: its signs are aligned, and a plan marks what it changes.
  if (separator === '=' && matchAt(IN_TAG, text, nameStart)) return true;
  if (/ {2}=/.test(separator) || matchAt(IN_PLAN, text, nameStart) || isPasswordLike(value)) return true;
  const indent = matchAt(LINE_START, text, nameStart)?.[1];
  // With `=`, settings start at the margin, and statements are indented.
  return indent !== undefined && (indent === '' || separator.includes(':')) && matchAt(LINE_END, text, end) !== null;
}

/** The unquoted value of a setting that has a line to itself. */
function valueOnLine(assignment: Assignment, indent: string): string | undefined {
  const { text, source, separator, valueStart } = assignment;
  const word = matchAt(REST_OF_WORD, text, valueStart)?.[0];
  if (word === undefined || isPlaceholder(word)) return undefined;
  const endsLine = matchAt(LINE_END, text, valueStart + word.length) !== null;
  if (source === 'configuration') {
    if (/^(?:[{[]|[&*][a-z_-]+$)/.test(word)) return undefined;
    return endsLine ? word : matchAt(REST_OF_LINE, text, valueStart)?.[0];
  }
  if (isEnvironmentVariable(assignment)) return /^[\w.]+[([].*[)\],]$|^[\w.]+,$/.test(word) ? undefined : word;
  if (!endsLine) return undefined;
  if (word.length >= LONG_VALUE) return word;
  if (EXPRESSION.test(word) || isVariable(word)) return undefined;
  const isStatement = separator.includes('=') && (indent !== '' || word.includes('_'));
  const isType = separator.includes(':') && /^(?:[A-Z][a-z]+){2,}$/.test(word);
  return IDENTIFIER.test(word) && (isStatement || isType) ? undefined : word;
}

/** The unquoted value of a setting within a command, a URL, a connection string or a line of a log. */
function valueInline(assignment: Assignment): string | undefined {
  const { text, name, nameStart, separator, valueStart } = assignment;
  const word = matchAt(INLINE_WORD, text, valueStart)?.[0];
  if (word === undefined || word.length >= LONG_VALUE) return word;
  if (/[([]/.test(text.charAt(valueStart + word.length)) || EXPRESSION.test(word) || isVariable(word)) return undefined;
  const isOption = name.startsWith('--') || /[?&;]/.test(text.charAt(nameStart - 1));
  if (separator === '=' && (isOption || isEnvironmentVariable(assignment))) return word;
  return word.length >= 6 && /\d/.test(word) && !/^[\d.:-]+$/.test(word) ? word : undefined;
}

function bareValue(assignment: Assignment): string | undefined {
  const { text, source, name, nameStart, separator, valueStart } = assignment;
  if (source === 'code') return undefined;
  if (/^(?: [^<>]*")?>/.test(separator))
    return matchAt(OPENS_ELEMENT, text, nameStart) ? matchAt(ELEMENT_TEXT, text, valueStart)?.[0] : undefined;
  if (separator === ':' && matchAt(IN_RESOURCE_NAME, text, nameStart)) return undefined;
  if (separator.includes('"')) {
    return /^\d+$/.exec(matchAt(INLINE_WORD, text, valueStart)?.[0] ?? '')?.[0];
  }
  if (/value|<</i.test(separator)) return matchAt(REST_OF_WORD, text, valueStart)?.[0];
  const indent = name.startsWith('--') && separator === ' ' ? undefined : matchAt(LINE_START, text, nameStart)?.[1];
  return (indent === undefined ? undefined : valueOnLine(assignment, indent)) ?? valueInline(assignment);
}

function isSecret({ source, name, secrecy }: Assignment, value: string): boolean {
  if (isReference(name, value)) return false;
  if (isSecretValue(secrecy, value)) return true;
  // Among settings, a password that reads like a label is still a password.
  if (source === 'configuration' && secrecy === 'password' && /\d/.test(value))
    return !isPlaceholder(value) && !/(?:\S+ ){3}|[^ -~]/.test(value);
  // Among settings, a token need not look random.
  const isSetting = source === 'configuration' || ENVIRONMENT_NAME.test(name);
  const isToken = secrecy === 'maybe' && /(?:token|_pass|(?:^|_)pat)$/i.test(name) && value.length >= 8;
  return isSetting && isToken && !isPlaceholder(value) && !isProse(value);
}

function secretOf(assignment: Assignment): Span | undefined {
  const { text, valueStart, secrecy } = assignment;
  const quoted = matchAt(QUOTED, text, valueStart);
  const value = quoted ? (quoted[1] ?? quoted[2] ?? quoted[3] ?? quoted[4]) : bareValue(assignment);
  if (value === undefined) return undefined;
  // A word this long is no name or label. Redacting it whole also avoids scanning it again for each name in it.
  if ((quoted || value.length < LONG_VALUE) && !isSecret(assignment, value)) return undefined;
  if (quoted && !quotedIsSecret(assignment, value, valueStart + quoted[0].length)) return undefined;
  const start = valueStart + (quoted ? (quoted[0].length - value.length) / 2 : 0);
  const changed = quoted && matchAt(CHANGED_TO, text, valueStart + quoted[0].length)?.[0];
  return { start, end: start + value.length + (changed ? changed.length + 1 : 0), kind: kindOf(secrecy) };
}

export const ASSIGNMENT_RULE: SecretRule = {
  keywords: NAME_KEYWORDS,
  find(text, start, keywordEnd, source) {
    // `pat` alone would be tried at every `path`, so its keyword includes the sign.
    const end = text[keywordEnd - 1] === '=' ? keywordEnd - 1 : keywordEnd;
    const match = matchAt(NAME_END, text, end);
    if (!match) return undefined;
    const [whole, rest = '', separator = ''] = match;
    let nameStart = start - (matchAt(NAME_START, text, start)?.[1]?.length ?? 0);
    // The `n` of an escaped line break is not part of the name.
    if (text[nameStart - 1] === '\\' && nameStart < start) nameStart++;
    const name = text.slice(nameStart, end + rest.length);
    // ODBC's `Pwd` is a password, and the shell's is a folder.
    const secrecy = text[nameStart - 1] === ';' && /^pwd$/i.test(name) ? 'password' : secrecyOf(name);
    return secrecy && secretOf({ text, source, name, nameStart, secrecy, separator, valueStart: end + whole.length });
  },
};
