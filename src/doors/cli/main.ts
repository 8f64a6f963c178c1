import { Command, CommanderError } from 'commander';
import { GateError, messageOf } from '../../base/errors.js';
import { VERSION } from '../../base/version.js';
import { visibleLines } from '../../base/visible.js';
import { addAllowCommand } from './commands/allow.js';
import { addApprovalCommands } from './commands/approvals.js';
import { addAuditCommands } from './commands/audit.js';
import { addCheckCommand } from './commands/check.js';
import { addControlCommands } from './commands/control.js';
import { addHookCommands } from './commands/hook.js';
import { addMcpCommands } from './commands/mcp.js';
import { addPolicyCommands } from './commands/policy.js';
import { addRecoveryCommands } from './commands/recovery.js';
import { addRunCommand } from './commands/run.js';
import { addServeCommands } from './commands/serve.js';
import { addSetupCommands } from './commands/setup.js';
import { addStoreCommands } from './commands/store.js';

const USAGE_CODES = new Set(['policy_invalid', 'invalid_input', 'unknown_agent', 'no_store']);
/** Hints by error code, since the library's messages do not mention flags. */
const NEXT_STEPS: Readonly<Record<string, string>> = {
  unknown_agent: 'Name the agent with --agent.',
  unknown_subject: "Check the spelling. For a provider's token that has never been used here, add --force.",
  no_store:
    'Check --store, $GATELATCH_STORE and $GATELATCH_HOME. A gate makes its store when it first runs, as does `gatelatch migrate`.',
  listen_failed: 'Set the address with --port or --host. With --port 0, any free port is taken.',
};
const GROUPS = {
  'Guard:': [addRunCommand, addMcpCommands, addServeCommands, addHookCommands],
  'Decide:': [addApprovalCommands, addAllowCommand],
  'Stop and recover:': [addControlCommands, addRecoveryCommands, addAuditCommands],
  'Set up:': [addSetupCommands, addCheckCommand, addPolicyCommands, addStoreCommands],
};

const program = new Command('gatelatch')
  .description('A security gate between an AI agent and its tools.')
  .version(VERSION)
  .helpCommand(false)
  .configureHelp({ subcommandTerm: (command) => command.name() })
  .enablePositionalOptions()
  .showHelpAfterError('(add --help for usage)')
  .exitOverride();
for (const [heading, adders] of Object.entries(GROUPS)) {
  program.commandsGroup(heading);
  for (const add of adders) add(program);
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    console.error(`gatelatch: ${visibleLines(messageOf(error))}`);
    const code = error instanceof GateError ? error.code : '';
    if (NEXT_STEPS[code]) console.error(NEXT_STEPS[code]);
    process.exitCode = USAGE_CODES.has(code) ? 2 : 1;
  }
}
