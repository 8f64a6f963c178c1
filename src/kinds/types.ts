import type { Effect, Objection } from '../base/types.js';

export type Kind = 'text' | 'path' | 'url' | 'shell' | 'sql';
export type Dialect = 'postgres' | 'sqlite' | 'mysql';

/** `run` is a script that a command names: it is read, and must not change between approval and execution. */
export type Access = 'read' | 'write' | 'delete' | 'run';

export interface PathUse {
  /** As the call spelt it. */
  readonly given: string;
  /** Absolute, with every link resolved. */
  readonly real: string;
  readonly access: Access;
  /** Whether `real` lies in the workspace. */
  readonly inside: boolean;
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
  /** A command that reaches the network. */
  readonly external?: boolean;
  /** For an external command: whether it only fetches (`curl URL`, `git fetch`), or may send or change something there. */
  readonly network?: 'fetch' | 'send';
  /** An external command whose destination or payload is computed as it runs, so that `addresses` is incomplete. */
  readonly opaqueAddress?: boolean;
  /** Each simple command that sends and names no address, such as `git push`, as its words joined by spaces. */
  readonly unaddressed?: readonly string[];
  /** The string literals of an SQL write. */
  readonly literals?: readonly string[];
}

/** One reading, with the argument that it came from. */
export interface ArgumentReading extends Reading {
  /** The value's place in the arguments, such as `['paths', '0']`. */
  readonly at: readonly string[];
  readonly kind: Exclude<Kind, 'text'>;
}

/** Where a gate stands. The rules of each kind are compiled from this and their part of the policy. */
export interface Surroundings {
  /** Absolute workspace roots; relative paths start from the first. With none, nothing is inside. */
  readonly workspace: readonly string[];
  /** The gate's own files and folders, absolute: its state folder, store and policy file. */
  readonly ownFiles: readonly string[];
  /** The user's home folder, for `~` and `$HOME`. */
  readonly userHome: string;
}
