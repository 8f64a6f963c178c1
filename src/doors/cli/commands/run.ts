import type { Command } from 'commander';
import { POLICY_HELP, repeatable, STORE_HELP } from '../flags.js';
import type { RunFlags } from '../service/run.js';

export function addRunCommand(program: Command): void {
  program
    .command('run')
    .description("run a program with its model's traffic going through the gate")
    .argument('<command...>', 'the program and its arguments')
    .option('--policy <file>', POLICY_HELP)
    .option('--store <location>', STORE_HELP)
    .option('--agent <name>', "which of the policy's agents the program is")
    .option('--role <name>', 'a role that the program has; repeat it for more', repeatable)
    .passThroughOptions()
    .addHelpText('after', '\nExample:\n  gatelatch run --policy gatelatch.yaml -- python agent.py')
    .action(async (command: string[], flags: RunFlags) => (await import('../service/run.js')).run(command, flags));
}
