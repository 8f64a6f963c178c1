import { type Command, Option } from 'commander';
import type { CheckFlags } from '../check.js';
import { jsonObject, POLICY_HELP, policyCommand, repeatable } from '../flags.js';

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
    .action(async (tool: string | undefined, args: string | undefined, flags: CheckFlags) =>
      (await import('../check.js')).check(tool, args, flags),
    );
}
