import { Command, CommanderError } from 'commander';
import { GateError, messageOf } from '../base/errors.js';
import { visibleLines } from '../base/visible.js';
import { addCheckCommand } from './commands/check.js';
import { addHookCommands } from './commands/hook.js';
import { addInitCommand } from './commands/init.js';
import { addMcpCommands } from './commands/mcp.js';
import { addOperatorCommands } from './commands/operator.js';
import { addPolicyCommands } from './commands/policy.js';
import { addServeCommands } from './commands/serve.js';
import { addSetupCommands } from './commands/setup.js';

const USAGE_CODES = new Set(['policy_invalid', 'invalid_input']);

const program = new Command('gatelatch')
  .description('A security gate between an AI agent and its tools.')
  .enablePositionalOptions()
  .showHelpAfterError('(add --help for usage)')
  .exitOverride();
for (const add of [
  addMcpCommands,
  addServeCommands,
  addHookCommands,
  addOperatorCommands,
  addCheckCommand,
  addPolicyCommands,
  addSetupCommands,
]) {
  add(program);
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    console.error(`gatelatch: ${visibleLines(messageOf(error))}`);
    process.exitCode = error instanceof GateError && USAGE_CODES.has(error.code) ? 2 : 1;
  }
}
