import { type Command, Option } from 'commander';
import { GateError } from '../../../base/errors.js';
import { stateFolder } from '../../../base/state-folder.js';
import type { Args } from '../../../base/types.js';
import type { DoorOptions } from '../../../gate/api.js';
import type { Dialect, ParsedKind } from '../../../kinds/types.js';
import type { DryRunFlags } from '../dry-run.js';
import { jsonObject, POLICY_HELP, policyCommand, repeatable } from '../flags.js';
import { noteUnreadPolicy, operator, policyFile } from '../open.js';
import { print } from '../output.js';

const EXIT_CODES = { allow: 0, ask: 3, deny: 4 };

type CheckFlags = DryRunFlags &
  Partial<Record<ParsedKind, string>> & {
    readonly dialect?: Dialect;
    readonly agent?: string;
    readonly subject?: string;
    readonly tenant?: string;
    readonly role?: string[];
    readonly context?: Args;
    readonly user?: string;
    readonly read?: string[];
    readonly json?: boolean;
  };

/** The call to decide. A lone value gets a tool of its own, which runs whatever its kind does not object to. */
async function proposalOf(tool: string | undefined, args: string | undefined, flags: CheckFlags) {
  const { KINDS } = await import('../../../kinds/registry.js');
  const kinds = (Object.keys(KINDS) as ParsedKind[]).filter((kind) => flags[kind] !== undefined);
  const [kind] = kinds;
  if (kinds.length + Number(tool !== undefined) !== 1)
    throw new GateError('invalid_input', 'name one tool, or give one of --shell, --sql, --url and --path');
  if (!kind) return { tool: tool as string, args, options: {} };
  const { code, isExternal } = KINDS[kind];
  if (code === 'command' && flags.coding) return { tool: 'Bash', args: { command: flags[kind] }, options: {} };
  const labels = code ? {} : ({ effect: 'read', external: isExternal } as const);
  const options: DoorOptions = {
    tools: { [kind]: { ...labels, args: { [kind]: { kind, ...(flags.dialect && { dialect: flags.dialect }) } } } },
    ...(!policyFile(flags) && { defaults: { workspace: '.' } }),
  };
  return { tool: kind, args: { [kind]: flags[kind] }, options };
}

async function noteUnacceptedPolicy(flags: CheckFlags): Promise<void> {
  const [{ projectPolicy }, { projectOf }] = await Promise.all([
    import('../../../policy/project/file.js'),
    import('../../hooks/project.js'),
  ]);
  if (!policyFile(flags) && projectPolicy(projectOf(process.cwd()), stateFolder()).awaitsAcceptance)
    console.error("This project's policy can only tighten the rules until you run `gatelatch hook accept`.");
}

async function check(name: string | undefined, text: string | undefined, flags: CheckFlags): Promise<void> {
  const { tool, args, options } = await proposalOf(name, text, flags);
  const [{ withDryRunGate }, { openScenarioSession }, { explain }] = await Promise.all([
    import('../dry-run.js'),
    import('../../../gate/dry-run/scenario.js'),
    import('../explanation.js'),
  ]);
  await withDryRunGate(flags, { ...options, needed: [tool] }, async ({ gate }) => {
    const principal = { ...operator(flags), ...(flags.subject && { subject: flags.subject }) };
    const session = await openScenarioSession(gate, { ...flags, principal });
    const decision = await session.check({ tool, args }, flags.coding ? { cwd: process.cwd(), hosted: true } : {});
    print(flags, decision, () => explain(gate, session, tool, decision));
    if (flags.coding) await noteUnacceptedPolicy(flags);
    else noteUnreadPolicy(flags);
    process.exitCode = EXIT_CODES[decision.verdict];
  });
}

export function addCheckCommand(program: Command): void {
  policyCommand(program, 'check [tool] [arguments]', 'explain what the policy makes of one call, without running it')
    .option('--policy <file>', POLICY_HELP)
    .option('--shell <command>', 'judge this command instead of a tool')
    .option('--sql <statement>', 'judge this SQL')
    .addOption(new Option('--dialect <name>', 'for --sql (default: postgres)').choices(['postgres', 'sqlite', 'mysql']))
    .option('--url <address>', 'judge a fetch of this URL')
    .option('--path <file>', 'judge a read of this file')
    .option('--agent <name>', "which of the policy's agents calls")
    .option('--subject <name>', 'whom it acts for (default: you)')
    .option('--tenant <name>', 'their tenant')
    .option('--role <name>', 'one of their roles; repeat it for more', repeatable)
    .option('--context <json>', "the session's context", jsonObject)
    .option('--user <words>', "the user's own words")
    .option('--read <text>', 'untrusted text that the model has read; repeat it for more', repeatable)
    .addHelpText(
      'after',
      `
Exits with 0 for allow, 3 for ask and 4 for deny.

Examples:
  gatelatch check --shell 'git push --force'
  gatelatch check --policy gatelatch.yaml issue_refund '{"amount": 250000}'`,
    )
    .action(check);
}
