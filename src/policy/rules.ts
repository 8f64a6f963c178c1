import { messageOf } from '../base/errors.js';
import { listOf } from '../base/lists.js';
import { secondsIn } from '../base/time.js';
import type { Risk } from '../base/types.js';
import { wildcardMatcher } from '../base/wildcard.js';
import type { Condition, Expression, FieldUse } from './cel.js';
import { compileFacts } from './facts.js';
import { type PolicyProblem, policyError } from './problems.js';
import type { PolicyDocument, RuleSettings } from './schema/index.js';
import type { LoadedPolicy } from './types.js';

export interface Rule {
  readonly name: string;
  /** Its place in the policy's `rules` or `totals`. */
  readonly path: readonly [list: string, index: number];
  readonly tools: readonly string[];
  appliesTo(tool: string): boolean;
  readonly when?: string;
  readonly condition?: Condition;
  /** What all its expressions read. */
  readonly fields: readonly FieldUse[];
  readonly usesFacts: boolean;
  readonly total?: Total;
  readonly risk: Risk;
  readonly approverRoles: readonly string[];
  readonly quorum: number;
  readonly approvals?: RuleSettings['approvals'];
  readonly message?: string;
}

interface Total {
  /** With none, each call counts 1. */
  readonly sum?: Expression | 'tokens';
  readonly per?: Expression;
  readonly windowMs: number;
  readonly over: number;
}

type Written = RuleSettings & Partial<NonNullable<PolicyDocument['totals']>[number]>;

const millisecondsIn = (time: string | number): number => 1000 * (typeof time === 'number' ? time : secondsIn(time));

/** An error for problems that show only after the file was read, with the lines that were noted then. */
export function locatedError(policy: LoadedPolicy, problems: readonly PolicyProblem[]): Error {
  return policyError(
    policy.file,
    problems.map((problem) => ({ ...problem, line: policy.lines[problem.path.join('.')] })),
  );
}

/** CEL's own messages go on to draw the expression over several lines. */
export const firstLineOf = (error: unknown): string => messageOf(error).split('\n', 1)[0] ?? '';

/** The policy's rules and totals in the order of their names, so that their order in the file changes nothing. */
export async function compileRules(policy: LoadedPolicy): Promise<Rule[]> {
  const { rules: plain = [], totals = [], tools = {} } = policy.document;
  const written: (readonly [Written, Rule['path']])[] = [
    ...plain.map((rule, index) => [rule, ['rules', index]] as const),
    ...totals.map((total, index) => [total, ['totals', index]] as const),
  ];
  const sources = written.flatMap(([{ when, sum, per }]) => [when, sum, per].flatMap((source) => source ?? []));
  const compiler = sources.length > 0 ? await (await import('./cel.js')).expressionCompiler(sources) : undefined;
  const problems: PolicyProblem[] = [];

  const rules = written.map(([settings, path]): Rule => {
    const { name, when, risk, quorum = 1, message, within, over = 0 } = settings;
    const complain = (problem: string, ...key: string[]): void =>
      void problems.push({ path: [...path, ...key], message: `rule \`${name}\`${problem}` });
    const compiled = <T>(key: 'when' | 'sum' | 'per', compile?: (source: string) => T): T | undefined => {
      try {
        return settings[key] === undefined ? undefined : compile?.(settings[key]);
      } catch (error) {
        complain(`: ${firstLineOf(error)}`, key);
        return undefined;
      }
    };
    const approverRoles = listOf(settings.approver);
    const needsPeople = approverRoles.length > 0 || settings.quorum !== undefined;
    if (!risk && !needsPeople) complain(' does nothing; give it a `risk` or an `approver`');

    const isTokens = settings.sum?.trim() === 'tokens';
    const condition = compiled('when', compiler?.condition);
    const sum = isTokens ? undefined : compiled('sum', compiler?.value);
    const per = compiled('per', compiler?.value);
    const fields = [condition, sum, per].flatMap((expression) => expression?.fields ?? []);
    const reads = (root: string): boolean => fields.some((field) => field.path[0] === root);
    if (isTokens && (reads('args') || reads('facts')))
      complain(': tokens belong to no call, so it cannot read `args` or `facts`');
    if (within && totals.findIndex((other) => other.name === name) < path[1]) complain(': another total has this name');

    const patterns = settings.tools?.length ? settings.tools : ['*'];
    return {
      name,
      path,
      tools: patterns,
      appliesTo: wildcardMatcher(patterns),
      when,
      condition,
      fields,
      risk: needsPeople && risk !== 'critical' ? 'high' : (risk ?? 'high'),
      approverRoles,
      quorum,
      message,
      approvals: settings.approvals,
      usesFacts: reads('facts'),
      total: within ? { sum: isTokens ? 'tokens' : sum, per, windowMs: millisecondsIn(within), over } : undefined,
    };
  });
  for (const [name, { facts }] of Object.entries(tools)) {
    const complain = (error: unknown): unknown =>
      problems.push({ path: ['tools', name], message: `\`facts\`: ${firstLineOf(error)}` });
    if (facts) await compileFacts(facts).catch(complain);
  }

  if (problems.length > 0) throw locatedError(policy, problems);
  return rules.sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
}
