import { type Command, InvalidArgumentError, Option } from 'commander';
import { GateError } from '../../../base/errors.js';
import { DEFAULT_PORT } from '../../../base/loopback.js';
import { secondsIn } from '../../../base/time.js';
import { repeatable, STORE_HELP, storeCommand } from '../flags.js';
import type { ServeFlags } from '../service/serve.js';
import type { TokenFlags } from '../service/token.js';

const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'];

function port(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a number up to 65535, or 0 for any free port.');
}

function duration(text: string): number {
  const seconds = secondsIn(text);
  if (seconds > 0) return seconds;
  throw new InvalidArgumentError('Give a time such as 90s, 15m, 12h or 30d.');
}

function origin(text: string): string {
  if (/^https?:\/\//.test(text) && URL.canParse(text)) return new URL(text).origin;
  throw new InvalidArgumentError('Give an address such as http://127.0.0.1:7437.');
}

export function addServeCommands(program: Command): void {
  program
    .command('serve')
    .description('serve the HTTP API, /mcp and the approval console')
    .option('--policy <file>', 'the policy, reloaded when it changes (default: $GATELATCH_POLICY, else none)')
    .option('--store <location>', STORE_HELP)
    .option('--port <number>', 'with 0, any free port', port, DEFAULT_PORT)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--role <name>', 'a further role for whoever follows the printed link; repeat it for more', repeatable)
    .addOption(
      new Option('--log-level <level>', 'of the JSON log on stderr (default: warn on a terminal, else info)').choices(
        LOG_LEVELS,
      ),
    )
    .action(async (flags: ServeFlags) => (await import('../service/serve.js')).serve(flags));

  const commands = () => import('../service/token.js');
  const token = program
    .command('token')
    .description('print a bearer token for the service, or a one-time link to its console; list and revoke them')
    .option(
      '--role <name>',
      'agent, approver, auditor or bridge; repeat it to add roles that the policy names',
      repeatable,
    )
    .option('--subject <name>', 'who it acts for (default: this user)')
    .option('--tenant <name>', 'its tenant (default: `default`)')
    .option('--agent <name>', "which of the policy's agents holds it")
    .option('--expires <time>', 'such as 15m, 12h or 90d (default: 30d)', duration)
    .addOption(new Option('--link', 'print a one-time link to the console instead').conflicts(['expires', 'agent']))
    .option('--url <address>', "for --link (default: the policy's `server.url`, else the default port)", origin)
    .option('--store <location>', 'the store that the service uses')
    .option('--policy <file>', 'the policy, if it sets `server.url` or moves checkpoints')
    .option('--json', 'print JSON')
    .addHelpText('after', '\nExamples:\n  gatelatch token --role agent\n  gatelatch token --role approver --link')
    .action(async (flags: TokenFlags) => {
      if (!flags.role) throw new GateError('invalid_input', 'give --role agent, --role approver or --role auditor');
      await (await commands()).issue(flags, flags.role);
    });
  storeCommand(token, 'list', 'list the tokens, links and console sessions that are still good').action(
    async (flags: TokenFlags) => (await commands()).list({ ...token.opts(), ...flags }),
  );
  storeCommand(token, 'revoke [id]', 'end one token or console session at once, on every node')
    .option('--subject <name>', "instead, all that this subject holds now, a provider's tokens included")
    .option('--force', 'with --subject: even if no token, sign-in or session has named them yet')
    .action(async (id: string | undefined, flags: TokenFlags) =>
      (await commands()).revoke(id, { ...token.opts(), ...flags }),
    );
}
