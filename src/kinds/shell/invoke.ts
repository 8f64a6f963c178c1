import { type Arg, baseName, COMPUTED, HOLE, quoted } from './arg.js';
import { apply } from './call.js';
import { useFile } from './files.js';
import { findGateCommand, isGateName, isGateScript, useGate } from './gate-command.js';
import { builtIn, declared } from './lookup.js';
import type { Program, Shell } from './types.js';
import { isDestroyingProgram, isDestroyingScript, saysPublish } from './verbs.js';

const SYSTEM_PROGRAM = /^\/(usr\/(local\/)?|opt\/homebrew\/)?s?bin\/[^/]+$/;

/** Flags whose value is the same thing to nearly every program that has them. */
const UNKNOWN: Program = {
  valued: '--exclude --ignore --ignore-pattern --message --title --body',
  values: { env: '--env-file --dotenv' },
  operands: 'handle',
  byVerb: true,
};

/** Walks one program with its arguments, and gives its output. */
export function invoke(words: readonly Arg[], input: Arg | undefined, shell: Shell): Arg {
  const [first, ...args] = words;
  if (!first) return COMPUTED;
  const name = baseName(first.text);
  if (name.includes(HOLE)) {
    const message = `The program ${quoted(first.text)} is known only as the command runs. Name it.`;
    shell.findings.unclear('shell_unknown_program', message);
    // These arguments could approve a call, whatever the program is called.
    findGateCommand(/^(approve|reject)$/.test(args[0]?.text ?? '') ? [{ text: 'gatelatch' }, ...args] : args, shell);
    return COMPUTED;
  }
  const isScript = name !== first.text && !SYSTEM_PROGRAM.test(first.text);
  if (isScript ? isGateScript(first, shell) : isGateName(name)) {
    if (isScript) shell.findings.raise('write', name);
    useGate(args, shell);
    return COMPUTED;
  }
  if (isScript) useFile(first, 'run', shell);

  const own = declared(isScript ? first.text : name, args, shell.settings);
  if (own?.isForbidden) {
    const message = `The policy refuses ${quoted(own.name)} (\`shell.programs\`).`;
    shell.findings.object({ risk: 'critical', code: 'shell_forbidden', message });
  }
  if (own) return apply(own.program, { name: own.name, args: args.slice(own.words - 1), input, shell });
  // A file that merely bears a known name may do anything, the known thing included.
  const exact = builtIn(name);
  if (isScript || !exact) shell.findings.raise('write', name);
  const program = exact ?? builtIn(plainName(name)) ?? UNKNOWN;
  if (program === UNKNOWN && (isScript ? isDestroyingScript : isDestroyingProgram)(name, args))
    shell.findings.raise('destructive', name);
  if (program === UNKNOWN && !isScript && saysPublish(args)) shell.findings.reach('send');
  const run = (): Arg => apply(program, { name, path: isScript ? first.text : undefined, args, input, shell });
  return isScript ? shell.scope.inSubshell(run) : run();
}

/** `python3.12`, `mkfs.ext4`, `git.exe`, and `RM` on a disk that ignores case. */
const plainName = (name: string): string =>
  name
    .slice(0, 100)
    .trim()
    .toLowerCase()
    .replace(/\.exe$|(?<=^(mkfs|newfs))[._].*|(?<=[a-z+]{2})-?[\d.]+$/, '');
