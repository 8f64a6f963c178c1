import { groupBy } from '../../base/group-by.js';
import { visible } from '../../base/visible.js';
import { lintGate } from '../../gate/dry-run/lint.js';
import type { LintFinding } from '../../policy/lint.js';
import { readYamlFile } from '../../policy/yaml-file.js';
import { styled } from '../common/styled.js';
import { type DryRunFlags, withDryRunGate } from './dry-run.js';
import { policyFile } from './open.js';
import { counted, print } from './output.js';

export type LintFlags = DryRunFlags & { readonly json?: boolean; readonly strict?: boolean };

export async function lint(file: string | undefined, flags: LintFlags): Promise<void> {
  const policy = file ?? policyFile(flags) ?? 'gatelatch.yaml';
  await withDryRunGate({ ...flags, policy }, {}, async ({ gate, onlyLabelled }) => {
    const { tools, findings } = await lintGate(gate, onlyLabelled, Boolean(flags.tools));
    const { lineOf } = readYamlFile(policy);
    const remarks = findings.map((finding) => ({ ...finding, line: lineOf(finding.path) }));
    const warnings = remarks.filter(({ level }) => level === 'warning').length;
    const describe = ({ level, path, message, code, line }: LintFinding & { line?: number }): string =>
      `${[policy, line].filter(Boolean).join(':')}: ${styled(level === 'warning' ? 'yellow' : 'dim', level)}: ${visible(`${path.join('.')}: ${message}`)} [${code}]`;
    // Notes that say the same of several tools share a line, so that they do not bury the warnings.
    const groups = groupBy(remarks, (remark) => (remark.level === 'note' ? remark.message : remark));
    const lines = [...groups.values()].flatMap((group) => {
      const others = group.slice(1).map(({ path }) => path[1]);
      const also = others.length > 0 ? [styled('dim', `  also ${visible(others.join(', '))}`)] : [];
      return [...group.slice(0, 1).map(describe), ...also];
    });
    const summary = `${counted(tools, 'tool')}, ${counted(warnings, 'warning')}, ${counted(remarks.length - warnings, 'note')}.`;
    const hint =
      onlyLabelled.length > 0 && !flags.tools && !gate.policy.document.servers
        ? ` Only the labels of ${counted(onlyLabelled.length, 'tool')} were seen; --tools or \`servers\` gives their arguments.`
        : '';
    print(flags, remarks, () => [...lines, summary + hint].join('\n'));
    if ((flags.strict ? remarks.length : warnings) > 0) process.exitCode = 1;
  });
}
