import { type Arg, COMPUTED, PLAIN } from './arg.js';
import type { Budget } from './budget.js';

const MAX_FOLDERS = 8;
/** Folders that the command is taken to share with the gate, where the gate's own environment names them. */
const SHARED_VARIABLES = ['TMPDIR', 'GATELATCH_HOME', 'CLAUDE_CONFIG_DIR', 'CODEX_HOME'];

/** What is known of the shell at one point. Never changed in place, so a branch keeps it by reference. */
export interface State {
  /** Each folder that the shell may be in. With none, it could be anywhere. */
  readonly folders: readonly string[];
  /** A variable is a list, as an array and `$@` are. */
  readonly variables: ReadonlyMap<string, readonly Arg[]>;
  /** The functions that are surely defined. */
  readonly functions: ReadonlySet<string>;
}

/** Follows the state of the shell through a command. */
export class ShellScope {
  state: State;
  /** Where the shell still is if the last `cd` failed. */
  #fallback: State | undefined;
  readonly #budget: Budget;

  constructor(folder: string, home: string, budget: Budget) {
    this.state = { folders: [folder], variables: new Map([['HOME', [{ text: home }]]]), functions: new Set() };
    this.#budget = budget;
  }

  get(name: string): readonly Arg[] | undefined {
    const { variables, folders } = this.state;
    const shared = !variables.has(name) && SHARED_VARIABLES.includes(name) && process.env[name];
    if (shared) return [{ text: shared }];
    if (name !== 'PWD' || variables.has(name)) return variables.get(name);
    return [folders.length === 1 && folders[0] ? { text: folders[0] } : PLAIN];
  }

  set(name: string, values: readonly Arg[]): void {
    this.#budget.spend(this.state.variables.size >> 4);
    this.state = { ...this.state, variables: new Map(this.state.variables).set(name, values) };
  }

  /** Puts back a value that `get` gave earlier. */
  restore(name: string, values: readonly Arg[] | undefined): void {
    const variables = new Map(this.state.variables);
    if (values) variables.set(name, values);
    else variables.delete(name);
    this.state = { ...this.state, variables };
  }

  setFunction(name: string, defined: boolean): void {
    this.#budget.spend(this.state.functions.size >> 4);
    const functions = new Set(this.state.functions);
    if (defined) functions.add(name);
    else functions.delete(name);
    this.state = { ...this.state, functions };
  }

  moveTo(folders: readonly string[], { mayFail = false } = {}): void {
    if (mayFail) this.#fallback = this.#fallback ? this.#either(this.#fallback, this.state) : this.state;
    this.state = { ...this.state, folders };
  }

  /** From here on, commands run whether or not the ones before succeeded. */
  settle(): void {
    if (this.#fallback) this.merge(this.#fallback);
    this.#fallback = undefined;
  }

  /** The shell may also have got here in the `other` state. */
  merge(other: State): void {
    this.state = this.#either(this.state, other);
  }

  /** Runs `action` as a child process would: it changes nothing here. */
  inSubshell<T>(action: () => T): T {
    const { state } = this;
    const result = this.list(action);
    this.state = state;
    return result;
  }

  /** Runs a list of commands. It is reached only if a `cd` before it in the same chain succeeded. */
  list<T>(action: () => T): T {
    const fallback = this.#fallback;
    this.#fallback = undefined;
    const result = action();
    this.#fallback = fallback;
    return result;
  }

  /** Runs `action` as a branch that may not be taken. */
  inBranch(action: () => void): void {
    const before = this.state;
    action();
    this.merge(before);
  }

  #either(a: State, b: State): State {
    if (a === b) return a;
    this.#budget.spend((a.variables.size + a.functions.size) >> 4);
    const folders = [...new Set([...a.folders, ...b.folders])];
    const lost = a.folders.length === 0 || b.folders.length === 0 || folders.length > MAX_FOLDERS;
    const variables = new Map(a.variables);
    for (const name of new Set([...a.variables.keys(), ...b.variables.keys()])) {
      const [first, second] = [a.variables.get(name), b.variables.get(name)];
      if (first === second) continue;
      const holds = first?.[0]?.holds ?? second?.[0]?.holds;
      variables.set(name, [{ ...(isPlain(first) && isPlain(second) ? PLAIN : COMPUTED), holds }]);
    }
    const functions = new Set([...a.functions].filter((name) => b.functions.has(name)));
    return { folders: lost ? [] : folders, variables, functions };
  }
}

const isPlain = (values: readonly Arg[] = []): boolean =>
  values.every((value) => value.unknown === 'plain' || /^\w*$/.test(value.text));
