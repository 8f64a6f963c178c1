import { visible } from '../../base/visible.js';

/** Stands in an argument's text for each part that is known only when the command runs. */
export const HOLE = '\uFFFC';

/**
 * Where an unknown part comes from, from most to least predictable: `plain` output (a number, a hash, a file's name) is
 * never an option, an `inherited` variable was set before the command, and `computed` text may be anything.
 */
export type UnknownOrigin = 'plain' | 'inherited' | 'computed';

/** The files below some folders that a search reads or lists. */
export interface FileSet {
  readonly roots: readonly Arg[];
  /** Patterns for a file's name. With any given, it must match one. */
  readonly include?: readonly string[];
  readonly exclude?: readonly string[];
  readonly excludeFolders?: readonly string[];
  readonly skipsHidden?: boolean;
  readonly followsLinks?: boolean;
  readonly maxDepth?: number;
  /** Nothing but its roots narrows it. */
  readonly whole?: boolean;
  /** Only empty files and folders. */
  readonly empty?: boolean;
  /** Git tracks them, so they are a project's shared files. */
  readonly tracked?: boolean;
  /** Only files that hold one of these texts, in lower case, are shown or changed. */
  readonly containing?: readonly string[];
}

/** One argument after expansion. What flows through a pipe is described in the same way. */
export interface Arg {
  readonly text: string;
  readonly unknown?: UnknownOrigin;
  /** It comes from a wildcard or a list, so the command acts on many things. */
  readonly bulk?: boolean;
  /** Each unknown part is a number or a time that the command cannot choose, such as `$$`. */
  readonly stamped?: boolean;
  /** The pattern that it was matched by. */
  readonly wildcard?: string;
  /** It names one of these files. */
  readonly among?: FileSet;
  /** Each of its lines has the name of one of these files, before a colon as `grep` prints it, or else at its end. */
  readonly rows?: { readonly files: FileSet; readonly nameFirst: boolean };
  /** What its unknown part is unless a variable was set earlier, as `dist` in `${OUT_DIR:-dist}`. */
  readonly fallback?: string;
  /** It is the content of this file. */
  readonly contentOf?: Arg;
  /** A secret's value, a secret file's path, or the ids of all the processes of a runtime. */
  readonly holds?: 'secret' | 'secret-file' | 'processes';
}

export const COMPUTED: Arg = { text: HOLE, unknown: 'computed' };
export const PLAIN: Arg = { text: HOLE, unknown: 'plain' };
export const STAMP: Arg = { ...PLAIN, stamped: true };
export const INHERITED: Arg = { text: HOLE, unknown: 'inherited' };
export const HERE: Arg = { text: '.' };

const DOUBT_ORDER = { plain: 1, inherited: 2, computed: 3 };

export const greaterDoubt = (a: UnknownOrigin | undefined, b: UnknownOrigin | undefined): UnknownOrigin | undefined =>
  !a || (b && DOUBT_ORDER[b] > DOUBT_ORDER[a]) ? b : a;

export const oneOf = (among: FileSet): Arg => ({ ...PLAIN, bulk: true, among });

/** A part of an argument, such as the value in `--out=FILE`. */
export const withText = (arg: Arg, text: string): Arg =>
  arg.unknown && !text.includes(HOLE) ? { text } : { ...arg, text };

export function joined(args: readonly Arg[], separator = ' '): Arg {
  if (args.length === 1 && args[0]) return args[0];
  let unknown: UnknownOrigin | undefined;
  for (const arg of args) unknown = greaterDoubt(unknown, arg.unknown);
  const holds = args.find((arg) => arg.holds)?.holds;
  const fallback = args.find((arg) => arg.fallback)?.fallback;
  return {
    text: args.map((arg) => arg.text).join(separator),
    unknown,
    bulk: args.some((arg) => arg.bulk),
    holds,
    fallback,
  };
}

/** Text that the command itself computes could be any flag. */
export const mayBeOption = (arg: Arg): boolean =>
  arg.unknown === 'computed' &&
  (arg.bulk === true || arg.text.startsWith(HOLE) || (arg.text.startsWith('-') && !/^--[\w-]+=/.test(arg.text)));

export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** Text from a command, short enough for a message. */
export const quoted = (text: string): string =>
  `\`${visible((text.length > 80 ? `${text.slice(0, 80)}…` : text).replaceAll(HOLE, '…'))}\``;
