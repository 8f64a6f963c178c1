import { Argument, type Command } from 'commander';
import { DEFAULT_TENANT } from '../../../base/types.js';
import { visibleLines } from '../../../base/visible.js';
import { HOST_NAMES, type HostName } from '../../hooks/hosts/names.js';
import type { AcceptFlags } from '../../hooks/setup/accept.js';
import type { InstallFlags } from '../../hooks/setup/install.js';
import type { HookStatus } from '../../hooks/setup/status.js';
import { STORE_HELP } from '../flags.js';
import { operator, withGate } from '../open.js';
import { print, timeOf } from '../output.js';

const withConsent = (command: Command): Command =>
  command.option('-y, --yes', 'do not ask').option('--dry-run', 'only show the change');

function describe({ title, files, lastEventAt, problems, notes }: HookStatus): string {
  const head = `${title}: ${files.length > 0 ? `installed in ${files.join(' and ')}` : 'not installed'}`;
  const details = [...problems.map((problem) => `  problem: ${problem}`), ...notes.map((note) => `  note: ${note}`)];
  const seen = files.length > 0 ? [`  last event: ${lastEventAt ? timeOf(lastEventAt) : 'none yet'}`] : [];
  return visibleLines([head, ...seen, ...details].join('\n'));
}

export function addHookCommands(program: Command): void {
  const hook = program.command('hook').description('guard a coding agent through its hooks');

  withConsent(hook.command('install'))
    .description("add the hook to a coding agent's settings")
    .addArgument(new Argument('[host]', 'default: each one that is found').choices(HOST_NAMES))
    .option('--project', 'for this project only')
    .option('--policy <file>', 'your own policy, to lay over the coding preset')
    .option('--remove', 'take the hook out again')
    .action(async (host: HostName | undefined, flags: InstallFlags) =>
      (await import('../../hooks/setup/install.js')).install(host, flags),
    );

  withConsent(hook.command('accept'))
    .description("put this project's gatelatch.yaml in force; until then it can only tighten the rules")
    .option('--remove', 'take your acceptance back')
    .action(async (flags: AcceptFlags) => {
      const { accept } = await import('../../hooks/setup/accept.js');
      const { subject } = operator();
      await accept(flags, (entry) =>
        withGate({}, (gate) => gate.log(DEFAULT_TENANT, { category: 'security', subject, ...entry }), { makes: 'any' }),
      );
    });

  hook
    .command('status')
    .description('tell whether each hook is installed and working, and when it last saw an event')
    .option('--json', 'print JSON')
    .action(async (flags: { json?: boolean }) => {
      const statuses = (await import('../../hooks/setup/status.js')).hookStatus();
      print(flags, statuses, () => statuses.map(describe).join('\n'));
      if (statuses.some(({ problems }) => problems.length > 0)) process.exitCode = 1;
    });

  // bin.ts runs these before the parser loads. They are here for the help.
  for (const name of HOST_NAMES) {
    hook
      .command(name)
      .description(`handle one event of ${name}, from standard input to standard output`)
      .option('--policy <file>', "the policy to lay over the coding preset (default: the project's, once accepted)")
      .option('--store <location>', STORE_HELP)
      .option('--wait <seconds>', "the longest wait for a person; keep it under the host's time-out (default: 545)")
      .action((_, command: Command) => command.error(`error: \`hook ${name}\` must be the first words`));
  }
}
