import { changes, isFileRole } from './access.js';
import { type Arg, COMPUTED, HERE, HOLE, mayBeOption, PLAIN, quoted } from './arg.js';
import type { Level, Network } from './findings.js';
import { findGateCommand } from './gate-command.js';
import { entryOf } from './lookup.js';
import { type Grammar, type Options, parseOptions, wordsOf } from './options.js';
import { useAs } from './roles.js';
import { showsSecret } from './secrets.js';
import type { Call, Program, Role } from './types.js';
import { judgeByWords } from './unlisted.js';
import { saysDestroy } from './verbs.js';

interface Run extends Pick<Call, 'name' | 'args' | 'input' | 'shell'> {
  /** A script's path, as the command gave it. */
  readonly path?: string;
  /** What a subcommand inherits. */
  readonly network?: Network | 'none';
  readonly project?: boolean;
}

const RAISING: readonly Level[] = ['write', 'destructive', 'critical'];
/** A format that could make plain output hold a flag or a command. */
const SHAPES_OUTPUT = /[;&|$`<>\n\\]|%[nt]|(^\+|^-\w|[\s=])-/;

const grammarOf = (program: Program): Grammar => ({
  valued: wordsOf([program.valued, ...Object.values(program.values ?? {})].join(' ')),
  attached: wordsOf(program.attached),
  singleDash: program.singleDash === true,
  flagsEndAfter: program.wraps ?? (program.commands || program.flagsFirst ? 0 : Infinity),
});

/** Checks a run of a program against its table entry, and gives its output. */
export function apply(program: Program, run: Run): Arg {
  const { args, shell } = run;
  const [sole] = args.length === 1 ? args : [];
  if (sole && (/^--(help|version)$/.test(sole.text) || wordsOf(program.alone).has(sole.text))) return COMPUTED;
  const options = parseOptions(args, grammarOf(program));
  const act = (): Arg => {
    useFlags(program, options, run);
    const inherited = { ...run, network: program.network ?? run.network, project: program.project ?? run.project };
    return descend(program, options, inherited) ?? perform(program, options, inherited);
  };
  // A program that moves to another folder or sets variables does so for itself alone.
  return program.values?.folder || program.wraps !== undefined ? shell.scope.inSubshell(act) : act();
}

function useFlags(program: Program, options: Options, { name, args, shell }: Run): void {
  const { values = {}, only, when } = program;
  const { valued } = grammarOf(program);
  let mayWrite = only !== undefined || when?.write !== undefined || when?.destructive !== undefined;
  for (const role in values) {
    const list = values[role as Role] ?? '';
    for (const value of options.valuesOf(list)) useAs(value, role as Role, shell);
    if (role !== 'write' && role !== 'into' && role !== 'script' && role !== 'run') continue;
    mayWrite = true;
    // An abbreviated flag has no value here, but it does what the whole one does.
    const isAbbreviated = options.has(list) && options.valuesOf(list).length === 0;
    if (isAbbreviated || (role === 'run' && options.has(list))) shell.findings.raise('write', name);
  }
  const isListed = (flag: string): boolean => wordsOf(only).has(flag) || valued.has(flag) || /^-\d$/.test(flag);
  const unlisted = only !== undefined && !options.flags.every((flag) => isListed(flag.name));
  const own = program.wraps === undefined && !program.commands ? args : [];
  const dashes = own.findIndex(({ text }) => text === '--');
  const hidden = mayWrite && own.some((arg, at) => (dashes < 0 || at < dashes) && mayBeOption(arg));
  if (unlisted || hidden) shell.findings.raise('write', name);
  if (!mayWrite || program.is !== 'read' || own.length === 0) return;
  // A variable from before the command could hold such a flag as well. That leaves a read, which asks.
  for (const arg of options.operands)
    if (arg.unknown === 'inherited' && arg.text[0] === HOLE) useAs(arg, 'look', shell);
}

/** Hands the run to its subcommand, if it has a known one. */
function descend(program: Program, options: Options, run: Run): Arg | undefined {
  const [first, second] = options.operands;
  if (!program.commands || !first) return undefined;
  const { shell } = run;
  if (first.unknown) {
    const message = `What ${quoted(run.name)} is to do is known only as the command runs. Write it out.`;
    shell.findings.unclear('shell_unknown_program', message);
  }
  let skipped = 0;
  let entry = entryOf(program.commands, first.text);
  // The first operand may be the value of a flag that the table lacks, or a toolchain such as `+nightly`.
  if (!entry && second && (options.flags.some(({ value }) => !value) || first.text.startsWith('+'))) {
    skipped = 1;
    entry = entryOf(program.commands, second.text);
  }
  if (!entry || skipped) shell.findings.raise('write', run.name);
  if (!entry) return undefined;
  raiseByFlags(program, options, (level) => shell.findings.raise(level, quoted(run.name)));
  if (program.examine) program.examine(callOf({ ...options, operands: [] }, run, false));
  const name = `${run.name} ${options.operands[skipped]?.text}`;
  return apply(entry, { ...run, name, args: options.operands.slice(skipped + 1) });
}

function raiseByFlags({ when }: Program, options: Options, raise: (level: Level) => void): void {
  for (const level of RAISING) if (when?.[level] && options.has(when[level])) raise(level);
}

function callOf(options: Options, { name, args, input, shell }: Run, isDryRun: boolean): Call & { output?: Arg } {
  const call: Call & { output?: Arg } = {
    ...options,
    name,
    args,
    input,
    shell,
    raise(level) {
      if (!isDryRun && level !== 'read') shell.findings.raise(level, quoted(name));
    },
    use(given, role) {
      const actual = isDryRun && isFileRole(role) && changes(role) ? 'look' : role;
      for (const arg of [given ?? []].flat()) useAs(arg, actual, shell);
    },
    print(output) {
      call.output = output;
    },
  };
  return call;
}

function perform(program: Program, options: Options, run: Run): Arg {
  const { shell, input, network } = run;
  const { operands } = options;
  const isDryRun = program.when?.read !== undefined && options.surely(program.when.read);
  const call = callOf(options, run, isDryRun);
  call.raise(program.is ?? 'write');
  raiseByFlags(program, options, call.raise);
  if (program.byVerb && saysDestroy(run.name, run.args)) call.raise('destructive');
  if (program.byVerb && !run.args.some(({ text }) => text === '--' && program.examine))
    judgeByWords(call, run.path ?? run.name.replaceAll(' ', ':'));
  if (operands.length > (program.maxOperands ?? Infinity)) call.raise('write');
  if (network && network !== 'none') shell.findings.reach(isDryRun ? 'fetch' : network);
  const isFilter =
    program.is === 'read' && program.wraps === undefined && program.prints !== 'plain' && run.name !== 'read';
  if (isFilter && input?.holds === 'secret') showsSecret(run.name, shell);
  if (run.project) call.use(HERE, 'look');

  program.examine?.(call);
  if (program.wraps !== undefined) {
    call.use(operands.slice(0, program.wraps), typeof program.operands === 'string' ? program.operands : 'text');
    return program.examine ? (call.output ?? COMPUTED) : shell.run(operands.slice(program.wraps), input);
  }
  if (program.operands || !program.examine) useOperands(program, call);
  return call.output ?? outputOf(program, call);
}

function useOperands(program: Program, call: Call): void {
  const { operands } = call;
  const roles = program.operands ?? (program.is === 'read' && !program.commands ? 'read' : 'mention');
  if (roles === 'mention' || roles === 'handle') {
    const { valued } = grammarOf(program);
    const loose = call.flags.flatMap(({ name, value }) => (value && !valued.has(name) ? value : []));
    call.use(loose, roles);
    // What a program does with such words is not known, so it may run them.
    if (program.is !== 'read') findGateCommand([...loose, ...operands], call.shell);
  }
  const given = operands.length === 0 && program.here ? [HERE] : operands;
  for (const [index, operand] of given.entries()) {
    const role = typeof roles === 'string' ? roles : (roles[Math.min(index, roles.length - 1)] ?? 'mention');
    call.use(operand, program.last && index > 0 && index === given.length - 1 ? program.last : role);
  }
}

function outputOf({ prints }: Program, { operands, input, args }: Call): Arg {
  if (prints === 'setup') return args.every(({ text }) => /^[\w.-]*$/.test(text)) ? { text: ':' } : COMPUTED;
  if (prints === 'lines' && operands.length === 0 && input?.unknown === 'plain') return input;
  return prints === 'plain' && !args.some((arg) => arg.unknown === 'computed' || SHAPES_OUTPUT.test(arg.text))
    ? PLAIN
    : COMPUTED;
}
