import { GateError } from '../../base/errors.js';
import { stateFolder } from '../../base/state-folder.js';
import type { Args } from '../../base/types.js';
import type { DoorOptions } from '../../gate/api.js';
import { openScenarioSession } from '../../gate/dry-run/scenario.js';
import { KINDS } from '../../kinds/registry.js';
import type { Dialect, ParsedKind } from '../../kinds/types.js';
import { projectPolicy } from '../../policy/project/file.js';
import { projectOf } from '../hooks/project.js';
import { type DryRunFlags, withDryRunGate } from './dry-run.js';
import { explain } from './explanation.js';
import { noteUnreadPolicy, operator, policyFile } from './open.js';
import { print } from './output.js';

const EXIT_CODES = { allow: 0, ask: 3, deny: 4 };

export type CheckFlags = DryRunFlags &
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
function proposalOf(tool: string | undefined, args: string | undefined, flags: CheckFlags) {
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

function noteUnacceptedPolicy(flags: CheckFlags): void {
  if (!policyFile(flags) && projectPolicy(projectOf(process.cwd()), stateFolder()).awaitsAcceptance)
    console.error("This project's policy can only tighten the rules until you run `gatelatch hook accept`.");
}

export async function check(name: string | undefined, text: string | undefined, flags: CheckFlags): Promise<void> {
  const { tool, args, options } = proposalOf(name, text, flags);
  await withDryRunGate(flags, { ...options, needed: [tool] }, async ({ gate }) => {
    const principal = { ...operator(flags), ...(flags.subject && { subject: flags.subject }) };
    const session = await openScenarioSession(gate, { ...flags, principal });
    const decision = await session.check({ tool, args }, flags.coding ? { cwd: process.cwd(), hosted: true } : {});
    print(flags, decision, () => explain(gate, session, tool, decision));
    if (flags.coding) noteUnacceptedPolicy(flags);
    else noteUnreadPolicy(flags);
    process.exitCode = EXIT_CODES[decision.verdict];
  });
}
