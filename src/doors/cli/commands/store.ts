import { Argument, type Command, Option } from 'commander';
import type { KeyName } from '../../../base/keys.js';
import { amountOf, STORE_HELP, type StoreFlags } from '../flags.js';
import { operator, policyOf } from '../open.js';
import { counted, megabytes, print, progressLine } from '../output.js';

type MoveFlags = StoreFlags & { readonly to: string; readonly runtimeRole?: string; readonly yes?: boolean };

const RUNTIME_ROLE_HELP = 'a PostgreSQL role to give what a running gate needs, and no more';
const KEY_NAMES: readonly KeyName[] = ['audit', 'service', 'actions'];
const OVERLAP_MINUTES = 10;

const maintenance = () => import('../../../gate/operator/maintenance.js');

async function move(flags: MoveFlags): Promise<void> {
  const { agreed } = await import('../../common/settings-edit.js');
  if (!(await agreed('Move the store? The old one will refuse every call from now on.', flags))) return;
  const line = progressLine();
  const onProgress = (stage: string, rows: number): void => line(`${stage}: ${counted(rows, 'row')}`);
  const options = { to: flags.to, runtimeRole: flags.runtimeRole, by: operator().subject, onProgress };
  const moved = await (await maintenance()).moveStore(flags.store, await policyOf(flags), options).finally(line);
  print(flags, moved, () =>
    [
      `Moved ${moved.from} to ${moved.to}, where the log verifies: ${counted(moved.entries, 'entry', 'entries')}.`,
      'Set $GATELATCH_STORE to the new store and restart every gate.',
      'The old file refuses calls, and still holds its data. Delete it when you are satisfied.',
    ].join('\n'),
  );
}

async function compact(flags: StoreFlags): Promise<void> {
  const sizes = await (await maintenance()).compactStore(flags.store);
  print(flags, sizes, () => `The store went from ${megabytes(sizes.before)} to ${megabytes(sizes.after)}.`);
}

function addKeyCommands(keys: Command): void {
  const named = (verb: string, description: string): Command =>
    keys
      .command(verb)
      .description(description)
      .addArgument(new Argument('<name>').choices(KEY_NAMES))
      .option('--json', 'print JSON');

  keys
    .command('list')
    .description('show the keys, and which of them sign')
    .option('--json', 'print JSON')
    .action(async (flags) => (await import('../keys.js')).list(KEY_NAMES, flags));

  named('rotate', 'add a key that takes over after an overlap; what the old one signed stays valid')
    .option(
      '--overlap <minutes>',
      'time for every node and back end to get the new key',
      amountOf('minutes'),
      OVERLAP_MINUTES,
    )
    .action(async (name, flags) => (await import('../keys.js')).rotate(name, flags));

  named('retire', 'delete the keys that no longer sign, which ends their tokens').action(async (name, flags) =>
    (await import('../keys.js')).retire(name, flags),
  );
}

export function addStoreCommands(program: Command): void {
  program
    .command('migrate')
    .description("create or upgrade the store's tables")
    .addOption(
      new Option('--store <location>', 'a file, or a postgres:// URL with the role that owns the tables')
        .env('GATELATCH_STORE')
        .makeOptionMandatory(),
    )
    .option('--runtime-role <role>', RUNTIME_ROLE_HELP)
    .action(async ({ store, runtimeRole }: { store: string; runtimeRole?: string }) => {
      const { location } = await (await maintenance()).migrateStore(store, { runtimeRole });
      console.log(`${location} is up to date.`);
    });

  const store = program.command('store').description('move the store to PostgreSQL, or shrink it');
  store
    .command('move')
    .description('copy a SQLite store to an empty PostgreSQL database, verify the copy, and close the source')
    .addOption(
      new Option('--to <url>', 'a postgres:// URL with the role that is to own the tables')
        .env('GATELATCH_MOVE_TO')
        .makeOptionMandatory(),
    )
    .option('--runtime-role <role>', RUNTIME_ROLE_HELP)
    .option('--store <location>', 'the SQLite file (default: $GATELATCH_STORE, else the state folder)')
    .option('--policy <file>', 'the policy, if it moves the checkpoints')
    .option('-y, --yes', 'do not ask')
    .option('--json', 'print JSON')
    .action(move);
  store
    .command('compact')
    .description('rebuild the files, to shrink them and clear old rows; calls are refused while it runs')
    .option('--store <location>', STORE_HELP)
    .option('--json', 'print JSON')
    .action(compact);

  addKeyCommands(program.command('keys').description('list, rotate and retire the signing keys'));
}
