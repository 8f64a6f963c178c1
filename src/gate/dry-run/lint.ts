import { compileAdmission } from '../../decide/admit.js';
import { type LintedTool, type LintFinding, lintPolicy } from '../../policy/lint.js';
import { compileRules } from '../../policy/rules.js';
import type { OpenGate } from '../api.js';
import { builtInGroupOf } from '../tool-registry.js';

/**
 * Reviews a gate's policy with its tools. `onlyLabelled` are the tools that have no definition behind their labels, and
 * `hasToolsInCode` says that the gate was given those that are defined in code.
 */
export async function lintGate(
  gate: OpenGate,
  onlyLabelled: readonly string[],
  hasToolsInCode: boolean,
): Promise<{ tools: number; findings: LintFinding[] }> {
  // Roles and tenants hide a tool from some callers only: one may have the role, or be of an unlisted tenant.
  const document = { ...gate.policy.document, tenants: undefined };
  const defined = gate.definitions();
  // Labels with no tool behind them are a mistake only if every tool is known. Without `servers`, a
  // `server__tool` may be in a client's file.
  const isMisnamed = (name: string): boolean =>
    onlyLabelled.includes(name) && Boolean(document.servers ?? (hasToolsInCode && !name.includes('__')));
  const tools = Object.entries(defined).filter(([name]) => !isMisnamed(name));

  const agents = document.agents ? Object.keys(document.agents) : [undefined];
  const admissions = agents.map((agent) => compileAdmission(document, agent));
  const isVisible = (name: string, { group = 'core' }: LintedTool): boolean =>
    admissions.some((whyHidden) => !whyHidden({ name, group, roles: [] }, { subject: 'anyone' }));
  const found = lintPolicy(document, await compileRules(gate.policy), Object.fromEntries(tools), isVisible);

  // The gate itself builds the result of a built-in tool.
  const isBuiltIn = (name: string): boolean => {
    const group = builtInGroupOf(name);
    return group !== undefined && defined[name]?.group === group;
  };
  const findings = found.filter(({ code, path }) => code !== 'no_result_schema' || !isBuiltIn(String(path[1])));
  return { tools: tools.length, findings };
}
