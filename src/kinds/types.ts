import type { Effect, Objection } from '../base/types.js';

/** To add a kind, name it here. The compiler then asks for its traits in registry.ts and its reader in index.ts. */
export type ParsedKind = 'path' | 'url' | 'shell' | 'sql';
export type Kind = 'text' | ParsedKind;
export type Dialect = 'postgres' | 'sqlite' | 'mysql';

/** `run` is a script that a command names: it is read, and must not change between approval and execution. */
export type Access = 'read' | 'write' | 'delete' | 'run';

export interface PathUse {
  /** As the call spelt it. */
  readonly given: string;
  /** Absolute, with every link resolved. */
  readonly real: string;
  /** For a write to a link: the link itself, which a program such as `mv` replaces instead of writing through it. */
  readonly link?: string;
  readonly access: Access;
  /** Whether `real` lies in the workspace. */
  readonly inside: boolean;
}

/**
 * Something that a user can ask for in words: an action such as `open-pr`, perhaps with its object, as in `merge-pr 42`
 * and `delete docs/old`. decide/origin/requests.ts finds them in the user's words.
 */
export type Request = string;

/** Something in the workspace that a command destroys, and that a checkpoint can bring back. */
export interface Loss {
  /** Any one of these asks for it. */
  readonly requests: readonly Request[];
  /** For what git does not track: its name, and when the oldest thing in it was made. */
  readonly untracked?: { readonly name: string; readonly madeAt: number };
}

/** What one value of a `path`, `url`, `shell` or `sql` argument means. Plain data: the decision takes it as a fact. */
export interface Reading {
  /** What a command or statement does. Paths and URLs leave the effect to their tool. */
  readonly effect?: Effect;
  readonly objections: readonly Objection[];
  /** The value that the tool receives instead of the given one, so that what was checked is what runs. */
  readonly normalised?: string;
  readonly paths?: readonly PathUse[];
  /** The URLs and bare hosts that it names. */
  readonly addresses?: readonly string[];
  /** A command that reaches another machine. */
  readonly external?: boolean;
  /** For an external command: whether it only fetches (`curl URL`, `git fetch`), or may send or change something there. */
  readonly network?: 'fetch' | 'send';
  /** An external command whose destination or payload is computed as it runs, so that `addresses` is incomplete. */
  readonly opaqueAddress?: boolean;
  /** Each simple command that sends and names no address, such as `git push`, as its words joined by spaces. */
  readonly unaddressed?: readonly string[];
  /** For those of `unaddressed` whose action is known: the requests of which the user must have made one. */
  readonly actions?: Readonly<Record<string, readonly Request[]>>;
  /** A command that may go on writing after it returns. */
  readonly background?: true;
  /** A command that changes or deletes files of the workspace that are not in `paths`. */
  readonly unnamed?: 'write' | 'delete';
  /** The `.env` files that a command loads without showing them. */
  readonly loads?: readonly string[];
  /** Set if these are all that a command destroys. */
  readonly losses?: readonly Loss[];
  /** The string literals of an SQL write. */
  readonly literals?: readonly string[];
}

/** One reading, with the argument that it came from. */
export interface ArgumentReading extends Reading {
  /** The value's path in the arguments, such as `['paths', '0']`. */
  readonly at: readonly string[];
  readonly kind: ParsedKind;
}

/** A value that selects who or what a call acts on. `sends` marks an address that data may be sent to. */
export type KindTarget =
  | { readonly form: 'name'; readonly value: string }
  | { readonly form: 'address'; readonly value: string; readonly sends?: boolean }
  | { readonly form: 'path'; readonly value: string; readonly path: PathUse };

/** All that the rest of the gate knows about a kind. No member is optional, so a new kind must answer each. */
export interface KindTraits {
  /** What a value is called if it is code. Code does more than its targets show. */
  readonly code: 'command' | 'statement' | false;
  readonly actsOnFiles: boolean;
  /** Every value reaches an outside party. */
  readonly isExternal: boolean;
  /** The normalised value still depends on the working directory. */
  readonly dependsOnCwd: boolean;
  /** It is read last, once the other arguments have settled the call's effect. */
  readonly needsEffect: boolean;
  targets(value: string, reading: Reading, destructive: boolean): KindTarget[];
  /** Compiles a grant's patterns. Undefined where they match as a `trusted` list does. */
  readonly grantMatcher:
    | ((patterns: readonly string[], absolute: (pattern: string) => string) => (value: string) => boolean)
    | undefined;
}

/** The folders and files that a gate is configured with. */
export interface GatePaths {
  /** Absolute workspace roots; relative paths start from the first. With none, nothing is inside. */
  readonly workspace: readonly string[];
  /** The gate's own files and folders, absolute: its state folder, store and policy file. */
  readonly ownFiles: readonly string[];
  /** The user's home folder, for `~` and `$HOME`. */
  readonly userHome: string;
  /** Other tenants' folders. What lies in them and outside `workspace` is refused, whatever `paths` allows. */
  readonly otherTenants?: readonly string[];
  /** Whose rules for paths apply. Default: this process's. */
  readonly platform?: NodeJS.Platform;
}
