import type { Command } from 'commander';
import { POLICY_HELP, STORE_HELP, type StoreFlags } from '../flags.js';

export function addSetupCommands(program: Command): void {
  program
    .command('demo')
    .description('watch the defences work, with a scripted model in a temporary folder')
    .action(async () => (await import('../demo/index.js')).runDemo());

  program
    .command('doctor')
    .description('check the policy, store, keys, sandbox, upstreams and hooks; exits with 1 on a fault')
    .option('--policy <file>', POLICY_HELP)
    .option('--store <location>', STORE_HELP)
    .option('--json', 'print JSON')
    .action(async (flags: StoreFlags) => (await import('../doctor/index.js')).doctor(flags));
}
