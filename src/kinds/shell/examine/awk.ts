import { type Arg, COMPUTED, joined, oneOf } from '../arg.js';
import { printsVariables } from '../secrets.js';
import type { Call } from '../types.js';

const TOKEN = /"(?:\\.|[^"\\\n]){0,2000}"|#[^\n]*|[\w.$]+|\|\||&&|\+\+|--|>[>=]|\\\n|[^ \t]/y;
const PATTERN = /\/(?:\\.|\[\^?\]?[^\]\n]{0,200}\]|[^/\\\n[]){0,1000}\//y;
/** After one of these a slash divides. Anywhere else it opens a pattern. */
const ENDS_VALUE = /^(?!(print|printf|return|case|else|do|in)$)([\w.$")\]]|\+\+|--|\/.)/;

export function awk(call: Call): void {
  const given = call.valuesOf('-e --source');
  const inOperand = given.length === 0 && !call.has('-f --file');
  const program = joined(inOperand ? call.operands.slice(0, 1) : given, '\n');
  if (program.unknown === 'computed') call.raise('write');
  scan(tokensOf(program.text, call), call);
  if (program.text.includes('ENVIRON')) printsVariables(call);
  const { rows } = call.input ?? {};
  const spelt = call.args.map(({ text }) => text.replaceAll(' ', '')).join('');
  if (rows && (rows.nameFirst ? /^-F:\{print\$1\}$/ : /^\{print\$(2|NF)\}$/).test(spelt)) call.print(oneOf(rows.files));
  const files = call.operands.slice(inOperand ? 1 : 0).filter(({ text }) => !/^\w+=/.test(text));
  call.use(files, call.valuesOf('-i --include').some(({ text }) => text.startsWith('inplace')) ? 'write' : 'read');
}

function tokensOf(text: string, { shell }: Call): string[] {
  const tokens: string[] = [];
  for (let at = 0; at < text.length; ) {
    const opensPattern = text[at] === '/' && !ENDS_VALUE.test(tokens.at(-1) ?? '');
    if (opensPattern || text[at] === '"') shell.budget.spend(1);
    PATTERN.lastIndex = TOKEN.lastIndex = at;
    const token = ((opensPattern && PATTERN.exec(text)) || TOKEN.exec(text))?.[0];
    at += token?.length ?? 1;
    if (token && token !== '\\\n' && !token.startsWith('#')) tokens.push(token);
  }
  return tokens;
}

/** The string at `at`, if it is the whole of an expression. */
function literalAt(tokens: readonly string[], at: number): Arg {
  const token = tokens[at] ?? '';
  return /^"[^\\]*"$/.test(token) && /^[);}\n>]?$/.test(tokens[at + 1] ?? '') ? { text: token.slice(1, -1) } : COMPUTED;
}

function scan(tokens: readonly string[], call: Call): void {
  let depth = 0;
  /** The depth of brackets at which the current `print` began. There, `>` redirects. */
  let printing: number | undefined;
  for (const [at, token] of tokens.entries()) {
    const before = tokens[at - 1] ?? '';
    if (token === '(') depth++;
    else if (token === ')') depth--;
    else if (token === 'print' || token === 'printf') printing = depth;
    else if (token === ';' || token === '}' || (token === '\n' && !/^(,|&&|\|\|)$/.test(before))) printing = undefined;
    else if ((token === '>' || token === '>>') && printing === depth) call.use(literalAt(tokens, at + 1), 'write');
    else if (token === 'system') call.use(literalAt(tokens, at + 2), 'script');
    else if (token === '|') {
      const feedsGetline = tokens[at + 1] === 'getline';
      call.use(feedsGetline ? literalAt([before], 0) : literalAt(tokens, at + 1), 'script');
    } else if (token === '<' && (before === 'getline' || tokens[at - 2] === 'getline')) {
      call.use(literalAt(tokens, at + 1), 'read');
    } else if (token === '@' || token === 'ARGV') call.raise('write');
  }
}
