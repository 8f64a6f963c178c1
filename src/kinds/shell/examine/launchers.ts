import { type Arg, baseName, COMPUTED, greaterDoubt, HOLE, joined } from '../arg.js';
import { MAX_LIST_LENGTH } from '../budget.js';
import { findGateCommand, isGateScript, refuseGateCommand, useGate } from '../gate-command.js';
import { checkCodeForSecrets, printsVariables } from '../secrets.js';
import type { Call, Shell } from '../types.js';
import { judgeByWords } from '../unlisted.js';
import { isDestroyingScript, saysDestroy } from '../verbs.js';
import { checkCodeForWipes } from '../wipes.js';
import { assignLeading } from './builtins.js';

const STANDARD_INPUT = /^(-|\/dev\/stdin|\/dev\/fd\/0|\/proc\/self\/fd\/0)$/;

/** A shell, or `source`, that is given a file or its input. */
export function runScript(call: Call): void {
  const { shell, input } = call;
  const [script] = call.has('-s') ? [] : call.operands;
  if (script && !STANDARD_INPUT.test(script.text)) {
    if (script.text.startsWith('/dev/fd/')) shell.script(COMPUTED);
    else runFile(call);
  } else if (input?.contentOf) {
    call.raise('write');
    call.use(input.contentOf, 'run');
  } else if (input) {
    // Names that a search printed are not commands that anyone has seen.
    shell.script(input.unknown === 'plain' ? COMPUTED : input);
  } else call.raise('write');
}

/** `source .env` only sets variables. */
export function source(call: Call): void {
  const [file] = call.operands;
  if (file && !file.unknown && call.shell.path.isEnvFile(`/${baseName(file.text)}`)) call.use(file, 'env');
  else runScript(call);
}

export function runShell(call: Call): void {
  const { shell, input } = call;
  const operands = call.operands[0]?.text.startsWith('+') ? [COMPUTED] : call.operands;
  const [text, , ...args] = operands;
  if (call.surely('-n') && !call.has('-i')) call.use(call.has('-c') ? [] : text, 'read');
  else if (text && (call.has('-c') || operands !== call.operands)) {
    shell.scope.inSubshell(() => {
      shell.scope.set('0', operands.slice(1, 2));
      shell.scope.set('@', args);
      call.print(shell.script(text, input));
    });
  } else shell.scope.inSubshell(() => runScript(call));
}

function runFile(call: Call): void {
  const { shell, use, raise } = call;
  const [script, ...args] = call.operands;
  if (!script) return;
  raise('write');
  if (isGateScript(script, shell)) useGate(args, shell);
  else {
    use(script, 'run');
    const name = baseName(script.text);
    if (isDestroyingScript(name, args) || saysDestroy(name, args)) raise('destructive');
    judgeByWords(call, script.text, args);
    const code = shell.findings.written.get(name);
    if (code) {
      shell.budget.spend(1, code.length);
      checkCodeForWipes(code, shell);
    }
    if (/(^|\/)(manage\.py|artisan|console)$/.test(script.text)) shell.run([{ text: 'manage.py' }, ...args]);
    use(
      args.filter((arg, index) => !arg.text.startsWith('-') && args[index - 1]?.text !== '--env-file'),
      'handle',
    );
    findGateCommand(args, shell);
  }
}

/** An interpreter of another language. `inline` lists the flags that give it the program itself. */
export const interpreter =
  (inline: string) =>
  (call: Call): void => {
    const { input, operands } = call;
    const [script] = operands;
    const loaded = [...call.valuesOf('-r --require --import'), ...(input?.contentOf ? [input.contentOf] : [])];
    const readsProgram = !script || STANDARD_INPUT.test(script.text);
    if (loaded.some((file) => (readsProgram || file !== input?.contentOf) && isGateScript(file, call.shell)))
      refuseGateCommand(call.shell);
    if (call.valuesOf(inline).length > 0) {
      call.use(call.valuesOf(inline), 'code');
      for (const { text } of call.valuesOf('-p --print')) checkCodeForSecrets(text, call.shell, true);
      call.use(operands, call.has('-i') && /^(perl|ruby)/.test(call.name) ? 'write' : 'handle');
    } else if (!readsProgram) runFile(call);
    else if (input?.contentOf) call.use(input.contentOf, 'run');
    else if (input?.text === HOLE) {
      const message = 'An interpreter is given a program that is computed as it runs. Save it to a file first.';
      call.shell.findings.unclear('shell_unknown_program', message);
    } else call.use(input, 'code');
  };

export function python(call: Call): void {
  const [name] = call.valuesOf('-m');
  const words = name?.text === '' ? call.operands : [name ?? [], call.operands].flat();
  if (!name) interpreter('-c')(call);
  else call.shell.run(words, call.input);
  // A module is named as its file would be.
  if (name && words[0]?.text.includes('.')) judgeByWords(call, words[0].text.replaceAll('.', '/'), words.slice(1));
}

export function env(call: Call): void {
  const [split] = call.valuesOf('-S --split-string');
  const rest = assignLeading(call.operands[0]?.text === '-' ? call.operands.slice(1) : call.operands, call);
  if (!split && rest.length === 0) printsVariables(call);
  call.print(split ? call.shell.script(joined([split, ...rest])) : call.shell.run(rest, call.input));
}

export function sudo(call: Call): void {
  if (call.has('-e --edit')) call.use(call.operands, 'write');
  else if (call.operands.length === 0 && call.has('-s -i --shell --login')) runScript(call);
  else call.print(call.shell.run(assignLeading(call.operands, call), call.input));
}

/** `dotenv -- command` loads `.env` unless it is given another file. */
export function dotenv(call: Call): void {
  if (!call.has('-e -f')) call.shell.findings.hasLoadedSecrets = true;
  const [verb, ...rest] = call.operands;
  printsVariables(call, [...call.valuesOf('-p'), ...(verb?.text === 'get' ? rest : []), { text: '' }]);
  if (verb?.text === 'list') printsVariables(call);
  call.print(
    call.shell.run(
      verb?.text === 'run' ? rest.filter(({ text }, at) => at > 0 || text !== '--') : call.operands,
      call.input,
    ),
  );
}

/** The command may outlive the shell. */
export function detaches({ operands, shell, input, print }: Call): void {
  shell.findings.background = true;
  print(shell.run(operands, input));
}

export function su(call: Call): void {
  if (call.beforeDashes !== undefined) call.shell.run(call.operands.slice(call.beforeDashes), call.input);
  else if (!call.has('-c --command --session-command')) call.use(call.input, 'script');
}

export function flock({ operands: [, ...words], shell, input, use }: Call): void {
  if (/^(-c|--command)$/.test(words[0]?.text ?? '')) use(words.slice(1), 'script');
  else shell.run(words, input);
}

/** The words are joined and handed to a shell, as by `watch`. */
export function runJoined({ operands, shell, input }: Call): void {
  if (operands.length > 0) shell.script(joined(operands), input);
}

export function runJoinedElsewhere(call: Call): void {
  call.shell.elsewhere(() => runJoined(call));
}

/** Keys that are typed into another terminal. With Enter they may be a command for its shell. */
export function typeKeys(call: Call): void {
  const operands = call.operands.filter(({ text }) => !/^(Enter|C-m)$/.test(text));
  findGateCommand(operands, call.shell);
  if (operands.length < call.operands.length) call.use(joined(operands), 'script');
}

/** The command stands after a marker, as in `doppler run -- make`. */
export const runAfter =
  (marker: RegExp) =>
  ({ args, operands, shell, input, use }: Call): void => {
    const at = args.findIndex(({ text }) => marker.test(text));
    if (at >= 0) shell.scope.inSubshell(() => shell.run(args.slice(at + 1), input));
    else {
      use(operands, 'mention');
      findGateCommand(args, shell);
    }
  };

/** A package's program, as in `npx prettier@3 --write .`. */
export function runPackage({ operands: [name, ...args], shell, input, use }: Call): void {
  if (!name) return;
  if (name.text.includes('://')) use(name, 'source');
  if (/^\.{1,2}\/?$/.test(name.text) && isGateScript(name, shell)) useGate(args, shell);
  const program = { ...name, text: name.text.replace(/(?<=.)(@|==)[^/]{0,100}$/, '') };
  shell.run([program, ...(args[0]?.text === '--' ? args.slice(1) : args)], input);
}

/** Puts `item` wherever `marker` stands in the words of a command. */
export function filledIn(words: readonly Arg[], marker: string, item: Arg, { budget }: Shell): Arg[] {
  return words.map((word) => {
    if (word.text === marker) return item;
    if (marker === '' || !word.text.includes(marker)) return word;
    const pieces = word.text.split(marker);
    budget.spend(1, word.text.length + pieces.length * item.text.length);
    const text = pieces.join(item.text);
    return { ...item, text, unknown: greaterDoubt(word.unknown, item.unknown) };
  });
}

function itemsOf(input: Arg | undefined, separator: RegExp): Arg[] {
  if (input?.unknown === 'plain') return [{ ...input, text: HOLE, bulk: true }];
  const items =
    input && !input.unknown && !/["'\\]/.test(input.text) ? input.text.split(separator).filter(Boolean) : [];
  if (items.length === 0 || items.length > MAX_LIST_LENGTH) return [{ ...COMPUTED, bulk: true, holds: input?.holds }];
  return items.map((text) => ({ text, bulk: true }));
}

export function xargs(call: Call): void {
  const { shell, operands } = call;
  const input = call.has('-a --arg-file -d --delimiter') && !call.input?.among ? undefined : call.input;
  const [given] = call.valuesOf('-I -J -i --replace');
  const marker = given?.text || (call.has('-i --replace') ? '{}' : undefined);
  if (operands.length === 0) call.print(input ?? COMPUTED);
  else if (marker === undefined) call.print(shell.run([...operands, ...itemsOf(input, /\s+/)]));
  else for (const item of itemsOf(input, /\n/)) shell.run(filledIn(operands, marker, item, shell));
}

export function parallel({ operands, shell, input }: Call): void {
  const end = operands.findIndex(({ text }) => text.startsWith(':::'));
  const words = end < 0 ? operands : operands.slice(0, end);
  const items = end < 0 ? itemsOf(input, /\n/) : operands.slice(end).filter(({ text }) => !text.startsWith(':::'));
  const template = joined(words);
  const text = template.text.replace(/\{[\d./#]{0,4}\}/g, '{}');
  for (const item of items) {
    const line = { ...template, text: text.includes('{}') ? text : `${text} {}` };
    shell.script(joined(filledIn([line], '{}', { ...item, bulk: true }, shell)));
  }
}
