// The parser for SQLite and MySQL reads comments and quotes more loosely than those engines do, so a statement could
// hide from it. Here the text is cut up by each engine's own rules, and the parser is given only what cannot be misread.

import { respelt } from './spellings.js';
import { wordSet } from './tree.js';

export type LooseDialect = 'sqlite' | 'mysql';

export interface Token {
  /** `name` is a quoted identifier. */
  readonly type: 'word' | 'name' | 'string' | 'value' | 'symbol';
  /** Without its quotes. */
  readonly text: string;
  /** Upper case, for a word; as written, for a symbol; else empty. */
  readonly key: string;
}

const NUMBER = /(?:0x[\da-f]+|0b[01]+)(?![\w$])|(?:\d+(?:\.\d*)?|\.\d+)e[+-]?\d+|\d+\.\d*|\.\d+(?![\w$])|\d+(?![\w$])/
  .source;
const WORD = /[\w$\u0080-\uffff]+/.source;
const SYMBOL = /->>|<=>|->|<<|>>|<=|>=|<>|!=|==|:=|\|\||&&|[-+*/%&|^~!<>=(),.;]/.source;
const lexer = (blank: RegExp, quote: RegExp, parameter: RegExp): RegExp =>
  new RegExp(`(${blank.source})|(${quote.source})|(${NUMBER}|${parameter.source})|(${WORD})|(${SYMBOL})`, 'iy');

const LEXERS: Readonly<Record<LooseDialect, RegExp>> = {
  sqlite: lexer(
    /[ \t\n\f\r\ufeff]+|--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)/,
    /['"`[]/,
    // SQLite reads `$a(…)` as one parameter, quotes and all. That form is left to fail.
    /x'[\da-f]*'|\?\d*|[:@$][\w$\u0080-\uffff]+(?![\w$\u0080-\uffff(])/,
  ),
  mysql: lexer(
    /[ \t-\r\ufeff]+|(?:#|--(?![!-~\u0080-\uffff]))[^\n]*|\/\*[\s\S]*?(?:\*\/|$)/,
    /(?:n|_utf8\w*|_binary|_latin1)?['"]|`/,
    /[xb]'[\da-f]*'|\?|:\w+|@@?[\w$.]+/,
  ),
};
const EXECUTABLE_COMMENT = /\/\*M?!\d*/y;
const MYSQL_ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', b: '\b', 0: '\0', Z: '\x1a' };

function readQuoted(text: string, start: number, dialect: LooseDialect): [Token, end: number] {
  const open = text.charAt(start - 1);
  const close = open === '[' ? ']' : open;
  const escapes = dialect === 'mysql' && open !== '`';
  let body = '';
  let from = start;
  for (let at = start; at < text.length; at++) {
    if (escapes && text[at] === '\\') {
      const escaped = text.charAt(at + 1);
      body += text.slice(from, at) + (MYSQL_ESCAPES[escaped] ?? escaped);
      from = ++at + 1;
    } else if (text[at] === close) {
      body += text.slice(from, at);
      if (open === '[' || text[at + 1] !== close) {
        return [{ type: escapes || open === "'" ? 'string' : 'name', text: body, key: '' }, at + 1];
      }
      from = ++at;
    }
  }
  throw new Error(`a ${open} is never closed`);
}

/** One token for each symbol, because half of a long statement is commas and brackets. */
const symbols: Record<string, Token> = {};

/**
 * The tokens of each statement in turn; there may be none. `conditional` tells that MySQL will run the body of a comment,
 * or skip it, as its version decides.
 */
export function* statementsIn(
  text: string,
  dialect: LooseDialect,
): Generator<{ tokens: Token[]; conditional: boolean }> {
  const next = LEXERS[dialect];
  let tokens: Token[] = [];
  let conditional = false;
  let inComment = false;
  for (let at = 0; at < text.length; ) {
    EXECUTABLE_COMMENT.lastIndex = at;
    if (dialect === 'mysql' && EXECUTABLE_COMMENT.test(text)) {
      conditional = inComment = true;
      at = EXECUTABLE_COMMENT.lastIndex;
      continue;
    }
    if (inComment && text.startsWith('*/', at)) {
      inComment = false;
      at += 2;
      continue;
    }
    next.lastIndex = at;
    const [whole, , quote, value, word, symbol] = next.exec(text) ?? [];
    if (!whole || (dialect === 'sqlite' && word?.[0] === '$')) throw new Error(`unexpected ${text.slice(at, at + 20)}`);
    at += whole.length;
    if (value) tokens.push({ type: 'value', text: value, key: '' });
    else if (word) tokens.push({ type: 'word', text: word, key: word.toUpperCase() });
    else if (symbol === ';') {
      yield { tokens, conditional };
      tokens = [];
    } else if (symbol === '||' && dialect === 'mysql') {
      // The parser would take it for concatenation.
      tokens.push({ type: 'word', text: 'OR', key: 'OR' });
    } else if (symbol) {
      symbols[symbol] ??= { type: 'symbol', text: symbol, key: symbol };
      tokens.push(symbols[symbol]);
    } else if (quote) {
      const [token, end] = readQuoted(text, at, dialect);
      tokens.push(token);
      at = end;
    }
  }
  yield { tokens, conditional };
}

const plain = (text: string): string => text.replace(/['"`\\\p{Cc}]/gu, '?');

function renderToken({ type, text }: Token): string {
  if (type === 'string') return `'${plain(text.slice(0, 128))}'`;
  if (type === 'name' || (type === 'word' && !/^[a-z_]\w*$/i.test(text))) return `\`${plain(text)}\``;
  // A whole number may decide whether a condition picks rows. Of any other value it matters only that it is no column.
  if (type === 'value') return /^\d{1,18}$/.test(text) ? text : '7';
  return text;
}

/** Ordinary names in these engines, which the parser reserves because other engines or rare clauses do. */
const SOFT_KEYWORDS = wordSet(`
  ARRAY ASOF CLUSTER CONNECT DIRECTORY DISTRIBUTE EXCLUDE FORMAT LOCAL MEMBER MINUS OPEN OPERATOR OUTPUT PIVOT PREWHERE
  QUALIFY SAMPLE SETTINGS SIMILAR SORT START TOP UNPIVOT`);

/** The statement with no comment, and nothing between quotes that could end them. */
export function render(statement: readonly Token[], quoteSoftKeywords: boolean): string {
  const parts = statement.map((token, at) => {
    const before = statement[at - 1]?.key ?? '';
    const inDottedName = token.type === 'word' && (before === '.' || statement[at + 1]?.key === '.');
    const isName = inDottedName || (quoteSoftKeywords && SOFT_KEYWORDS.has(token.key));
    return renderToken(isName ? { ...token, type: 'name' } : token);
  });
  return respelt(parts.join(' '));
}
