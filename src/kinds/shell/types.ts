import type { ParsedScript } from 'unbash';
import type { ShellSettings } from '../../policy/schema/shell.js';
import type { PathKind } from '../path/index.js';
import type { Dialect, GatePaths } from '../types.js';
import type { UrlKind } from '../url/index.js';
import type { Arg } from './arg.js';
import type { Budget } from './budget.js';
import type { Findings, Level, Network } from './findings.js';
import type { Options } from './options.js';
import type { ShellScope } from './scope.js';

export type FileRole =
  /** Only its name, size or listing is shown. */
  | 'look'
  | 'read'
  /** Read, and shown as it is or not at all, so that the gate can redact what comes out. */
  | 'search'
  /** Read with everything below it, to be packed or sent. */
  | 'pack'
  | 'write'
  | 'append'
  /** A folder that is written into. What it already holds stays. */
  | 'into'
  /** A folder that is made, empty. */
  | 'make'
  | 'delete'
  /** Deleted with everything below it. */
  | 'purge'
  /** Taken from its place, but not lost. */
  | 'move'
  | 'run'
  /** Made available to the program, which need not show it: a key, a mount. */
  | 'load'
  /** Loaded into the program's environment, as with `--env-file`. */
  | 'env'
  /** Perhaps a file, perhaps not: checked only against the secret files and those of the gate. */
  | 'mention'
  /** As `mention`, for a program that nothing is known of. It may change the file, so a read-only one asks. */
  | 'handle';

/** What an argument is to its program. */
export type Role =
  | FileRole
  | Dialect
  | 'text'
  | 'url'
  /** `[user@]host[:path]` */
  | 'host'
  /** A URL, `host:path`, or else a name that is looked up elsewhere, as of a remote or a package. */
  | 'source'
  /** Shell text that it runs. */
  | 'script'
  /** A program in another language. */
  | 'code'
  /** The folder that it works in. */
  | 'folder';

/** What is known of a program or a subcommand. Each list of flags is one string, with spaces between them. */
export interface Program {
  /** Default: `write`. A subcommand has its own, and one that is not listed is a write. */
  readonly is?: Level;
  /** One role for all operands, or a role for each, of which the last repeats. Default: `read` for a read, else `mention`. */
  readonly operands?: Role | readonly Role[];
  /** The role of the last operand, if there are several. */
  readonly last?: Role;
  /** With no operand, it acts on the current folder. */
  readonly here?: boolean;
  /** Flags that take a value of no interest. */
  readonly valued?: string;
  /** Flags that take a value, by its role. */
  readonly values?: Readonly<Partial<Record<Role, string>>>;
  /** Short flags whose optional value can only be attached, as in `-i.bak`. */
  readonly attached?: string;
  /** Its flags are whole words after one dash. */
  readonly singleDash?: boolean;
  /** Flags that change what it is. Those under `read` list or do a dry run, and outweigh the rest. */
  readonly when?: Readonly<Partial<Record<Level, string>>>;
  /** Besides `--version`, flags that on their own only show something, such as its version. */
  readonly alone?: string;
  /** It is a read only if each flag is here or takes a value. */
  readonly only?: string;
  /** It is a read only with at most so many operands. */
  readonly maxOperands?: number;
  /** Subcommands inherit this, unless they say `none`. */
  readonly network?: Network | 'none';
  readonly commands?: Table;
  /** A subcommand or flag that is not listed is judged by its words. */
  readonly byVerb?: boolean;
  /** It runs the command that follows its flags and so many operands. */
  readonly wraps?: number;
  /** It works on the project in the current folder. Subcommands inherit this. */
  readonly project?: boolean;
  /** Flags end at the first operand: the rest belongs to a script. */
  readonly flagsFirst?: boolean;
  /**
   * Its output: `plain` words, some of the `lines` of its input, or the
   * `setup` of its own environment, for `eval`.
   */
  readonly prints?: 'plain' | 'lines' | 'setup';
  /** For what the fields above cannot say. It checks the operands, unless `operands` is set. */
  readonly examine?: (call: Call) => void;
}

/** Programs by name. A key holds several names with spaces between them. */
export type Table = Readonly<Record<string, Program>>;

/** What stays the same for every command of a gate. */
export interface Rules {
  readonly settings: ShellSettings;
  readonly path: PathKind;
  readonly url: UrlKind;
  readonly gatePaths: GatePaths;
}

/** The walk of one command. */
export interface Shell extends Rules {
  readonly redacted: boolean;
  /** Within `elsewhere`. */
  readonly remote: boolean;
  readonly findings: Findings;
  readonly scope: ShellScope;
  readonly budget: Budget;
  readonly gitAnswers: Map<string, boolean>;
  /** Walks shell text in the current scope, and gives its output. */
  script(source: Arg, input?: Arg): Arg;
  /** Walks a substitution, in a child process unless `shared`. */
  substitute(script: ParsedScript | undefined, input?: Arg, shared?: boolean): Arg;
  /** Walks a program with its arguments. */
  run(args: readonly Arg[], input?: Arg): Arg;
  /** Walks what runs on another host or in a container, where the files and addresses are not this machine's. */
  elsewhere(action: () => void): void;
  assign(name: string, values: readonly Arg[], exported?: boolean): void;
}

/** One run of a program, as its table entry sees it. */
export interface Call extends Options {
  /** The program and its subcommands. */
  readonly name: string;
  readonly args: readonly Arg[];
  readonly input: Arg | undefined;
  readonly shell: Shell;
  /** Does nothing in a dry run. */
  raise(level: Level): void;
  use(args: Arg | readonly Arg[] | undefined, role: Role): void;
  /** Says what it writes to its output. */
  print(output: Arg): void;
}
