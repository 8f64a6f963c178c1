import type { Command } from 'commander';
import { POLICY_HELP, STORE_HELP, type StoreFlags } from '../flags.js';
import type { InitFlags } from '../init/index.js';

export function addSetupCommands(program: Command): void {
  program
    .command('init')
    .description("put the gateway in front of an MCP client's servers, and write a policy for their tools")
    .argument(
      '[client]',
      "claude-desktop, claude-code, cursor, vscode, or a client's JSON file (default: the one found)",
    )
    .option('--policy <file>', "the policy to write or add to (default: gatelatch.yaml beside the client's file)")
    .option('-y, --yes', 'agree to start the servers and to change the file')
    .option('--dry-run', 'show the change; start nothing and write nothing')
    .option('--undo', "take the gateway out of the client's file again")
    .action(async (client: string | undefined, flags: InitFlags) =>
      (await import('../init/index.js')).init(client, flags),
    );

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
