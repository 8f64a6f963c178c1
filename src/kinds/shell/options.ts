import { type Arg, withText } from './arg.js';

export interface Flag {
  readonly name: string;
  readonly value?: Arg;
}

/** A program's arguments, sorted into flags and operands. Each `list` is flags with spaces between them. */
export interface Options {
  readonly flags: readonly Flag[];
  readonly operands: readonly Arg[];
  /** How many operands stand before `--`, if there is one. */
  readonly beforeDashes: number | undefined;
  /** Whether one of the flags may be given. A long flag counts when abbreviated, as most programs allow. */
  has(list: string): boolean;
  /** Whether one of the flags is surely in force: spelt out, and not switched off again. */
  surely(list: string): boolean;
  valuesOf(list: string): Arg[];
}

export interface Grammar {
  readonly valued: ReadonlySet<string>;
  readonly attached: ReadonlySet<string>;
  readonly singleDash: boolean;
  /** Flags end after so many operands. */
  readonly flagsEndAfter: number;
}

const sets = new Map<string, ReadonlySet<string>>();

/** The words of a table's list. Lists are split on first use, so that loading the tables costs nothing. */
export function wordsOf(list = ''): ReadonlySet<string> {
  let words = sets.get(list);
  if (!words) {
    words = new Set(list.split(/\s+/).filter(Boolean));
    sets.set(list, words);
  }
  return words;
}

const isAmong = (name: string, flags: ReadonlySet<string>): boolean =>
  flags.has(name) || (name.length > 2 && name.startsWith('--') && [...flags].some((flag) => flag.startsWith(name)));

export function parseOptions(args: readonly Arg[], grammar: Grammar): Options {
  const flags: Flag[] = [];
  let operands: Arg[] = [];
  let beforeDashes: number | undefined;
  let next = 0;
  for (let arg = args[next++]; arg; arg = args[next++]) {
    const { text } = arg;
    if (text === '--') beforeDashes = operands.length;
    else if (text.length < 2 || !text.startsWith('-')) operands.push(arg);
    else if (grammar.singleDash || text.startsWith('--')) {
      const equals = text.indexOf('=');
      const spelt = equals < 0 ? text : text.slice(0, equals);
      const name = grammar.singleDash ? spelt.replace(/^--/, '-') : spelt;
      if (equals >= 0) flags.push({ name: spelledOut(name, grammar), value: withText(arg, text.slice(equals + 1)) });
      else flags.push({ name, value: grammar.valued.has(name) ? args[next++] : undefined });
    } else if (readCluster(arg, args[next], grammar, flags)) next++;

    if (text === '--' || operands.length > grammar.flagsEndAfter) {
      operands = operands.concat(args.slice(next));
      break;
    }
  }
  return {
    flags,
    operands,
    beforeDashes,
    has: (list) => flags.some(({ name }) => isAmong(name, wordsOf(list))),
    surely: (list) =>
      flags.some(({ name, value }) => wordsOf(list).has(name) && !/^(false|none|0)$/i.test(value?.text ?? '')) &&
      !flags.some(({ name }) => name.startsWith('--no-') && isAmong(`--${name.slice(5)}`, wordsOf(list))),
    valuesOf: (list) => flags.flatMap(({ name, value }) => (value && wordsOf(list).has(name) ? value : [])),
  };
}

function spelledOut(name: string, { valued, singleDash }: Grammar): string {
  if (singleDash || valued.has(name)) return name;
  return [...valued].find((flag) => flag.startsWith(name)) ?? name;
}

/** Reads short flags such as `-rn` or `-ofile`. Tells whether the last one took `following` as its value. */
function readCluster(arg: Arg, following: Arg | undefined, grammar: Grammar, flags: Flag[]): boolean {
  const seen = new Set<string>();
  for (let at = 1; at < arg.text.length; at++) {
    const name = `-${arg.text[at]}`;
    const takesValue = grammar.valued.has(name);
    if (takesValue || grammar.attached.has(name)) {
      const rest = arg.text.slice(at + 1);
      const detached = takesValue && rest === '';
      flags.push({ name, value: detached ? following : withText(arg, rest) });
      return detached;
    }
    if (!seen.has(name)) flags.push({ name });
    seen.add(name);
  }
  return false;
}
