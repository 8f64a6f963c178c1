import { isRecord } from '../base/json.js';
import { allowsExtras, partsOf } from '../base/schema-parts.js';
import { closestWord, suggest } from '../base/suggest.js';
import type { JsonSchema } from '../base/types.js';
import type { PolicyProblem } from './problems.js';
import type { Rule } from './rules.js';
import type { PolicyDocument } from './schema/index.js';
import type { ToolLabels } from './schema/tool.js';

/** What the checks need of a tool, once the policy's labels are laid over its definition. */
export interface KnownTool {
  readonly name: string;
  readonly input?: JsonSchema;
  /** The labels that name this tool alone: its definition's and its own policy entry's. */
  readonly ownArgs: ToolLabels['args'];
  readonly facts?: ToolLabels['facts'];
}

/** The first step of `path` that the schema rules out, with the names that it has there. */
function missingStep(tool: KnownTool, path: readonly string[]): { step: string; known: string[] } | undefined {
  const root = tool.input;
  if (!root || tool.ownArgs?.[path[0] ?? '']?.from) return undefined;
  let schemas: unknown[] = [root];
  for (const step of path) {
    const parts = schemas.flatMap((schema) => partsOf(root, schema, ['anyOf', 'oneOf', 'then', 'else']));
    const isClosed = (list: JsonSchema): boolean => schemas[0] === root || Object.keys(list).length > 0;
    const lists = parts
      .map((part) => part.properties)
      .filter(isRecord)
      .filter(isClosed);
    if (lists.length === 0 || step === '*' || parts.some(allowsExtras)) return undefined;
    schemas = lists.filter((list) => Object.hasOwn(list, step)).map((list) => list[step]);
    if (schemas.length === 0) return { step, known: lists.flatMap(Object.keys) };
  }
  return undefined;
}

function lacks(tool: KnownTool, path: readonly string[]): string | undefined {
  const missing = missingStep(tool, path);
  return missing && `\`${tool.name}\` has no argument \`${path.join('.')}\`; ${suggest(missing.step, missing.known)}`;
}

function ruleProblems(rule: Rule, tools: readonly KnownTool[]): PolicyProblem[] {
  const matched = tools.filter((tool) => rule.appliesTo(tool.name));
  return rule.fields.flatMap(({ path: [root, ...path], guarded }) => {
    const at = rule.when === undefined ? rule.path : [...rule.path, 'when'];
    const [fact = ''] = path;
    const without = root === 'facts' && !guarded && matched.find((tool) => !tool.facts?.[fact]);
    if (without) {
      const hint = suggest(fact, Object.keys(without.facts ?? {}));
      return [{ path: at, message: `rule \`${rule.name}\`: \`${without.name}\` has no fact \`${fact}\`; ${hint}` }];
    }
    const lacking = root === 'args' ? matched.filter((tool) => missingStep(tool, path)) : [];
    // `has()` is how one rule spans tools that differ, but a name that none of them has is still a typo.
    const isTypo = (tool: KnownTool): boolean => {
      const missing = missingStep(tool, path);
      return rule.tools.includes(tool.name) || Boolean(missing && closestWord(missing.step, missing.known));
    };
    const offender = guarded ? lacking.length === matched.length && lacking.find(isTypo) : lacking[0];
    return offender ? [{ path: at, message: `rule \`${rule.name}\`: ${lacks(offender, path)}` }] : [];
  });
}

/** Finds the rules, labels and grants that name an argument which their tool lacks. */
export function argumentProblems(
  document: PolicyDocument,
  rules: readonly Rule[],
  tools: readonly KnownTool[],
): PolicyProblem[] {
  const problems = rules.flatMap((rule) => ruleProblems(rule, tools));
  for (const tool of tools) {
    for (const [name, labels] of Object.entries(tool.ownArgs ?? {})) {
      const nestedFrom = labels.from && name.includes('.') && '`from` fills only top-level arguments';
      const message = nestedFrom || lacks(tool, name.split('.'));
      if (message) problems.push({ path: ['tools', tool.name, 'args', name], message });
    }
    for (const [index, grant] of (document.grants ?? []).entries()) {
      for (const name of grant.tools.includes(tool.name) ? Object.keys(grant.args ?? {}) : []) {
        const message = lacks(tool, name.split('.'));
        if (message) problems.push({ path: ['grants', index], message });
      }
    }
  }
  return problems;
}

/**
 * Finds names that are a typo for a tool which the policy otherwise never mentions. Any other unknown name may belong
 * to a tool that arrives later, from an MCP server or a framework.
 */
export function toolNameProblems(document: PolicyDocument, defined: readonly string[]): PolicyProblem[] {
  const check = (names: readonly string[], pathOf: (name: string) => PropertyKey[]): PolicyProblem[] =>
    names.flatMap((name) => {
      if (name.length < 6 || name.includes('*') || defined.includes(name)) return [];
      const meant = closestWord(name, defined);
      if (!meant || names.includes(meant) || !isOneTypo(name, meant)) return [];
      return [{ path: pathOf(name), message: `there is no tool \`${name}\`; did you mean \`${meant}\`?` }];
    });
  const labelsOnly = Object.entries(document.tools ?? {}).filter(([, labels]) => !labels.input && !labels.http);
  return [
    ...check(
      labelsOnly.map(([name]) => name),
      (name) => ['tools', name],
    ),
    ...(['rules', 'totals'] as const).flatMap((list) =>
      (document[list] ?? []).flatMap((rule, index) => check(rule.tools ?? [], () => [list, index, 'tools'])),
    ),
    ...Object.entries(document.tools ?? {}).flatMap(([name, { facts = {} }]) =>
      check(
        Object.values(facts).map(({ tool }) => tool),
        () => ['tools', name],
      ),
    ),
  ];
}

/** One letter added or lost, letters swapped, or another case or separator. `get_a` and `set_a` are two tools. */
function isOneTypo(a: string, b: string): boolean {
  const letters = (name: string): string[] => [...name.toLowerCase().replace(/[-_.]/g, '')].sort();
  const [shorter = [], longer = []] = [letters(a), letters(b)].sort((x, y) => x.length - y.length);
  const without = (index: number): string => longer.toSpliced(index, 1).join('');
  return (
    longer.join('') === shorter.join('') ||
    longer.some((letter, index) => /\D/.test(letter) && without(index) === shorter.join(''))
  );
}
