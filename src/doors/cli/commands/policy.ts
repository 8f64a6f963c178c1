import { relative } from 'node:path';
import type { Command } from 'commander';
import { groupBy } from '../../../base/group-by.js';
import { visible } from '../../../base/visible.js';
import type { LintedTool, LintFinding } from '../../../policy/lint.js';
import { styled } from '../../common/styled.js';
import type { DryRunFlags } from '../dry-run.js';
import { moment, policyCommand, positiveNumber, repeatable, STORE_HELP } from '../flags.js';
import type { ImportFlags } from '../import-openapi.js';
import { policyFile } from '../open.js';
import { counted, print, safeJson } from '../output.js';
import type { ReplayFlags } from '../replay.js';
import type { SuggestFlags } from '../suggest.js';

type Flags = DryRunFlags & { readonly json?: boolean };

async function lint(file: string | undefined, flags: Flags & { readonly strict?: boolean }): Promise<void> {
  const [{ withDryRunGate }, { lintPolicy }, { compileRules }, { readYamlFile }] = await Promise.all([
    import('../dry-run.js'),
    import('../../../policy/lint.js'),
    import('../../../policy/rules.js'),
    import('../../../policy/yaml-file.js'),
  ]);
  const { builtInGroupOf } = await import('../../../gate/tool-registry.js');
  const { compileAdmission } = await import('../../../decide/admit.js');
  const policy = file ?? policyFile(flags) ?? 'gatelatch.yaml';
  await withDryRunGate({ ...flags, policy }, {}, async ({ gate, onlyLabelled }) => {
    // Labels with no tool behind them are a mistake only if every tool is known. Without `servers`, a
    // `server__tool` may be in a client's file.
    const { servers } = gate.policy.document;
    const isSlip = (name: string): boolean =>
      onlyLabelled.includes(name) && Boolean(servers ?? (flags.tools && !name.includes('__')));
    const tools = Object.entries(gate.definitions()).filter(([name]) => !isSlip(name));
    const { lineOf } = readYamlFile(policy);
    // Roles and tenants hide a tool from some callers only: one may have the role, or be of an unlisted tenant.
    const document = { ...gate.policy.document, tenants: undefined };
    const agents = document.agents ? Object.keys(document.agents) : [undefined];
    const admissions = agents.map((agent) => compileAdmission(document, agent));
    const isVisible = (name: string, { group = 'core' }: LintedTool): boolean =>
      admissions.some((whyHidden) => !whyHidden({ name, group, roles: [] }, { subject: 'anyone' }));
    const found = lintPolicy(document, await compileRules(gate.policy), Object.fromEntries(tools), isVisible);
    // The gate itself builds the result of a built-in tool.
    const isBuiltIn = (name: unknown): boolean => {
      const group = builtInGroupOf(String(name));
      return group !== undefined && gate.definitions()[String(name)]?.group === group;
    };
    const remarks = found
      .filter(({ code, path }) => code !== 'no_result_schema' || !isBuiltIn(path[1]))
      .map((remark) => ({ ...remark, line: lineOf(remark.path) }));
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
    const summary = `${counted(tools.length, 'tool')}, ${counted(warnings, 'warning')}, ${counted(remarks.length - warnings, 'note')}.`;
    const hint =
      onlyLabelled.length > 0 && !flags.tools && !servers
        ? ` Only the labels of ${counted(onlyLabelled.length, 'tool')} were seen; --tools or \`servers\` gives their arguments.`
        : '';
    print(flags, remarks, () => [...lines, summary + hint].join('\n'));
    if ((flags.strict ? remarks.length : warnings) > 0) process.exitCode = 1;
  });
}

async function test(file: string, flags: Flags): Promise<void> {
  const [{ withDryRunGate }, { loadExpectations, tryExpectation }] = await Promise.all([
    import('../dry-run.js'),
    import('../../../gate/dry-run/expectations.js'),
  ]);
  const { policy, tests } = loadExpectations(file);
  await withDryRunGate(
    { ...flags, policy: flags.policy ?? policy ?? policyFile(flags) ?? 'gatelatch.yaml' },
    { needed: tests.map(({ tool }) => tool) },
    async ({ gate }) => {
      const results: ({ name: string; line?: number } & Awaited<ReturnType<typeof tryExpectation>>)[] = [];
      for (const each of tests) {
        const name = each.name ?? `${each.tool} ${safeJson(each.args ?? {})}`;
        results.push({ name, line: each.line, ...(await tryExpectation(gate, each)) });
      }
      const failures = results.filter(({ mismatches }) => mismatches.length > 0);
      const lines = failures.flatMap(({ name, line, mismatches, decision }) => [
        `${styled('red', 'FAIL')} ${file}:${line}: ${visible(name)}`,
        ...mismatches.map((mismatch) => `  ${visible(mismatch)}`),
        ...(decision?.reasons ?? []).map(({ message }) => styled('dim', `  because ${visible(message)}`)),
      ]);
      const summary = `${results.length - failures.length} passed, ${failures.length} failed, under ${relative('.', gate.policy.file ?? '')}.`;
      print(flags, results, () => [...lines, summary].join('\n'));
      if (failures.length > 0) process.exitCode = 1;
    },
  );
}

export function addPolicyCommands(program: Command): void {
  const policy = program.command('policy').description('review, test and try out a policy');

  policyCommand(
    policy,
    'lint [file]',
    'review the tools of a policy (default: gatelatch.yaml); exits with 1 on a warning',
  )
    .option('--strict', 'also exit with 1 on a note')
    .action(lint);

  policyCommand(policy, 'test <file>', 'run a file of expected decisions; exits with 1 if one fails')
    .option('--policy <file>', "the policy (default: the file's `policy`, else gatelatch.yaml)")
    .action(test);

  policyCommand(
    policy,
    'replay <new-policy>',
    'decide recorded calls again under a new policy; exits with 3 if any would change',
  )
    .option('--store <location>', STORE_HELP)
    .option('--tenant <name>', 'only this tenant')
    .option('--session <id>', 'only this session')
    .option('--tool <name>', 'only this tool')
    .option('--since <date>', 'only calls from then on', moment)
    .option('--limit <count>', 'at most this many calls, the newest first (default: all)', positiveNumber)
    .action(async (file: string, flags: ReplayFlags) => (await import('../replay.js')).replay(file, flags));

  policy
    .command('suggest')
    .description("propose labels from the tools' definitions, and trust from what people approved")
    .option('--policy <file>', 'the policy to extend or make (default: $GATELATCH_POLICY, else gatelatch.yaml)')
    .option('--store <location>', STORE_HELP)
    .option('--tools <module>', 'a JavaScript module that exports the `tools` defined in code')
    .option('--tenant <name>', "only this tenant's answers")
    .option('--accept <id>', 'write this suggestion into the policy; repeat it for several', repeatable)
    .option('--yes', 'write all that carry no warning')
    .option('--json', 'print JSON')
    .action(async (flags: SuggestFlags) => (await import('../suggest.js')).suggest(flags));

  policy
    .command('import <openapi>')
    .description('turn the operations of an OpenAPI 3 description into HTTP actions, for the policy to include')
    .option(
      '--operation <name>',
      'an operationId, "GET /path" or tag:NAME; * is a wildcard; repeat it (default: all)',
      repeatable,
    )
    .option('--url <address>', "the API's base URL (default: the description's first server)")
    .option('--token-env <name>', "the environment variable that will hold the API's credential", 'API_TOKEN')
    .option('--out <file>', 'write to this file (default: print)')
    .option('--force', 'replace that file if it exists')
    .action(async (file: string, flags: ImportFlags) =>
      (await import('../import-openapi.js')).importOpenApi(file, flags),
    );

  policy
    .command('schema')
    .description("print the policy's JSON Schema, for editors")
    .action(async () => console.log(safeJson((await import('../../../policy/json-schema.js')).policyJsonSchema(), 2)));
}
