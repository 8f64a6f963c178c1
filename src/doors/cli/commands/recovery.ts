import { Argument, type Command } from 'commander';
import { visible } from '../../../base/visible.js';
import { type StoreFlags, storeCommand } from '../flags.js';
import { operator, withGate } from '../open.js';
import { print, safeJson, timeOf } from '../output.js';
import { addUndoCommand } from './undo.js';

export function addRecoveryCommands(program: Command): void {
  addUndoCommand(program);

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
