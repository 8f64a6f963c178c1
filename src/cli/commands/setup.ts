import type { Command } from 'commander';
import { type StoreFlags, storeCommand } from '../flags.js';

export function addSetupCommands(program: Command): void {
  program
    .command('demo')
    .description('watch the defences work, with a scripted model in a temporary folder')
    .action(async () => (await import('../demo/index.js')).playDemo());

  storeCommand(
    program,
    'doctor',
    'check the policy, store, keys, sandbox, upstreams and hooks; exits with 1 on a fault',
  ).action(async (flags: StoreFlags) => (await import('../doctor/index.js')).doctor(flags));
}
