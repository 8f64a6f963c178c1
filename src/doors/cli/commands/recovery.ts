import { Argument, type Command } from 'commander';
import { visible } from '../../../base/visible.js';
import { type StoreFlags, storeCommand } from '../flags.js';
import { operator, withGate } from '../open.js';
import { print, safeJson, table, timeOf } from '../output.js';

const NOTHING_TO_UNDO = `Nothing to undo.
Undo covers the files that a \`kind: path\` or \`kind: shell\` argument names, and those that a local MCP file server changes.`;

export function addRecoveryCommands(program: Command): void {
  storeCommand(program, 'undo [id]', 'restore what a call or a session changed; with neither, list what can be undone')
    .option('--session <id>', 'undo this whole session')
    .option('--force', 'also overwrite files that were edited since')
    .action((id: string | undefined, flags: StoreFlags & { session?: string; force?: boolean }) =>
      withGate(flags, async (gate) => {
        const target = id ?? (flags.session && { session: flags.session });
        if (!target) {
          const calls = await gate.undoable({ tenant: flags.tenant });
          const rows = calls.map((call) => [
            call.callId,
            timeOf(call.at),
            call.session,
            call.tool,
            call.paths.join(', '),
          ]);
          return print(flags, calls, () => table(['ID', 'TIME', 'SESSION', 'TOOL', 'FILES'], rows, NOTHING_TO_UNDO));
        }
        const result = await gate.undo(target, { by: operator(flags), force: flags.force });
        const lines = [
          ...result.restored.map((path) => `restored ${visible(path)}`),
          ...result.removed.map((path) => `removed  ${visible(path)}`),
          `To take this back: gatelatch undo ${result.callId}`,
        ];
        print(flags, result, () => lines.join('\n'));
      }),
    );

  storeCommand(program, 'uncertain', 'list the writes whose result is not known').action((flags: StoreFlags) =>
    withGate(flags, async (gate) => {
      const calls = await gate.uncertain.list({ tenant: flags.tenant });
      const blocks = calls.map((call) =>
        [
          `${call.callId}  ${call.tool}  started ${timeOf(call.startedAt)} for ${call.subject}`,
          `  arguments: ${safeJson(call.args)}`,
          `  idempotency key: ${call.idempotencyKey}`,
          `  cause: ${call.cause}`,
        ]
          .map(visible)
          .join('\n'),
      );
      print(flags, calls, () => blocks.join('\n\n') || 'No uncertain calls.');
    }),
  );

  storeCommand(program, 'settle <id>', 'say whether an uncertain write took effect')
    .addArgument(
      new Argument('<answer>', "`look-up` asks the tool's back end").choices(['done', 'not-done', 'look-up']),
    )
    .option('--comment <text>', 'kept in the log')
    .action((id: string, answer: string, flags: StoreFlags & { comment?: string }) =>
      withGate(flags, async (gate) => {
        const said = answer === 'done' ? 'done' : 'not_done';
        const as = answer === 'look-up' ? await gate.uncertain.lookUp(id, flags) : said;
        if (answer !== 'look-up')
          await gate.uncertain.settle(id, { by: operator(flags), as: said, comment: flags.comment });
        if (as === 'unknown') process.exitCode = 1;
        const line =
          as === 'unknown' ? 'Still uncertain: no look-up could tell.' : `Settled as ${as.replace('_', ' ')}.`;
        print(flags, { callId: id, as }, () => line);
      }),
    );
}
