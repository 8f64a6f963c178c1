import { messageOf } from '../base/errors.js';
import { listOf } from '../base/lists.js';
import type { Risk } from '../base/types.js';
import { wildcardMatcher } from '../base/wildcard.js';
import type { Condition } from './cel.js';
import { type PolicyProblem, policyError } from './problems.js';
import type { LoadedPolicy } from './types.js';

export interface Rule {
  readonly name: string;
  /** Its place in the policy's `rules`. */
  readonly index: number;
  readonly tools: readonly string[];
  appliesTo(tool: string): boolean;
  readonly condition?: Condition;
  readonly risk: Risk;
  readonly approverRoles: readonly string[];
  readonly message?: string;
}

/** An error for problems that show only after the file was read, with the lines that were noted then. */
export function locatedError(policy: LoadedPolicy, problems: readonly PolicyProblem[]): Error {
  return policyError(
    policy.file,
    problems.map((problem) => ({ ...problem, line: policy.lines[problem.path.join('.')] })),
  );
}

/** CEL's own messages go on to draw the expression over several lines. */
export const firstLineOf = (error: unknown): string => messageOf(error).split('\n', 1)[0] ?? '';

/** The policy's rules in the order of their names, so that their order in the file changes nothing. */
export async function compileRules(policy: LoadedPolicy): Promise<Rule[]> {
  const written = policy.document.rules ?? [];
  const sources = written.flatMap((rule) => rule.when ?? []);
  const compile = sources.length > 0 ? await (await import('./cel.js')).conditionCompiler(sources) : undefined;
  const problems: PolicyProblem[] = [];

  const rules = written.map(({ name, when, risk, approver, message, ...rule }, index): Rule => {
    const approverRoles = listOf(approver);
    const tools = rule.tools?.length ? rule.tools : ['*'];
    if (!risk && approverRoles.length === 0) {
      problems.push({
        path: ['rules', index],
        message: `rule \`${name}\` does nothing; give it a \`risk\` or an \`approver\``,
      });
    }
    let condition: Condition | undefined;
    try {
      condition = when === undefined ? undefined : compile?.(when);
    } catch (error) {
      problems.push({ path: ['rules', index, 'when'], message: `rule \`${name}\`: ${firstLineOf(error)}` });
    }
    const least = approverRoles.length > 0 && risk !== 'critical' ? 'high' : (risk ?? 'high');
    return { name, index, tools, appliesTo: wildcardMatcher(tools), condition, risk: least, approverRoles, message };
  });

  if (problems.length > 0) throw locatedError(policy, problems);
  return rules.sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
}
