import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import { type AuditEntry, type AuditQuery, CATEGORIES } from '../../../audit/types.js';
import { GateError } from '../../../base/errors.js';
import { visible } from '../../../base/visible.js';
import type { EraseFlags, PruneFlags } from '../audit-upkeep.js';
import { checkNamed, verify, withLog } from '../audit-verify.js';
import { moment, positiveNumber, type StoreFlags, storeCommand } from '../flags.js';
import { operator, withGate } from '../open.js';
import { counted, print, progressLine, safeJson, table, timeOf } from '../output.js';

type QueryFlags = StoreFlags & AuditQuery;
type ListFlags = QueryFlags & { readonly follow?: boolean; readonly cursor?: string };

const DETAIL_WIDTH = 100;

const withFilters = (command: Command): Command =>
  command
    .option('--session <id>', 'only this session')
    .option('--tool <name>', 'only this tool')
    .option('--subject <name>', 'only this principal')
    .option('--event <name>', 'only this event, such as call.denied')
    .addOption(new Option('--category <name>', 'only this category').choices(CATEGORIES))
    .option('--since <date>', 'from this time', moment)
    .option('--until <date>', 'up to this time', moment);

const withConsent = (command: Command): Command =>
  command.option('-y, --yes', 'do not ask').option('--dry-run', 'show what would go, and change nothing');

function filtersOf({ tenant, session, tool, subject, event, category, since, until }: QueryFlags): AuditQuery {
  return { tenant, session, tool, subject, event, category, since, until };
}

function detailOf({ event, observed, reasons, approver, args, erased }: AuditEntry): string {
  const why = (event === 'call.denied' || observed) && Array.isArray(reasons) ? reasons[0]?.code : undefined;
  const detail = [
    observed && 'would have asked:',
    why,
    approver && `by ${approver}`,
    erased ? '[erased]' : args && safeJson(args),
  ]
    .filter(Boolean)
    .join(' ');
  return detail.length > DETAIL_WIDTH ? `${detail.slice(0, DETAIL_WIDTH - 1)}…` : detail;
}

const cellsOf = (entry: AuditEntry): unknown[] => [
  ...[entry.tenant, entry.seq, timeOf(entry.at), entry.event, entry.subject, entry.tool],
  detailOf(entry),
];

async function list(flags: ListFlags): Promise<void> {
  const filters = { ...filtersOf(flags), limit: flags.limit };
  if (flags.cursor && !flags.follow) throw new GateError('invalid_input', '--cursor needs --follow');
  await withLog(flags, async (log) => {
    if (flags.follow) {
      const lineOf = (entry: AuditEntry): string =>
        flags.json ? safeJson(entry) : visible(cellsOf(entry).join('  ').trimEnd());
      return (await import('../audit-follow.js')).follow(log, { filters, cursorFile: flags.cursor, lineOf });
    }
    await checkNamed(log, flags);
    const entries = await log.query(filters);
    const heads = ['TENANT', 'SEQ', 'TIME', 'EVENT', 'SUBJECT', 'TOOL', 'DETAIL'];
    print(flags, entries, () => table(heads, entries.map(cellsOf).reverse(), 'No entries.'));
  });
}

async function* withProgress(lines: AsyncIterable<string>): AsyncGenerator<string> {
  const show = process.stdout.isTTY ? undefined : progressLine();
  let count = 0;
  for await (const line of lines) {
    if (++count % 1000 === 0) show?.(`Exported ${counted(count, 'line')}`);
    yield line;
  }
  show?.();
}

export function addAuditCommands(program: Command): void {
  const audit = program.command('audit').description('read, verify, export, erase and prune the log');

  withFilters(storeCommand(audit, 'list', 'show the newest entries'))
    .option('--limit <count>', 'at most this many (default 100)', positiveNumber)
    .option('-f, --follow', 'show the last 10, then each new entry; with --json, one to a line')
    .option('--cursor <file>', 'with --follow: go on from the place kept in this file, or from the start')
    .action(list);

  storeCommand(audit, 'verify', 'check the chain and its signed checkpoints; exits with 1 if the log is broken')
    .option('--checkpoints <file>', 'also check against these copies, one JSON checkpoint a line')
    .option('--file <export>', 'check an exported JSONL file instead, with no store')
    .option('--key <file>', 'the public key that signed it, as `audit key` prints it')
    .action(verify);

  withFilters(storeCommand(audit, 'export', 'write the log to standard output'))
    .addOption(
      new Option('--format <format>', 'signed JSONL, or CSV for a spreadsheet')
        .choices(['jsonl', 'csv'])
        .default('jsonl'),
    )
    .action((flags: QueryFlags & { format: 'jsonl' | 'csv' }) =>
      withLog(flags, async (log) => {
        await checkNamed(log, flags);
        const lines = log.export({ ...filtersOf(flags), format: flags.format });
        return pipeline(withProgress(lines), process.stdout, { end: false }).catch((error) => {
          // A reader such as `head` has closed the pipe.
          if (error.code !== 'EPIPE') throw error;
        });
      }),
    );

  storeCommand(audit, 'key', 'print the public key that verifies checkpoints and exports').action((flags: StoreFlags) =>
    withLog(flags, async (log) => print(flags, { publicKey: log.publicKey() }, () => log.publicKey().trimEnd())),
  );

  storeCommand(
    audit,
    'checkpoint',
    "sign each tenant's log now; exits with 1 if one cannot be signed or delivered",
  ).action((flags: StoreFlags) =>
    withLog(flags, async (log) => {
      const round = await log.checkpoint();
      const lines = [
        ...round.signed.map(({ tenant, seq }) => `Signed entry ${seq} of tenant ${tenant}.`),
        ...round.problems.map(({ tenant, problem }) => `Tenant ${tenant}: ${problem}`),
      ];
      print(flags, round, () => lines.map(visible).join('\n') || 'Nothing new to sign.');
      if (round.problems.length > 0) process.exitCode = 1;
    }),
  );

  storeCommand(audit, 'reset', 'set the checkpoints aside, after the store was emptied or restored on purpose').action(
    (flags: StoreFlags) =>
      withGate(flags, async (gate) => {
        const result = await gate.audit.reset({ by: operator().subject });
        print(flags, result, () =>
          result.movedTo ? `The old checkpoints are in ${result.movedTo}.` : 'There were no checkpoints.',
        );
      }),
  );

  withConsent(storeCommand(audit, 'erase', "remove a person's data from the log and from every record"))
    .addOption(new Option('--subject <name>', "what this principal's calls and sessions hold").conflicts('matching'))
    .option('--matching <text>', 'every call and record that holds this text, in any case')
    .action(async (flags: EraseFlags) => (await import('../audit-upkeep.js')).erase(flags));

  withConsent(storeCommand(audit, 'prune', 'delete old entries; the rest of the log still verifies'))
    .option('--days <count>', "keep this many days (default: the policy's audit.retainDays)", positiveNumber)
    .option('--export-to <folder>', "save them there first (default: the policy's audit.exportTo)")
    .action(async (flags: PruneFlags) => (await import('../audit-upkeep.js')).prune(flags));
}
