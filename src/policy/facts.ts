import type { Args } from '../base/types.js';
import type { FieldUse, RuleInput } from './cel.js';
import type { ToolLabels } from './schema/tool.js';

export interface FactSource {
  readonly name: string;
  readonly tool: string;
  readonly fields: readonly FieldUse[];
  /** Throws if an expression does. */
  argumentsFor(input: RuleInput): Args;
}

type Settings = NonNullable<ToolLabels['facts']>;

const compiled = new WeakMap<Settings, Promise<FactSource[]>>();

/** Compiles a tool's `facts`, once. Rejects for an expression that cannot work. */
export function compileFacts(settings: Settings): Promise<FactSource[]> {
  const sources = compiled.get(settings) ?? compile(settings);
  compiled.set(settings, sources);
  return sources;
}

async function compile(settings: Settings): Promise<FactSource[]> {
  const written = Object.values(settings).flatMap(({ args = {} }) => Object.values(args).map(String));
  const compiler = await (await import('./cel.js')).expressionCompiler(written);
  return Object.entries(settings).map(([name, { tool, args = {} }]) => {
    const expressions = Object.entries(args).map(([key, source]) => [key, compiler.value(String(source))] as const);
    return {
      name,
      tool,
      fields: expressions.flatMap(([, { fields }]) => fields),
      argumentsFor: (input) => Object.fromEntries(expressions.map(([key, { evaluate }]) => [key, evaluate(input)])),
    };
  });
}
