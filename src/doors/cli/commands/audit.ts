import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import { type AuditEntry, type AuditQuery, CATEGORIES } from '../../../audit/types.js';
import { visible } from '../../../base/visible.js';
import { verify, withLog } from '../audit-verify.js';
import { moment, positiveNumber, type StoreFlags, storeCommand } from '../flags.js';
import { operator, withGate } from '../open.js';
import { counted, print, progressLine, safeJson, table, timeOf } from '../output.js';

type QueryFlags = StoreFlags & AuditQuery;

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

function filtersOf({ tenant, session, tool, subject, event, category, since, until }: QueryFlags): AuditQuery {
  return { tenant, session, tool, subject, event, category, since, until };
}

function detailOf({ event, reasons, approver, args }: AuditEntry): string {
  const why = event === 'call.denied' && Array.isArray(reasons) ? reasons[0]?.code : undefined;
  const detail = [why, approver && `by ${approver}`, args && safeJson(args)].filter(Boolean).join(' ');
  return detail.length > DETAIL_WIDTH ? `${detail.slice(0, DETAIL_WIDTH - 1)}…` : detail;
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
  const audit = program.command('audit').description('read, verify and export the log');

  withFilters(storeCommand(audit, 'list', 'show the newest entries'))
    .option('--limit <count>', 'at most this many (default 100)', positiveNumber)
    .action((flags: QueryFlags) =>
      withLog(flags, async (log) => {
        const entries = await log.query({ ...filtersOf(flags), limit: flags.limit });
        const rows = entries.map((entry) => [
          entry.tenant,
          entry.seq,
          timeOf(entry.at),
          entry.event,
          entry.subject,
          entry.tool,
          detailOf(entry),
        ]);
        print(flags, entries, () =>
          table(['TENANT', 'SEQ', 'TIME', 'EVENT', 'SUBJECT', 'TOOL', 'DETAIL'], rows.reverse(), 'No entries.'),
        );
      }),
    );

  storeCommand(audit, 'verify', 'check the chain and its signed checkpoints; exits with 1 if the log is broken')
    .option('--checkpoints <file>', 'also check against these copies, one JSON checkpoint a line')
    .option('--file <export>', 'check an exported JSONL file instead, with no store')
    .option('--key <file>', 'the public key that signed --file or --checkpoints')
    .action(verify);

  withFilters(storeCommand(audit, 'export', 'write the log to standard output'))
    .addOption(
      new Option('--format <format>', 'signed JSONL, or CSV for a spreadsheet')
        .choices(['jsonl', 'csv'])
        .default('jsonl'),
    )
    .action((flags: QueryFlags & { format: 'jsonl' | 'csv' }) =>
      withLog(flags, (log) => {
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

  program
    .command('migrate')
    .description("create or upgrade the store's tables")
    .addOption(
      new Option('--store <location>', 'a file, or a postgres:// URL with the role that owns the tables')
        .env('GATELATCH_STORE')
        .makeOptionMandatory(),
    )
    .option('--runtime-role <role>', 'a PostgreSQL role to give what a running gate needs, and no more')
    .action(async ({ store, runtimeRole }: { store: string; runtimeRole?: string }) => {
      const { migrateStore } = await import('../../../gate/operator/maintenance.js');
      const { location } = await migrateStore(store, { runtimeRole });
      console.log(`${location} is up to date.`);
    });
}
