// `cmd /c` and `pwsh -c`. Each statement is rewritten as the Bash command that does the same, and judged as that.
import { type Arg, HOLE, joined } from '../arg.js';
import type { Call } from '../types.js';
import { runScript } from './launchers.js';

const TOKEN = /"[^"]*"|'[^']*'|>>?|[;&|\n{}()]+|[^\s;&|{}()>"']+/g;
const SEPARATOR = /^[;&|\n{}()]+$/;
const HOME = /^(~|\$home|\$env:(userprofile|home)|%(userprofile|home)%)(?=\/|$)/i;
const TEMPORARY = /^(\$env:te?mp|%te?mp%)(?=\/)/i;
const APP_DATA = /^(?:\$env:|%)(local)?appdata%?/i;
const SWITCH = /^(-|\/\/?[a-z?]{1,3}(:.*)?$)/i;
/** Parameters whose value is no file. */
const VALUED = /^-(value|encoding|erroraction|ea|itemtype|type|filter|include|exclude|totalcount|tail|pattern)$/i;
/** These stand before the command that they run. */
const LEADING =
  /^(\$\w+|=|@?call|start|\/(b|wait|min)|do|then|else|try|%|foreach(-object)?|start-process|-filepath|-argumentlist)$/i;

const EQUIVALENTS: readonly (readonly [RegExp, string])[] = [
  [/^(remove-item|ri|rm|rmdir|rd|del|erase)$/, 'rm'],
  [/^(get-content|gc|type|cat)$/, 'cat'],
  [/^(set-content|add-content|out-file|clear-content|new-item|sc|ac|ni|clc)$/, 'touch'],
  [/^(copy-item|copy|cpi|cp|xcopy)$/, 'cp -r'],
  [/^(move-item|rename-item|move|mi|mv|ren|rni)$/, 'mv'],
  [/^(set-location|sl|cd|chdir|pushd)$/, 'cd'],
  [/^(get-childitem|gci|dir|ls)$/, 'ls'],
  [/^(write-output|write-host|echo)$/, 'echo'],
  [/^(stop-process|spps|taskkill|kill)$/, 'pkill'],
  [/^(get-process|gps)$/, 'pgrep'],
  [/^(format|format-volume|clear-disk|remove-partition|diskpart)$/, 'mkfs /dev/disk'],
  [/^(stop-computer|restart-computer)$/, 'shutdown'],
  [/^(invoke-expression|iex)$/, 'eval "$(input)"'],
];

/** One word as Bash would write it. Wildcards stay, and a drive is spelt as Git Bash does. */
function asBash(token: string): string {
  if (token.startsWith('>')) return token;
  const path = token
    .replace(/^["']|["']$/g, '')
    .replaceAll('\\', '/')
    .replace(/^([a-z]):(\/|$)/i, (_, drive: string) => `/${drive.toLowerCase()}/`)
    .replace(APP_DATA, (_, local) => `~/AppData/${local ? 'Local' : 'Roaming'}`)
    .replace(TEMPORARY, '/tmp')
    .replace(/^(\$null|nul)$/i, '/dev/null');
  const rest = path.replace(HOME, '').replace(/%\w+%|\$(env:)?\w+|[^\w*?/.-]/gu, (found) => {
    if (found.length > 2 || /^\$\w/.test(found)) return `"\${${found.replace(/^\$env:|\W/g, '')}_}"`;
    return found === '\n' ? `'\n'` : `\\${found}`;
  });
  return (HOME.test(path) ? `~${rest}` : rest) || "''";
}

function webRequest(args: readonly string[]): string[] {
  const FLAGS: Record<string, string> = {
    '-method': '-X',
    '-body': '-d',
    '-outfile': '-o',
    '-infile': '-T',
    '-uri': '--url',
  };
  return args.flatMap((arg, at) => {
    const before = args[at - 1]?.toLowerCase() ?? '';
    if (arg.startsWith('-')) return [];
    return before.startsWith('-') && !arg.includes('://') && !FLAGS[before]
      ? []
      : [FLAGS[before] ?? '--url', asBash(arg)];
  });
}

function statementAsBash(tokens: readonly string[], isPiped: boolean): string {
  const guard = /^if$/i.test(tokens[0] ?? '') ? tokens.findIndex((token) => /^exist$/i.test(token)) + 2 : 0;
  const start = tokens.findIndex((token, at) => at >= guard && !LEADING.test(token));
  const [first, ...args] = start < 0 ? [] : tokens.slice(start);
  if (!first) return ':';
  const name = first.toLowerCase().replace(/\.exe$/, '');
  if (/^(invoke-(webrequest|restmethod)|iwr|irm)$/.test(name)) return ['curl', ...webRequest(args)].join(' ');
  const program = EQUIVALENTS.find(([names]) => names.test(name))?.[1];
  // PowerShell's own cmdlets say in their verb that they remove something.
  if (!program && /^(remove|clear|reset|uninstall)-(?!host|variable|module)|::delete$/.test(name))
    return 'unlisted delete';
  if (!program)
    return /^(if|for|while|in|set|\d+|[$[.-].*[^\\/]*)$/.test(name) && !/[\\/]/.test(name)
      ? ':'
      : [first, ...args].map(asBash).join(' ').replace(/^/, 'command ');
  const operands = args
    .filter((arg, at) => !SWITCH.test(arg) && !VALUED.test(args[at - 1] ?? ''))
    .flatMap((arg) => (/^["']/.test(arg) ? arg : arg.split(',').filter(Boolean)))
    .map(asBash);
  if (program === 'pkill' && operands.length === 0) return 'xargs kill';
  if (program !== 'rm') return [program, ...(program.includes('$') ? [] : operands)].join(' ');
  if (args.some((arg) => /^-whatif$/i.test(arg))) return ':';
  const recurses = args.some((arg) => /^(-r|(\/+\w)*\/+s\b)/i.test(arg));
  return [
    'rm',
    ...(recurses ? ['-r'] : []),
    ...(isPiped || operands.length === 0 ? ['-r', '"$(input)"'] : operands),
  ].join(' ');
}

function runStatements(source: Arg, { shell }: Call): void {
  let script = '';
  let tokens: string[] = [];
  // `rd/s/q` needs no spaces, and `^` and a backtick only escape the next character.
  const text = source.text.replace(/[\^`]/g, '').replace(/(?<=\b(?:rd|rmdir|del)|\s\/[a-z])(?=\/[a-z]\b)/gi, ' ');
  for (const token of [...(text.match(TOKEN) ?? []), ';']) {
    if (!SEPARATOR.test(token)) tokens.push(token);
    else {
      script += statementAsBash(tokens, script.endsWith('| ')) + (token === '|' ? ' | ' : '\n');
      tokens = [];
    }
  }
  shell.scope.inSubshell(() => shell.script({ ...source, text: script.replaceAll(`\\${HOLE}`, HOLE) }));
}

const rejoined = (args: readonly Arg[]): Arg =>
  joined(args.length === 1 ? args : args.map((arg) => (/\s/.test(arg.text) ? { ...arg, text: `"${arg.text}"` } : arg)));

export function cmd(call: Call): void {
  const at = call.args.findIndex(({ text }) => /^\/\/?[ck]$/i.test(text));
  const source = at < 0 ? call.input : rejoined(call.args.slice(at + 1));
  if (source) runStatements(source, call);
}

export function powershell(call: Call): void {
  const { args } = call;
  const isValue = (at: number): boolean => /^-(ex|ep|w|in|o|v|conf)/i.test(args[at - 1]?.text ?? '');
  const at = args.findIndex(({ text }, index) => !text.startsWith('-') && !isValue(index));
  const [first] = at < 0 ? [] : args.slice(at);
  const flag = args[at - 1]?.text ?? '';
  if (!first) {
    if (call.input) runStatements(call.input, call);
  } else if (/^-e(c|n\w*)?$/i.test(flag)) {
    runStatements(first.unknown ? first : { text: Buffer.from(first.text, 'base64').toString('utf16le') }, call);
  } else if (/^-f/i.test(flag) || /^\S+\.ps1$/i.test(first.text))
    runScript({ ...call, operands: args.slice(at), has: () => false });
  else runStatements(rejoined(args.slice(at)), call);
}
