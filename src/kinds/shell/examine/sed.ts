import { type Arg, HOLE, joined } from '../arg.js';
import { narrowed, requiredTexts } from '../search.js';
import type { Call } from '../types.js';

export function sed(call: Call): void {
  let { operands } = call;
  const inPlace = call.has('-i -I --in-place');
  // BSD's `-i` takes its suffix as a word of its own.
  if (inPlace && operands.length > 1 && /^(\.\w+)?$/.test(operands[0]?.text ?? '')) operands = operands.slice(1);
  const given = call.valuesOf('-e --expression');
  const inOperand = given.length === 0 && !call.has('-f --file');
  const script = joined(inOperand ? operands.slice(0, 1) : given, '\n');
  if (script.unknown === 'computed' || !scan(script, call)) call.raise('write');
  // One substitution in place changes only the files that it matches.
  const pattern =
    inPlace &&
    !call.has('-n --quiet --silent') &&
    /^s([/|#@,])((?:(?!\1)[^\\]|\\.){1,500})\1[^;\n]*$/.exec(script.text)?.[2];
  const containing = pattern ? requiredTexts([{ ...script, text: pattern }]) : undefined;
  const files = (inOperand ? operands.slice(1) : operands).map((file) => narrowed(file, containing));
  call.use(files, inPlace ? 'write' : 'read');
}

const GAP = /[\s;{}!,]*/y;
const LINE_ADDRESS = new RegExp(`[\\d$~+${HOLE}]+`, 'y');
const REST_OF_LINE = /[^\n]*/y;
const LABEL = /[^\n;}]*/y;
const FLAGS = new RegExp(`[gpiImMe\\d${HOLE}]*`, 'y');
const BRACKETS = /\[\^?\]?(?:\[:\w{1,8}:\]|[^\]\n]){0,200}\]/y;

/** Follows a script for the commands that reach files or run programs. False if it cannot be followed to its end. */
function scan({ text, unknown }: Arg, call: Call): boolean {
  let at = 0;
  const take = (pattern: RegExp): string => {
    pattern.lastIndex = at;
    const found = pattern.exec(text)?.[0] ?? '';
    at += found.length;
    return found;
  };
  const skipTo = (end: string | undefined, isPattern = false): boolean => {
    while (at < text.length && text[at] !== end) {
      if (!(isPattern && text[at] === '[' && take(BRACKETS))) at += text[at] === '\\' ? 2 : 1;
    }
    return at++ < text.length;
  };
  const restOfLine = (): Arg => {
    const rest = take(REST_OF_LINE).trim();
    return { text: rest, unknown: rest.includes(HOLE) ? unknown : undefined };
  };

  for (take(GAP); at < text.length; take(GAP)) {
    if (take(LINE_ADDRESS)) continue;
    const command = text[at++] ?? '';
    if (command === '/' || command === '\\') {
      if (!skipTo(command === '/' ? '/' : text[at++], true)) return false;
      take(/[IM]*/y);
    } else if (command === 's' || command === 'y') {
      const delimiter = text[at++];
      if (!skipTo(delimiter, command === 's') || !skipTo(delimiter)) return false;
      if (take(FLAGS).includes('e')) runsLines(call);
    } else if ('aic'.includes(command)) skipTo('\n');
    else if (command === '#') take(REST_OF_LINE);
    else if (':btT'.includes(command)) take(LABEL);
    else if ('rRwW'.includes(command)) call.use(restOfLine(), 'rR'.includes(command) ? 'read' : 'write');
    else if (command === 'e') {
      const line = restOfLine();
      if (line.text === '') runsLines(call);
      else call.use(line, 'script');
    } else if (!'=dDgGhHlnNpPqQxzF'.includes(command)) return false;
  }
  return true;
}

const runsLines = ({ shell }: Call): void =>
  shell.findings.unclear('shell_unknown_program', '`sed` is told to run its lines as commands. Write them out.');
