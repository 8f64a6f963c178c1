import { type Arg, COMPUTED, type FileSet, HERE, HOLE, mayBeOption, oneOf } from '../arg.js';
import { wordsOf } from '../options.js';
import { isSystemRoot } from '../paths.js';
import type { Call } from '../types.js';
import { filledIn } from './launchers.js';

const TESTS_WITH_VALUE = `-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -type -xtype -size
  -perm -user -group -uid -gid -mtime -atime -ctime -mmin -amin -cmin -Btime -Bmin -newer -anewer -cnewer -used -links
  -inum -samefile -fstype -context -regextype -maxdepth -mindepth -printf`;
/** These leave the choice of files as wide as it was. */
const NOT_NARROWING = '-type -mindepth -maxdepth -depth -xdev -mount -print -print0 -delete -exec -execdir';

/** What the tests so far say of the files that reach an action. */
class Choice {
  readonly #names: string[] = [];
  #branchNames: string[] = [];
  #anyName = false;
  whole = true;
  empty = false;
  maxDepth: number | undefined;

  name(pattern: Arg): void {
    if (!pattern.unknown && this.#branchNames.length === 0) this.#branchNames.push(pattern.text);
  }

  /** An `-o`. A branch that ends in `-prune` hands nothing on. */
  branch(pruned: boolean): void {
    if (!pruned && this.#branchNames.length === 0) this.#anyName = true;
    if (!pruned) this.#names.push(...this.#branchNames);
    this.#branchNames = [];
    this.empty = false;
  }

  forgetNames(): void {
    this.#anyName = true;
  }

  among(roots: readonly Arg[]): FileSet {
    const named = !this.#anyName && this.#branchNames.length > 0 && this.#names.length < 100;
    const include = named ? [...this.#names, ...this.#branchNames] : undefined;
    return {
      roots,
      include,
      maxDepth: this.maxDepth,
      whole: this.whole,
      empty: this.empty && !this.#anyName && this.#names.length === 0,
      followsLinks: true,
    };
  }
}

export function find(call: Call): void {
  const { args, shell } = call;
  let at = 0;
  while (/^-([HLPEXsdx]|O\d|-)$/.test(args[at]?.text ?? '')) at++;
  const start = at;
  while (at < args.length && !/^(-.|[(!]$)/.test(args[at]?.text ?? '')) at++;
  const roots = at > start ? args.slice(start, at) : [HERE];
  call.use(roots, 'look');
  if (roots.some(mayBeOption)) call.raise('write');

  const choice = new Choice();
  const outputs: Arg[] = [];
  const found = (): Arg => oneOf(choice.among(roots));
  for (let arg = args[at++]; arg; arg = args[at++]) {
    const { text } = arg;
    const before = args[at - 2]?.text ?? '';
    const negated = before === '!' || before === '-not';
    if (!wordsOf(NOT_NARROWING).has(text)) choice.whole = false;
    if (wordsOf(TESTS_WITH_VALUE).has(text) || /^-newer\w\w$/.test(text)) {
      const value = args[at++] ?? COMPUTED;
      if (/^-i?name$/.test(text) && !negated) choice.name(value.wildcard ? { text: value.wildcard } : value);
      else if (text === '-maxdepth') choice.maxDepth = Number(value.text) || undefined;
      else if (text === '-printf') outputs.push(/^%p\\[n0]$/.test(value.text) ? found() : COMPUTED);
    } else if (text === '-o' || text === '-or' || text === ',') choice.branch(before === '-prune' && text !== ',');
    else if (text === '(' && negated) choice.forgetNames();
    else if (text === '-print' || text === '-print0') outputs.push(found());
    else if (text === '-empty') choice.empty = !negated;
    else if (text === '-ls') outputs.push(COMPUTED);
    else if (/^-f(print0?|printf|ls)$/.test(text)) call.use(args[at++], 'write');
    else if (text === '-files0-from') call.use([args[at++] ?? COMPUTED, COMPUTED], 'read');
    else if (text === '-delete') {
      if (isSystemRoot(found(), shell)) call.raise('critical');
      call.use(found(), 'delete');
    } else if (/^-(exec|ok)(dir)?$/.test(text)) {
      const from = at;
      while (at < args.length && args[at]?.text !== ';' && !(args[at]?.text === '+' && args[at - 1]?.text === '{}'))
        at++;
      const words = filledIn(args.slice(from, at++), '{}', found(), shell);
      outputs.push(shell.scope.inSubshell(() => shell.run(words)));
    } else if (mayBeOption(arg)) call.raise('write');
  }
  call.print(outputs.length > 1 ? COMPUTED : (outputs[0] ?? found()));
}

/** `fd [pattern] [folder…] [-x command…]` */
export function fd(call: Call): void {
  const { args, shell } = call;
  const action = args.findIndex(({ text }) => /^(-[a-zA-Z]*[xX]|--exec|--exec-batch)$/.test(text));
  const command = action < 0 ? [] : args.slice(action + 1).filter(({ text }) => text !== ';');
  const inCommand = new Set(command);
  const folders = call.operands.filter((operand) => !inCommand.has(operand)).slice(1);
  const roots = folders.length > 0 ? folders : [HERE];
  const extensions = call.valuesOf('-e --extension').map(({ text }) => `*.${text.replaceAll(HOLE, '*')}`);
  const skipsHidden = !call.has('-H --hidden -u --unrestricted');
  const found = oneOf({ roots, skipsHidden, include: extensions.length > 0 ? extensions : undefined });
  call.use(roots, 'look');
  if (action < 0) {
    if (call.has('-x -X --exec --exec-batch')) call.use(COMPUTED, 'script');
    call.print(found);
    return;
  }
  const words = command.map((word) => ({ ...word, text: word.text.replace(/\{[./]{1,2}\}/g, '{}') }));
  const marked = words.some(({ text }) => text.includes('{}'));
  shell.scope.inSubshell(() => shell.run(marked ? filledIn(words, '{}', found, shell) : [...words, found]));
}
