import { type ASTNode, Environment } from '@marcbachmann/cel-js';
import type { Pattern } from '../base/pattern.js';
import { suggest } from '../base/suggest.js';
import type { Args, Principal } from '../base/types.js';

const SYNTAX = { enableOptionalTypes: true, homogeneousAggregateLiterals: false };
const PRINCIPAL_FIELDS = ['subject', 'tenant', 'roles'];

export interface RuleInput {
  readonly args: Args;
  readonly principal: Required<Principal>;
  readonly agent: string;
  readonly context: Args;
  readonly facts: Args;
}

/** A field that a condition reads, such as `['args', 'order', 'amount']`. */
export interface FieldUse {
  readonly path: readonly string[];
  /** Read through `has()` or `.?`, so its absence is no error. */
  readonly guarded: boolean;
}

export interface Expression {
  /** Plain JSON. Throws if the expression does. */
  evaluate(input: RuleInput): unknown;
  readonly fields: readonly FieldUse[];
}

export interface ExpressionCompiler {
  condition(source: string): Condition;
  value(source: string): Expression;
}

export interface Condition {
  /** Throws if the expression does, or if it gives no boolean. */
  holds(input: RuleInput): boolean;
  readonly fields: readonly FieldUse[];
}

/** Gives the compiler of one policy's expressions. It throws, in words for the operator, for one that cannot work. */
export async function expressionCompiler(sources: readonly string[]): Promise<ExpressionCompiler> {
  const library = sources.some((source) => source.includes('re2')) ? await import('../base/pattern.js') : undefined;
  const patterns = new Map<string, Pattern | undefined>();
  const environment = new Environment(SYNTAX)
    .registerVariable('args', 'map')
    .registerVariable('principal', 'map')
    .registerVariable('agent', 'string')
    .registerVariable('context', 'map')
    .registerVariable('facts', 'map')
    .registerFunction('string.re2(string): bool', (text: string, source: string) => patterns.get(source)?.test(text));
  addMixedArithmetic(environment);

  function compile(source: string, isCondition: boolean): Expression {
    const evaluate = environment.parse(source);
    const nodes = [...nodesOf(evaluate.ast)];
    for (const node of nodes) {
      if (node.op !== 'rcall' && node.op !== 'call') continue;
      if (node.args[0] === 'matches')
        throw new Error('`matches()` can be stalled by its input; write `text.re2("pattern")`');
      if (node.op !== 'rcall' || node.args[0] !== 're2') continue;
      const pattern = node.args[2][0]?.args;
      if (node.args[2][0]?.op !== 'value' || typeof pattern !== 'string')
        throw new Error('`re2()` takes a quoted pattern');
      patterns.set(pattern, library?.linearPattern(pattern));
    }
    const { error, type } = evaluate.check();
    if (error) throw error;
    if (isCondition && type !== 'bool' && type !== 'dyn') throw new Error(`it gives a ${type}, not true or false`);

    const fields = fieldsOf(nodes);
    for (const [root, field = ''] of fields.map(({ path }) => path)) {
      if (root !== 'principal' || PRINCIPAL_FIELDS.includes(field)) continue;
      throw new Error(`\`principal\` has no \`${field}\`; ${suggest(field, PRINCIPAL_FIELDS)}`);
    }
    // A bare `facts`, as in `size(facts)`, is a use too.
    if (nodes.some((node) => node.op === 'id' && node.args === 'facts'))
      fields.push({ path: ['facts'], guarded: true });
    return { evaluate, fields };
  }

  return {
    condition(source) {
      const { evaluate, fields } = compile(source, true);
      const holds = (input: RuleInput): boolean => {
        const result = evaluate(input);
        if (typeof result !== 'boolean') throw new Error('it gave neither true nor false');
        return result;
      };
      return { holds, fields };
    },
    value(source) {
      const { evaluate, fields } = compile(source, false);
      const asJson = (_: string, value: unknown): unknown =>
        typeof value !== 'bigint' ? value : Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
      return { evaluate: (input) => JSON.parse(JSON.stringify(evaluate(input), asJson) ?? 'null'), fields };
    },
  };
}

/** The methods and macros that a condition calls. None if it does not parse, which compiling it reports. */
export function callsIn(source: string): { name: string; firstArgument: unknown }[] {
  try {
    const nodes = [...nodesOf(new Environment(SYNTAX).parse(source).ast)];
    return nodes.flatMap((node) =>
      node.op === 'rcall' ? { name: node.args[0], firstArgument: node.args[2][0]?.args } : [],
    );
  } catch {
    return [];
  }
}

/** JSON numbers are doubles and CEL's `2` is an integer. Without these, `args.amount * 2` would throw. */
function addMixedArithmetic(environment: Environment): void {
  const operators: Record<string, (left: number, right: number) => number> = {
    '+': (left, right) => left + right,
    '-': (left, right) => left - right,
    '*': (left, right) => left * right,
    '/': (left, right) => left / right,
    '%': (left, right) => left % right,
  };
  for (const [sign, apply] of Object.entries(operators)) {
    for (const signature of [`double ${sign} int: double`, `int ${sign} double: double`]) {
      environment.registerOperator(signature, (left, right) => apply(Number(left), Number(right)));
    }
  }
}

function* nodesOf(value: unknown): Generator<ASTNode> {
  if (Array.isArray(value)) {
    for (const item of value) yield* nodesOf(item);
  } else if (typeof value === 'object' && value !== null && 'op' in value) {
    yield value as ASTNode;
    yield* nodesOf((value as ASTNode).args);
  }
}

function pathOf(node: ASTNode | undefined): string[] | undefined {
  if (node?.op === 'id') return [node.args];
  if (node?.op !== '.' && node?.op !== '.?' && node?.op !== '[]' && node?.op !== '[?]') return undefined;
  const [owner, field] = node.args;
  const name = typeof field === 'string' ? field : field.op === 'value' && field.args;
  const above = pathOf(owner);
  return above && typeof name === 'string' ? [...above, name] : undefined;
}

/** The path that a node tests for presence: `has(a.b)`, `a.?b` or `'b' in a`. */
function testedPath(node: ASTNode): string[] | undefined {
  if (node.op === '.?' || node.op === '[?]') return pathOf(node);
  if (node.op === 'call' && node.args[0] === 'has') return pathOf(node.args[1][0]);
  if (node.op !== 'in' || node.args[0].op !== 'value') return undefined;
  const owner = pathOf(node.args[1]);
  return owner?.length === 1 ? [...owner, String(node.args[0].args)] : undefined;
}

function fieldsOf(nodes: readonly ASTNode[]): FieldUse[] {
  const tested = nodes.map((node) => testedPath(node)?.join('.')).filter((path) => path !== undefined);
  const fields = new Map<string, FieldUse>();
  for (const node of nodes) {
    const path = pathOf(node) ?? testedPath(node);
    if (!path || path.length < 2) continue;
    const name = path.join('.');
    fields.set(name, { path, guarded: tested.some((test) => `${name}.`.startsWith(`${test}.`)) });
  }
  return [...fields.values()];
}
