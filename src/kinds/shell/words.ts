import { dirname } from 'node:path';
import { forEachChild, type ParameterExpansionPart, parse, type SyntaxNode, type Word, type WordPart } from 'unbash';
import { isLoopbackUrl } from './addresses.js';
import { type Arg, COMPUTED, HOLE, INHERITED, joined, oneOf, PLAIN, quoted, STAMP } from './arg.js';
import { braceChoices } from './braces.js';
import { Fields } from './fields.js';
import { inherited } from './secrets.js';
import type { Shell } from './types.js';

type Parts = Pick<Word, 'text' | 'value' | 'parts'>;

/** The arguments that a word becomes. Commands inside it are walked on the way. */
export function expandWord(word: Word, shell: Shell): Arg[] {
  shell.budget.spend(1, word.text.length);
  if (!word.parts && !word.text.startsWith('~')) return [literal(word.value, shell)];
  const choices = expandBraces(word, shell);
  if (choices) return choices;
  const fields = new Fields();
  addWord(word, fields, shell, false);
  const args = fields.matched(shell.scope, shell.budget);
  shell.budget.spend(args.length);
  return args;
}

/** A word where the shell neither splits nor matches files: an assignment's value, a here-document. */
export function expandText(word: Parts, shell: Shell): Arg {
  shell.budget.spend(1, word.text.length);
  const fields = new Fields();
  addWord(word, fields, shell, true);
  return joined(fields.unmatched());
}

/** Bash runs a command that stands in an array subscript, even in quoted text, once that text is used as a name. */
export function checkSubscript({ text }: Arg, shell: Shell): void {
  const subscript = text.search(/\w\[/);
  if (subscript < 0 || !/\$\(|`/.test(text.slice(subscript))) return;
  shell.findings.unclear('shell_unknown_program', `${quoted(text)} hides a command in a subscript. Write it out.`);
}

/** Walks arithmetic, a test or a parameter's operands, for the commands in them and the variables that they set. */
export function visitExpression(node: SyntaxNode, shell: Shell): void {
  shell.budget.nested(() => {
    if (node.type === 'Word') checkSubscript(expandText(node, shell), shell);
    else if (node.type === 'ArithmeticCommandExpansion') evaluate(shell.substitute(node.script), shell);
    else if (node.type === 'ArithmeticWord') evaluate(expandText(arithmeticOperand(node), shell), shell);
    else forEachChild(node, (child) => visitExpression(child, shell));

    if (node.type === 'TestBinary' && /^-(eq|ne|[lg][te])$/.test(node.operator)) {
      for (const side of [node.left, node.right]) evaluateNames(side.text, shell);
    }
    const changed =
      (node.type === 'ArithmeticBinary' && /^([^=!<>]?|<<|>>)=$/.test(node.operator) && node.left) ||
      (node.type === 'ArithmeticUnary' && /^(\+\+|--)$/.test(node.operator) && node.operand);
    if (changed && changed.type === 'ArithmeticWord') shell.assign(changed.value, [PLAIN]);
  });
}

const arithmeticOperand = ({ value, parts }: Pick<Word, 'value' | 'parts'>): Parts => ({ text: value, value, parts });

/** Arithmetic evaluates the value of each variable in it as arithmetic too. */
function evaluate(operand: Arg, shell: Shell): void {
  checkSubscript(operand, shell);
  if (operand.unknown === 'computed') shell.findings.raise('write', 'arithmetic on computed text');
  evaluateNames(operand.text, shell);
}

function evaluateNames(text: string, shell: Shell): void {
  for (const [name] of text.matchAll(/[A-Za-z_]\w*/g)) {
    for (const value of shell.scope.get(name) ?? []) {
      shell.budget.spend(1, value.text.length);
      checkSubscript(value, shell);
      const isNumber = value.unknown ? value.unknown !== 'computed' : /^[-\d\s]*$/.test(value.text);
      if (!isNumber) shell.findings.raise('write', 'arithmetic on computed text');
    }
  }
}

/** A nested script keeps the holes of the text that it was made from. */
const literal = (text: string, shell: Shell): Arg => {
  if (!text.includes(HOLE)) return { text };
  const [hole = COMPUTED] = shell.scope.get(HOLE) ?? [];
  return text === HOLE ? hole : { text, unknown: hole.unknown, bulk: hole.bulk, holds: hole.holds };
};

function expandBraces({ parts = [] }: Word, shell: Shell): Arg[] | undefined {
  for (const [index, part] of parts.entries()) {
    const choices = part.type === 'BraceExpansion' && braceChoices(part.text);
    if (!choices) continue;
    const source = (from: number, to?: number): string => parts.slice(from, to).reduce((all, p) => all + p.text, '');
    const [before, after] = [source(0, index), source(index + 1)];
    return shell.budget.nested(() => choices.flatMap((choice) => expandSource(before + choice + after, shell)));
  }
  return undefined;
}

function expandSource(source: string, shell: Shell): Arg[] {
  shell.budget.spend(2, source.length);
  if (source === '') return [];
  const script = parse(`: ${source.replace(/^#/, '\\#')}`);
  const command = script.commands.length === 1 ? script.commands[0]?.command : undefined;
  const word = command?.type === 'Command' && command.suffix.length === 1 ? command.suffix[0] : undefined;
  if (!script.errors?.length && word?.type === 'Word') return expandWord(word, shell);
  shell.findings.unclear('shell_unparsed', `The braces in ${quoted(source)} cannot be followed. Write the list out.`);
  return [COMPUTED];
}

function addWord(word: Parts, fields: Fields, shell: Shell, inQuotes: boolean): void {
  const parts = word.parts ?? [{ type: 'Literal', text: word.text, value: word.value, pos: 0, end: 0 }];
  const [first] = parts;
  const tilde = first?.type === 'Literal' && /^~[\w.+-]*(?=\/|$)/.exec(first.text)?.[0];
  if (tilde) {
    fields.add(homeOf(tilde.slice(1), shell));
    fields.add(literal(first.value.slice(tilde.length), shell));
  }
  for (const part of tilde ? parts.slice(1) : parts) addPart(part, fields, shell, inQuotes);
}

function homeOf(user: string, { scope, gatePaths }: Shell): Arg {
  const variable = { '': 'HOME', '+': 'PWD', '-': 'OLDPWD' }[user];
  if (typeof variable === 'string') return scope.get(variable)?.[0] ?? INHERITED;
  if (user === 'root') return { text: '/root' };
  return { text: `${gatePaths.userHome === '/root' ? '/home' : dirname(gatePaths.userHome)}/${user}` };
}

function addPart(part: WordPart, fields: Fields, shell: Shell, inQuotes: boolean): void {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
      fields.add(literal(part.value, shell));
      return;
    case 'AnsiCQuoted':
      fields.add(literal(part.value.split('\0', 1)[0] ?? '', shell));
      return;
    case 'DoubleQuoted':
    case 'LocaleString':
      if (part.parts.length === 0) fields.add({ text: '' });
      for (const child of part.parts) addPart(child, fields, shell, true);
      return;
    case 'Glob':
    case 'ExtendedGlob':
    case 'BraceExpansion': {
      const inner = part.parts?.some(({ type }) => type !== 'Literal' && type !== 'Glob');
      if (inner) shell.budget.nested(() => expandText({ text: '', value: '', parts: part.parts }, shell));
      if (part.type === 'BraceExpansion') fields.add(inner || /.\{/.test(part.text) ? COMPUTED : { text: part.text });
      else fields.addWildcard(part.text, part.type === 'Glob' && !inner ? part.text : '*');
      return;
    }
    case 'ProcessSubstitution':
      shell.substitute(part.script, part.operator === '>' ? COMPUTED : undefined);
      fields.add({ text: '/dev/fd/63' });
      return;
    case 'ArithmeticExpansion':
      if (part.expression) visitExpression(part.expression, shell);
      fields.add(PLAIN);
      return;
    case 'CommandExpansion': {
      const output = shell.substitute(part.script, undefined, /^\$\{/.test(part.text));
      let end = output.text.length;
      while (output.text[end - 1] === '\n') end--;
      addValues([{ ...output, text: output.text.slice(0, end) }], fields, shell, inQuotes);
      return;
    }
    case 'SimpleExpansion':
      addValues(variable(part.text.slice(1), shell), fields, shell, inQuotes);
      return;
    case 'ParameterExpansion':
      addValues(parameter(part, shell), fields, shell, inQuotes);
  }
}

function addValues(values: readonly Arg[], fields: Fields, shell: Shell, inQuotes: boolean): void {
  for (const [index, value] of values.entries()) {
    shell.budget.spend(1, value.text.length);
    if (index > 0) fields.end();
    if (inQuotes) fields.add(value);
    else fields.addUnquoted(shell.scope.get('IFS') ? COMPUTED : value);
  }
}

function variable(name: string, shell: Shell, whole = false): readonly Arg[] {
  const { scope } = shell;
  if (name === '$' || (name === 'RANDOM' && !scope.get(name))) return [STAMP];
  if (/^([?!#]|RANDOM|SECONDS|LINENO|E?UID|PPID|BASHPID|PIPESTATUS)$/.test(name)) return [PLAIN];
  // The shell fills these from earlier parts of the command.
  if (/^(_|BASH_REMATCH|BASH_COMMAND|BASH_EXECUTION_STRING|OPTARG)$/.test(name)) return [COMPUTED];
  if (name === '@' || name === '*') return scope.get('@') ?? [{ ...INHERITED, bulk: true }];
  if (/^[1-9]\d*$/.test(name)) {
    const given = scope.get('@');
    if (!given) return [INHERITED];
    return [
      given.slice(0, Number(name)).find((arg) => arg.unknown && arg.bulk) ?? given[Number(name) - 1] ?? { text: '' },
    ];
  }
  const values = scope.get(name) ?? [inherited(name, shell)];
  return whole ? values : values.slice(0, 1);
}

function parameter(part: ParameterExpansionPart, shell: Shell): readonly Arg[] {
  const { parameter: name, prefix, index, operation } = part;
  const whole = index?.text === '@' || index?.text === '*';
  const values = variable(name, shell, index !== undefined);
  if (!prefix && !operation && (whole || !index)) return values;
  if (operation?.type === 'Default' && !prefix && !index) {
    const value = joined(values);
    const operand = shell.budget.nested(() => expandText(operation.operand, shell));
    if (operation.operator.endsWith('=')) shell.assign(name, [COMPUTED]);
    if (operation.operator.endsWith('?')) return values;
    if (!value.unknown && value.text !== '') return operation.operator.endsWith('+') ? [operand] : values;
    // These defaults are what a command gets, unless the environment that it shares with the gate says otherwise.
    const isUnset = value.unknown === 'inherited' && !process.env[name] && operation.operator.endsWith('-');
    if (isUnset && (/^(TMPDIR|TE?MP)$/.test(name) || (isLoopbackUrl(operand) && !shell.findings.hasLoadedSecrets)))
      return [operand];
    const holds = operation.operator.endsWith('+') ? operand.holds : (value.holds ?? operand.holds);
    if (value.unknown !== 'inherited' || !/^(?!-)[\w./-]*$/.test(operand.text)) return [{ ...COMPUTED, holds }];
    const isUsed = isUnset && !shell.scope.get(name) && !shell.findings.hasLoadedSecrets;
    return [{ ...INHERITED, holds, fallback: isUsed ? operand.text : undefined }];
  }
  forEachChild(part, (child) => visitExpression(child, shell));
  if (index) evaluateNames(index.text, shell);
  if (operation?.type === 'Slice') evaluateNames(`${operation.offset.text} ${operation.length?.text ?? ''}`, shell);
  if (prefix === '!') for (const value of values) checkSubscript(value, shell);
  if (operation?.type === 'Unknown' || (operation?.type === 'Transform' && operation.operand.text === 'P')) {
    shell.findings.unclear('shell_unknown_program', `${quoted(part.text)} may run a command. Write the value out.`);
  }
  if (prefix === '#') return [PLAIN];
  // A listed file without its ending still lies in the same folder, under a name that is not known.
  const [{ among } = COMPUTED] = values;
  if (
    among &&
    !prefix &&
    operation?.type === 'Remove' &&
    /^%\.[\w.*]+$/.test(operation.operator.slice(-1) + operation.operand.text)
  )
    return [{ ...oneOf(among), text: HOLE + HOLE }];
  const untouched = !prefix && operation?.type !== 'Replace' && values.every((arg) => arg.unknown === 'inherited');
  return [
    { ...(untouched ? INHERITED : COMPUTED), bulk: whole || values.some((arg) => arg.bulk), holds: values[0]?.holds },
  ];
}
