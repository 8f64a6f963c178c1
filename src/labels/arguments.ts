import { memoize } from '../base/memoize.js';
import { wordsOf } from './words.js';

// All are matched against a name in snake_case.
const PATH =
  /(path|filename|file_name|dir|directory|directorie|folder|(?<!pro)file)s?$|^(cwd|src|dst|dest|source|destination|target|attachment)s?$/;
const PATH_WORD = /path|file|dir|folder|source|src|dest|target|^(from|to)$/;
const PROSE = 'text|body|content|message|description|comment|note|title|prompt';
const TEXT = new RegExp(
  `(^|_)(${PROSE}|contents|notes|summary|caption|reason|memo|markdown|html|thought|explanation|instructions)$|^(old|new)_?(text|str|string|source)$`,
);
const NEVER_PATH = new RegExp(
  `(^|_)(${PROSE}|q|query|querie|pattern|regex|glob|search|keyword|term|string|str|exclude|ignore|line|json_?path|xpath)s?$`,
);
/** A name such as `target_title` picks something by its text. */
const SELECTOR = /^(target|to|from|parent|source|destination|match|by)_/;
const TIME =
  /(?:^|_)(?:date|datetime|time|timestamp|day|at|start|end|due|deadline|since|until|when|check_?(?:in|out))(?:_|$)|日期|时间/;
const CHINESE_TEXT = /(?:内容|正文|标题|主题|描述|备注|留言|评论|原因|摘要)$/;
const SEARCH = /(^|_)(q|query|querie|pattern|regex|glob|search|keyword|term|filter)s?$|关键词|关键字/;
const PAYLOAD =
  /(^|_)(body|data|payload|params|parameters|form|json|fields|variables|arguments|args|input|patch|properties)$/;
/** Beside one of these, a `subject` says what a mail or a payment is about. */
const BESIDE_SUBJECT = ['body', 'text', 'html', 'content', 'message', 'amount'];

const snakeCase = memoize((name) => wordsOf(name).join('_'));

/** The value is prose or a search pattern, even when it looks like a path. */
export const isNeverPathName = memoize((name) => NEVER_PATH.test(snakeCase(name)));

/** The value is a file or a folder. */
export const isPathName = memoize((name) => PATH.test(snakeCase(name)) && !isNeverPathName(name));

/** Wider than `isPathName`: `to` and `file2` count too. Only for checks that a wrong yes makes stricter. */
export const mayBePathName = (name: string): boolean => PATH_WORD.test(snakeCase(name)) || isPathName(name);

/**
 * The value is free text, which picks nothing to act on.
 * @param hasSibling Whether the same object declares another argument: `subject` is text beside a body or an amount, else a party.
 */
export function isTextName(name: string, hasSibling: (name: string) => boolean = () => false): boolean {
  const words = snakeCase(name);
  return words === 'subject'
    ? BESIDE_SUBJECT.some(hasSibling)
    : (TEXT.test(words) || CHINESE_TEXT.test(words)) && !SELECTOR.test(words);
}

/** The value may be a date or a time. */
export const isTimeName = memoize((name) => TIME.test(snakeCase(name)));

/** The value is what to look for. */
export const isSearchName = (name: string): boolean => SEARCH.test(snakeCase(name));

/** The value is the body of a request, which may be JSON or a form. */
export const isPayloadName = (name: string): boolean => PAYLOAD.test(snakeCase(name));
