import type { Command } from 'commander';
import { POLICY_HELP, STORE_HELP, type StoreFlags } from '../flags.js';
import type { InitFlags } from '../init/index.js';

export function addSetupCommands(program: Command): void {
  program
    .command('init')
    .description('find the coding agents and MCP clients on this machine, show the changes, and guard them all')
    .argument(
      '[client]',
      "only this one: claude-code, codex, gemini, opencode, cursor, claude-desktop, vscode, windsurf, or a client's file",
    )
    .option('--policy <file>', "the policy to write or add to (default: gatelatch.yaml beside the client's file)")
    .option('-y, --yes', 'agree to start the servers and to change the files')
    .option('--sandbox', "also turn on each coding agent's own sandbox")
    .option('--dry-run', 'show the change; start nothing and write nothing')
    .option('--undo', 'take the hooks and the gateway out again')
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
