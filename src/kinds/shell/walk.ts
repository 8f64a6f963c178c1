import {
  type AndOr,
  type Assignment,
  type Command,
  type Function as Definition,
  type For,
  forEachChild,
  type ParsedScript,
  parse,
  type Select,
  type SyntaxNode,
} from 'unbash';
import { requestsFor } from './actions.js';
import { type Arg, baseName, COMPUTED, HOLE, INHERITED, joined, quoted } from './arg.js';
import { Budget } from './budget.js';
import { useFile } from './files.js';
import { Findings } from './findings.js';
import { invoke } from './invoke.js';
import { listsManyProcesses } from './processes.js';
import { redirect } from './redirects.js';
import { ShellScope } from './scope.js';
import type { Rules, Shell } from './types.js';
import { assign } from './variables.js';
import { checkSubscript, expandText, expandWord, visitExpression } from './words.js';

const DECLARING = /^(export|declare|typeset|local|readonly)$/;
/** `export $(grep -v '^#' .env | xargs)` and its usual variants. */
const LISTS_ENV_FILE =
  /^\$\((?:cat|e?grep -E?vE? ['"]?\^?#['"]?|xargs <) ?((?:[\w./-]+\/)?\.env[\w.]*)(?: ?\| ?(?:xargs(?: -0| -d ?'\\n'| -L ?1)?|e?grep -E?vE? ['"]?\^?#['"]?))*\)$/;

/** Follows one command through its syntax tree. Each step takes what is piped in, and gives what comes out. */
export class Walk implements Shell {
  readonly settings;
  readonly path;
  readonly url;
  readonly gatePaths;
  readonly redacted: boolean;
  remote = false;
  readonly findings = new Findings();
  readonly budget = new Budget();
  readonly gitAnswers = new Map<string, boolean>();
  readonly scope: ShellScope;
  readonly #definitions = new Map<string, Set<Definition>>();
  readonly #called = new Set<Definition>();
  readonly #running = new Set<Definition>();

  constructor(rules: Rules, folder: string, redacted: boolean) {
    this.settings = rules.settings;
    this.path = rules.path;
    this.url = rules.url;
    this.gatePaths = rules.gatePaths;
    this.redacted = redacted;
    this.scope = new ShellScope(folder, rules.gatePaths.userHome, this.budget);
  }

  start(command: string): void {
    this.script({ text: command });
    // A function that is never called here may be called by a later command of the same shell.
    for (const definitions of this.#definitions.values()) {
      for (const definition of definitions) {
        if (!this.#called.has(definition)) this.#callFunction(definition, [{ ...INHERITED, bulk: true }]);
      }
    }
  }

  script(source: Arg, input?: Arg): Arg {
    this.budget.spend(1, source.text.length);
    if (source.unknown === 'computed') {
      this.findings.unclear(
        'shell_unknown_program',
        'A shell is given commands that are computed as it runs. Write them out.',
      );
    }
    if (source.unknown) this.scope.set(HOLE, [{ ...source, text: HOLE }]);
    return this.#parsed(parse(source.text), input);
  }

  substitute(script: ParsedScript | undefined, input?: Arg, shared = false): Arg {
    return shared ? this.#parsed(script, input) : this.scope.inSubshell(() => this.#parsed(script, input));
  }

  run(args: readonly Arg[], input?: Arg): Arg {
    this.budget.spend(
      args.length >> 2,
      args.reduce((sum, { text }) => sum + (text.length >> 2), 0),
    );
    const output = this.budget.nested(() =>
      this.findings.ofProgram(
        args,
        input,
        () => invoke(args, input, this),
        () => requestsFor(args, this),
      ),
    );
    if (listsManyProcesses(args, input)) return { ...output, holds: 'processes' };
    return output.holds === 'processes' && input ? { ...output, holds: undefined } : output;
  }

  elsewhere(action: () => void): void {
    const { remote } = this;
    this.remote = true;
    this.scope.inSubshell(() => {
      this.scope.moveTo([]);
      action();
    });
    this.remote = remote;
  }

  assign(name: string, values: readonly Arg[], exported = false): void {
    assign(name, values, exported, this);
  }

  #parsed(script: ParsedScript | undefined, input?: Arg): Arg {
    const fault = script ? script.errors?.[0]?.message : 'it nests too deeply';
    if (fault) this.findings.unclear('shell_unparsed', `The command does not parse as Bash: ${quoted(fault)}.`);
    return script ? this.#visit(script, input) : COMPUTED;
  }

  #visit(node: SyntaxNode, input?: Arg): Arg {
    if (node.type === 'Statement' && !node.background) return this.#visit(node.command, input);
    return this.budget.nested(() => this.#step(node, input)) ?? COMPUTED;
  }

  #step(node: SyntaxNode, input?: Arg): Arg | undefined {
    const { scope } = this;
    switch (node.type) {
      case 'Command':
        return this.#command(node, input);
      case 'Script':
      case 'CompoundList':
        return scope.list(() => this.#list(node.commands, input));
      case 'Statement':
        this.findings.background = true;
        return scope.inSubshell(() => this.#visit(node.command, input));
      case 'Pipeline': {
        const [only] = node.commands;
        if (only && node.commands.length === 1) {
          scope.inBranch(() => this.#visit(only, input));
          return undefined;
        }
        return node.commands.reduce((piped, command) => scope.inSubshell(() => this.#visit(command, piped)), input);
      }
      case 'AndOr':
        return this.#andOr(node, input);
      case 'Subshell':
      case 'Coproc':
        this.findings.background ||= node.type === 'Coproc';
        return scope.inSubshell(() => this.#visit(node.body, input));
      case 'BraceGroup':
        return this.#visit(node.body, input);
      case 'Redirected':
        return this.#visit(node.command, redirect(node.redirects, input, this));
      case 'For':
      case 'Select':
        return this.#forEach(node, input);
      case 'While':
      case 'ArithmeticFor':
        this.#repeat(() => forEachChild(node, (child) => this.#visit(child, input)));
        return undefined;
      case 'If':
      case 'Elif':
      case 'Case':
      case 'CaseItem':
        forEachChild(node, (child) => scope.inBranch(() => this.#visit(child, input)));
        return undefined;
      case 'Function': {
        const name = node.name.value;
        this.#definitions.set(name, (this.#definitions.get(name) ?? new Set()).add(node));
        scope.setFunction(name, true);
        return undefined;
      }
      default:
        visitExpression(node, this);
        return undefined;
    }
  }

  #list(statements: readonly SyntaxNode[], input?: Arg): Arg | undefined {
    let output: Arg | undefined;
    for (const statement of statements) {
      output = this.#visit(statement, input);
      this.scope.settle();
    }
    return statements.length === 1 ? output : undefined;
  }

  #andOr({ commands, operators }: AndOr, input?: Arg): undefined {
    const { scope } = this;
    let stopped: ShellScope['state'] | undefined;
    for (const [index, command] of commands.entries()) {
      if (stopped && operators[index - 1] === '||') {
        scope.settle();
        scope.merge(stopped);
      }
      this.#visit(command, input);
      // The list may stop after any of its commands.
      const reached = scope.state;
      if (stopped) scope.merge(stopped);
      stopped = scope.state;
      if (index < commands.length - 1) scope.state = reached;
    }
  }

  #forEach({ name, wordlist, body }: For | Select, input?: Arg): undefined {
    const values = wordlist?.flatMap((word) => expandWord(word, this)) ?? this.scope.get('@') ?? [INHERITED];
    for (const value of values) {
      const pass = (): void => {
        this.assign(name.value, [value]);
        this.#visit(body, input);
      };
      if (value.unknown) this.#repeat(pass);
      else this.scope.inBranch(pass);
    }
  }

  /** A second pass sees whatever the first one changed as unknown. */
  #repeat(pass: () => void): void {
    const before = this.scope.state;
    this.scope.inBranch(pass);
    if (this.scope.state !== before) this.scope.inBranch(pass);
  }

  #command(node: Command, piped?: Arg): Arg {
    const args = node.name ? expandWord(node.name, this) : [];
    const exports = args[0]?.text === 'export' || node.args.some(({ text }) => /^-\w*x/.test(text));
    for (const word of node.args) {
      const envFile = /^(export|env)$/.test(args[0]?.text ?? '') && LISTS_ENV_FILE.exec(word.text)?.[1];
      if (envFile) this.#loadEnv(envFile);
      else if (word.type !== 'Assignment') for (const arg of expandWord(word, this)) args.push(arg);
      else if (DECLARING.test(args[0]?.text ?? '') || word.value.type !== 'Word') this.#assignment(word, exports);
      else args.push(joined([{ text: `${word.name}=` }, expandText(word.value, this)], ''));
    }
    const input = redirect(node.redirects, piped, this);
    const assignments = node.prefix.filter((item) => item.type === 'Assignment');
    const before = this.scope.state.variables;
    for (const assignment of assignments) this.#assignment(assignment, args.length > 0);
    if (args.length === 0) return input ?? COMPUTED;

    // With nothing after it, `export` lists the variables.
    if (DECLARING.test(args[0]?.text ?? '') && node.args.every(({ text }) => text === '-x')) args.push({ text: '-p' });
    const output = this.#functionOrProgram(args, input);
    for (const item of node.redirects)
      if (item.type !== 'HereDoc' && item.operator === '>' && item.target && !item.descriptor)
        this.findings.written.set(baseName(item.target.value), output.text);
    for (const { name } of assignments) this.scope.restore(name, before.get(name));
    return node.redirects.some(({ operator }) => operator === '>&') && !output.unknown ? COMPUTED : output;
  }

  #loadEnv(text: string): void {
    this.findings.raise('write', 'setting variables');
    useFile({ text }, 'env', this);
  }

  #assignment({ name, value, append, index }: Assignment, exported: boolean): void {
    if (index) visitExpression(index, this);
    const values =
      value.type === 'Word' ? [expandText(value, this)] : value.elements.flatMap((word) => expandWord(word, this));
    if (value.type === 'ArrayValue') for (const element of values) checkSubscript(element, this);
    const earlier = append ? (this.scope.get(name) ?? [INHERITED]) : [];
    const whole = value.type === 'Word' ? [joined([...earlier, ...values], '')] : [...earlier, ...values];
    this.budget.spend(whole.length, append ? whole[0]?.text.length : 0);
    this.assign(name, index ? [COMPUTED] : whole, exported);
  }

  #functionOrProgram(args: readonly Arg[], input?: Arg): Arg {
    const name = args[0]?.text ?? '';
    const defined = this.scope.state.functions.has(name);
    for (const definition of this.#definitions.get(name) ?? []) this.#callFunction(definition, args.slice(1), input);
    return defined ? COMPUTED : this.run(args, input);
  }

  #callFunction(definition: Definition, args: readonly Arg[], input?: Arg): void {
    const name = quoted(definition.name.value);
    if (this.#running.has(definition)) {
      // Piping a function into itself doubles the processes at each step.
      if (input && args.length === 0) this.findings.raise('critical', `The function ${name}, which multiplies itself,`);
      else this.findings.unclear('shell_unknown_program', `The function ${name} calls itself. Use a loop.`);
      return;
    }
    this.#called.add(definition);
    this.#running.add(definition);
    const outer = this.scope.get('@');
    this.scope.inBranch(() => {
      this.scope.set('@', args);
      this.#visit(definition.body, input);
      this.scope.restore('@', outer);
    });
    this.#running.delete(definition);
  }
}
